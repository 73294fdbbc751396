package state

import (
	"cmp"
	"errors"
	"strings"

	"kicode/agent/config"
	"kicode/providers"
	"kicode/providers/catalog"
)

func chooseService(s *State, target string) {
	if target != "" {
		s.connect(target)
		return
	}
	var rows []Row
	add := func(target, label, group, warning string) {
		link, _ := s.Config.Connect(target) // each is a service or a declared name
		row := Row{ID: target, Label: label, Group: group, Keywords: link.BaseURL, Help: warning}
		switch {
		case link.KeyErr != nil:
			row.Detail = "set " + link.KeyEnv
		case link.Key == "":
			row.Detail = "no key needed · " + link.Host()
		default:
			row.Mark, row.Detail = "✓", "has a key · "+link.KeyEnv
		}
		if warning != "" {
			row.Label, row.Help = label+" (!)", "(!) "+warning
		}
		rows = append(rows, row)
	}
	for _, endpoint := range s.Config.Endpoints() {
		if catalog.At(endpoint.BaseURL).BaseURL != endpoint.BaseURL {
			add(endpoint.Name, endpoint.Name, "Yours", "")
		}
	}
	services := func(group string, in func(catalog.Service) bool) {
		for _, service := range catalog.Services() {
			if in(service) {
				add(service.BaseURL, service.Name, group, service.Warning)
			}
		}
	}
	const own = "Your own server"
	services("Popular", func(service catalog.Service) bool { return service.Popular })
	services(own, func(service catalog.Service) bool { return service.Local })
	rows = append(rows, Row{Label: "Custom base URL…", Group: own, Detail: "any OpenAI-compatible endpoint", Keywords: "other vllm"})
	services("Services", func(service catalog.Service) bool { return !service.Popular && !service.Local })

	s.Choose(&List{
		Title: "Connect", Hint: "type to search, or paste a base URL",
		Typed: func(query string) (Row, bool) {
			baseURL, err := config.TidyURL(query)
			return Row{ID: baseURL, Label: baseURL, Group: "Custom"}, err == nil
		},
		OnChoose: func(s *State, row Row) {
			if row.ID == "" {
				s.askAddress("")
			} else {
				s.connect(row.ID)
			}
		},
	}, rows)
}

// askAddress asks for a base URL, and again with what was typed until that is one.
func (s *State) askAddress(typed string) {
	card := &Confirm{
		Reason: "The address that comes before /chat/completions.", Hint: "http://localhost:8000/v1",
		OnMessage: func(s *State, address string) {
			if _, err := config.TidyURL(address); err != nil {
				s.askAddress(address)
				s.Refuse("it " + err.Error())
			} else {
				s.connect(address)
			}
		},
	}
	s.askFor("Base URL", card)
	card.Message.SetText(typed)
}

// connect declares a provider, takes its key if it lacks one, and lists its models.
func (s *State) connect(target string) {
	link, err := s.Config.Connect(target)
	if err != nil {
		if !strings.Contains(target, "://") {
			err = errors.New("no service " + target + "; /connect lists them, and takes a URL too")
		}
		s.Refuse(err.Error())
		return
	}
	tab := s.Tab()
	s.connected = link.BaseURL
	if link.Declaration != nil {
		s.inSession(func(env Env) Then {
			if err := env.Host.Declare(link.Name, *link.Declaration); err != nil {
				return func(s *State) {
					s.ClosePanel()
					s.dropCards(tab, func(card Card) bool { confirm, ok := card.(*Confirm); return ok && confirm.Secret })
					tab.Warn(link.Name + " was not added: " + err.Error())
				}
			}
			return reloaded(env, nil)
		})
	}
	if service := catalog.At(link.BaseURL); service.Warning != "" {
		tab.Warn(service.Name + ": " + service.Warning)
	}
	models := func(s *State) { s.openModels(link.Name, 0, "") }
	switch {
	case link.KeyErr == nil:
		models(s)
	case errors.Is(link.KeyErr, config.ErrNoKey):
		s.askKey(link.Endpoint, link.KeyEnv+" is not set.", models)
	default:
		s.askKey(link.Endpoint, link.KeyErr.Error()+".", models)
	}
}

// takeKey gives a key to the session's endpoint. It asks which is meant if /connect has just left another without one.
func takeKey(s *State, key string) {
	status := s.Tab().Status
	give := func(s *State, endpoint providers.Endpoint) {
		next := func(s *State) {
			if endpoint.BaseURL == s.connected || s.Config.Model == "" && status.Model == "" {
				s.openModels(endpoint.Name, 0, "")
			}
		}
		if key == "" {
			s.askKey(endpoint, "", next)
		} else {
			s.useKey(endpoint, key, next)
		}
	}
	var rows []Row
	add := func(endpoint providers.Endpoint) {
		rows = append(rows, Row{Label: endpointName(endpoint), Detail: endpoint.BaseURL, Value: endpoint})
	}
	own, _ := s.Config.EndpointFrom(status.Provider, status.BaseURL)
	if link, err := s.Config.Connect(s.connected); err == nil && link.KeyErr != nil && link.BaseURL != own.BaseURL {
		add(link.Endpoint)
	}
	if own.BaseURL != "" {
		add(own)
	}
	choose := func(s *State, row Row) { give(s, row.Value.(providers.Endpoint)) }
	switch len(rows) {
	case 0:
		s.Refuse("a key needs an endpoint; /connect chooses one and asks for its key")
	case 1:
		choose(s, rows[0])
	default:
		s.Choose(&List{Title: "Whose key is it?", OnChoose: choose}, rows)
	}
}

func (s *State) askKey(endpoint providers.Endpoint, why string, next func(*State)) {
	s.askFor("API key for "+endpoint.Host(), &Confirm{
		Reason: strings.TrimSpace(why + " The key stays in memory until kicode exits, and is never written down."),
		Hint:   "paste the key", Secret: true,
		OnMessage: func(s *State, key string) { s.useKey(endpoint, key, next) },
		OnCancel: func(s *State) {
			if why != "" {
				s.Tab().Warn(endpointName(endpoint) + " needs a key: use /key, or " + keyRemedy(endpoint))
			}
		},
	})
}

func keyRemedy(endpoint providers.Endpoint) string {
	if endpoint.KeyEnv == "" {
		return "declare a provider with an apiKeyEnv"
	}
	return "set " + endpoint.KeyEnv
}

func (s *State) useKey(endpoint providers.Endpoint, typed string, next func(*State)) {
	key, err := config.TidyKey(typed)
	if err != nil || key == "" {
		s.askKey(endpoint, "That "+cmp.Or(err, errors.New("is empty")).Error()+".", next)
		return
	}
	tab := s.Tab()
	s.inSession(func(env Env) Then {
		env.Host.SetKey(endpoint.BaseURL, key)
		return reloaded(env, func(*State) {
			tab.Note("the key for " + endpoint.Host() + " lasts until kicode exits; to keep it, " + keyRemedy(endpoint))
		})
	})
	next(s)
}
