package providers

import "net/url"

// API names a wire format.
type API string

// The wire formats.
const (
	Chat      API = "chat"
	Responses API = "responses"
	Anthropic API = "anthropic"
)

// Endpoint is a server that the user named, with the key that belongs to it.
type Endpoint struct {
	Name    string // the declared provider; empty for a bare base URL
	BaseURL string // without a trailing slash
	API     API
	KeyEnv  string
	Key     string   `json:"-"`
	Models  []string // when set, the endpoint is not asked what it serves
}

// Host is the endpoint's host and port, for messages.
func (e Endpoint) Host() string {
	parsed, err := url.Parse(e.BaseURL)
	if err != nil {
		return e.BaseURL
	}
	return parsed.Host
}

// Route is one model on one endpoint.
type Route struct {
	Endpoint
	Model string
}

// ID identifies the route in stored files.
func (r Route) ID() string { return r.Model + "@" + r.BaseURL }

func (r Route) String() string { return r.Model + " @ " + r.Host() }
