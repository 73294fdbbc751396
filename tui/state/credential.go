package state

import (
	"cmp"
	"errors"
	"strings"

	"kicode/agent/config"
	"kicode/providers"
)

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
	connected := s.connected
	s.consult(func(settings *config.Config) Then {
		var rows []Row
		add := func(endpoint providers.Endpoint) {
			rows = append(rows, Row{Label: endpointName(endpoint), Detail: endpoint.BaseURL, Value: endpoint})
		}
		own, _ := settings.EndpointFrom(status.Provider, status.BaseURL)
		if link, err := settings.Connect(connected); err == nil && link.KeyErr != nil && link.BaseURL != own.BaseURL {
			add(link.Endpoint)
		}
		if own.BaseURL != "" {
			add(own)
		}
		choose := func(s *State, row Row) { give(s, row.Value.(providers.Endpoint)) }
		return func(s *State) {
			switch len(rows) {
			case 0:
				s.Refuse("a key needs an endpoint; /connect chooses one and asks for its key")
			case 1:
				choose(s, rows[0])
			default:
				s.Choose(&List{Title: "Whose key is it?", OnChoose: choose}, rows)
			}
		}
	})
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
	key, err := config.TidyKey(strings.TrimPrefix(typed, "/key "))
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
