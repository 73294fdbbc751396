package state

import (
	"errors"
	"slices"
	"strings"

	"kicode/agent/config"
	"kicode/providers/catalog"
)

func chooseService(s *State, target string) {
	if target != "" {
		s.connect(target)
		return
	}
	list := &List{
		Title: "Connect an integration", Hint: "enter connect · ↑↓ move · esc close · or paste a base URL",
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
	}
	s.Choose(list, serviceRows())
	s.consult(func(settings *config.Config) Then {
		var rows []Row
		for _, endpoint := range settings.Endpoints() {
			if catalog.At(endpoint.BaseURL).BaseURL != endpoint.BaseURL {
				rows = append(rows, Row{ID: endpoint.Name, Label: endpoint.Name, Group: "Yours", Keywords: endpoint.BaseURL})
			}
		}
		rows = append(rows, serviceRows()...)
		for i, row := range rows {
			if link, err := settings.Connect(row.ID); err == nil {
				rows[i].Mark, rows[i].Detail = describeKey(link)
			}
		}
		return func(*State) { list.resetRows(rows) }
	})
}

// serviceRows are the known services, before it is known which of their keys are at hand.
func serviceRows() []Row {
	const ownServer = "Your own server"
	var popular, local, others []Row
	for _, service := range catalog.Services() {
		row := Row{ID: service.BaseURL, Label: service.Name, Detail: service.KeyEnv, Keywords: service.BaseURL}
		if service.Warning != "" {
			row.Label, row.Help = service.Name+" (!)", "(!) "+service.Warning
		}
		group := &others
		switch row.Group = "Services"; {
		case service.Popular:
			row.Group, group = "Popular", &popular
		case service.Local:
			row.Group, group = ownServer, &local
		}
		*group = append(*group, row)
	}
	local = append(local, Row{Label: "Custom base URL…", Group: ownServer, Detail: "any OpenAI-compatible endpoint", Keywords: "other vllm"})
	return slices.Concat(popular, local, others)
}

func describeKey(link config.Connection) (mark, detail string) {
	switch {
	case link.KeyErr != nil:
		return "", "set " + link.KeyEnv
	case link.Key == "":
		return "", "no key needed · " + link.Host()
	}
	return "✔", "key in " + link.KeyEnv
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

// connect takes up a declared name, a known service or a base URL.
func (s *State) connect(target string) {
	s.consult(func(settings *config.Config) Then {
		link, err := settings.Connect(target)
		return func(s *State) {
			switch {
			case err == nil:
				s.link(link)
			case strings.Contains(target, "://"):
				s.Refuse(err.Error())
			default:
				s.Refuse("no service " + target + "; /connect lists them, and takes a URL too")
			}
		}
	})
}

// link declares a provider, takes its key if it lacks one, and lists its models.
func (s *State) link(link config.Connection) {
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
