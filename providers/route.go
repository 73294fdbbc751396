package providers

import (
	"net/netip"
	"net/url"
	"strings"
)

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

// Reach is how far away an endpoint is, going by its address.
type Reach int

// The kinds of Reach.
const (
	Internet Reach = iota
	PrivateNetwork
	ThisMachine
)

// Reach makes no lookup, so a public name for a private address counts as the Internet.
func (e Endpoint) Reach() Reach {
	parsed, err := url.Parse(e.BaseURL)
	if err != nil {
		return Internet
	}
	host := strings.ToLower(parsed.Hostname())
	if ip, err := netip.ParseAddr(host); err == nil {
		meshVPN := netip.MustParsePrefix("100.64.0.0/10")
		switch {
		case ip.IsLoopback(), ip.IsUnspecified():
			return ThisMachine
		case ip.IsPrivate(), ip.IsLinkLocalUnicast(), meshVPN.Contains(ip):
			return PrivateNetwork
		}
		return Internet
	}
	switch _, domain, dotted := strings.CutLast(host, "."); {
	case host == "localhost", domain == "localhost":
		return ThisMachine
	case !dotted, domain == "local", domain == "lan", domain == "internal":
		return PrivateNetwork
	}
	return Internet
}

// Route is one model on one endpoint.
type Route struct {
	Endpoint
	Model string
}

// ID identifies the route in stored files.
func (r Route) ID() string { return r.Model + "@" + r.BaseURL }

func (r Route) String() string { return r.Model + " @ " + r.Host() }
