package catalog

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"kicode/providers"
	"kicode/providers/wire"
)

const maxPages = 100

// page is one answer to a request for models.
type page struct {
	Data    []entry `json:"data"`
	Models  []entry `json:"models"` // xAI
	HasMore bool    `json:"has_more"`
	LastID  string  `json:"last_id"`
}

func fetch(ctx context.Context, endpoint providers.Endpoint) (*list, error) {
	service := At(endpoint.BaseURL)
	found := &list{Version: version}
	address, err := listURL(endpoint, service)
	if err != nil {
		return nil, err
	}
	for after, pages := "", 0; pages < maxPages; pages++ {
		p, err := fetchPage(ctx, endpoint, service, address.String())
		if err != nil {
			return nil, err
		}
		last := ""
		for i := range p.Data {
			if p.Data[i].ID != "" {
				found.Models = append(found.Models, p.Data[i].model(service))
				last = p.Data[i].ID
			}
		}
		if last = cmp.Or(p.LastID, last); !p.HasMore || last == "" || last == after {
			break
		}
		after = last
		query := address.Query()
		query.Set("after_id", after)
		address.RawQuery = query.Encode()
	}
	found.Models = tidy(found.Models)
	if ownServer(endpoint) && !found.hasWindows() {
		found.addLoaded(ctx, endpoint)
	}
	return found, ctx.Err()
}

func listURL(endpoint providers.Endpoint, service Service) (*url.URL, error) {
	base, err := url.Parse(endpoint.BaseURL)
	switch {
	case err != nil:
		return nil, err
	case service.ID == openCodeConsole:
		return base.JoinPath("../../v1/models"), nil
	case service.ID == xAI:
		return base.JoinPath("language-models"), nil
	}
	return base.JoinPath("models"), nil
}

func fetchPage(ctx context.Context, endpoint providers.Endpoint, service Service, address string) (page, error) {
	header := http.Header{}
	if special := service.Header(); special != nil {
		header = special(providers.Request{})
	}
	// Anthropic lists models on its own API only, even for a route that uses chat.
	endpoint.API = cmp.Or(service.API, endpoint.API)
	body, err := wire.Get(ctx, endpoint, address, header)
	if err != nil {
		return page{}, err
	}
	var p page
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		err = wire.Decode(body, &p.Data)
	} else if err = wire.Decode(body, &p); p.Data == nil {
		p.Data = p.Models
	}
	// Ollama with nothing installed sends null for the list.
	if err != nil || p.Data == nil && !bytes.Contains(body, []byte(`"data"`)) {
		return page{}, &providers.Error{
			Kind: providers.ServerFault, Route: endpoint.Host(),
			Reason: "its answer is not a list of models; check the base URL, which usually ends in /v1",
		}
	}
	return p, nil
}

// ownServer reports whether the endpoint looks like one that the user runs,
// whose window can change with a restart.
func ownServer(endpoint providers.Endpoint) bool {
	parsed, err := url.Parse(endpoint.BaseURL)
	return err == nil && (parsed.Scheme == "http" || parsed.Port() != "" || endpoint.Reach() != providers.Internet)
}

// addLoaded asks Ollama's and LM Studio's own APIs, the only places where they
// give the window that a model was loaded with.
func (l *list) addLoaded(ctx context.Context, endpoint providers.Endpoint) {
	root, ok := strings.CutSuffix(endpoint.BaseURL, "/v1")
	if !ok {
		return
	}
	for _, path := range []string{"/api/ps", "/api/v1/models"} {
		var answer struct {
			Models []struct {
				Name      string `json:"name"`
				Window    number `json:"context_length"`
				Key       string `json:"key"`
				Instances []struct {
					ID     string `json:"id"`
					Config struct {
						Window number `json:"context_length"`
					} `json:"config"`
				} `json:"loaded_instances"`
			} `json:"models"`
		}
		body, err := wire.Get(ctx, endpoint, root+path, nil)
		if err != nil || wire.Decode(body, &answer) != nil || answer.Models == nil {
			continue
		}
		l.LoadsOnDemand = true
		for _, model := range answer.Models {
			l.setWindow(model.Name, model.Window.count())
			for _, instance := range model.Instances {
				l.setWindow(model.Key, instance.Config.Window.count())
				l.setWindow(instance.ID, instance.Config.Window.count())
			}
		}
		return
	}
}

// setWindow gives a window to a model that has none.
func (l *list) setWindow(id string, window int) {
	named := func(m Model) bool { return m.ID == id || m.ID+":latest" == id }
	if i := slices.IndexFunc(l.Models, named); i >= 0 {
		l.Models[i].Window = cmp.Or(l.Models[i].Window, window)
	}
}
