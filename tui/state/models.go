package state

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"kicode/agent/config"
	"kicode/providers"
	"kicode/providers/catalog"
)

// namePatience is how long "/models name" holds up the session while it asks who serves that name.
const namePatience = 3 * time.Second

// Shelves brings the open model list what is known so far.
type Shelves struct {
	All               []Shelf
	Recent, Favorites []catalog.Choice
}

// ListModels is Work that fills a model list: from the cache, and then as each endpoint answers.
type ListModels struct{ picker *modelPicker }

// Do implements Work.
func (l ListModels) Do(env Env) Then {
	shelves := cachedShelves(env, l.picker.only)
	env.Post(l.Show(Shelves{slices.Clone(shelves), env.Host.Catalog().Recent(), env.Host.Catalog().Favorites()}))
	askShelves(env.Context, env, shelves, func(i int) {
		shelf := shelves[i]
		env.Post(func(s *State) { l.picker.answered(s, i, shelf) })
	})
	return nil
}

// Show returns the result that puts shelves in the list.
func (l ListModels) Show(shelves Shelves) Then {
	return func(*State) {
		l.picker.Shelves = shelves
		l.picker.refresh()
	}
}

// modelPicker is the model list, and what it is made from.
type modelPicker struct {
	Shelves
	list *List
	tab  *Tab
	only string // a provider's name, or empty for all
}

func chooseModel(s *State, name string) {
	if filter := slices.IndexFunc(priceFilters(), func(f Filter) bool { return f.Name == name }); filter >= 0 || name == "" {
		s.openModels("", max(filter, 0), "")
		return
	}
	tab, connected := s.Tab(), s.connected
	s.inSession(func(env Env) Then {
		shelves := cachedShelves(env, "")
		serves := func(shelf Shelf) bool {
			model, listed := shelf.find(name)
			return listed && model.Unusable == "" && shelf.Unusable == nil
		}
		if len(shelves) > 0 && !serves(shelves[0]) {
			ctx, cancel := context.WithTimeout(env.Context, namePatience)
			defer cancel()
			askShelves(ctx, env, shelves, func(int) {})
		}
		if i := slices.IndexFunc(shelves, serves); i >= 0 {
			endpoint := shelves[i].Endpoint
			return useModel(env, providers.Route{Endpoint: endpoint, Model: name}, endpoint.BaseURL == connected)
		}
		return func(s *State) {
			if s.Tab() == tab {
				s.openModels("", 0, name)
			}
		}
	})
}

func (s *State) openModels(only string, filter int, query string) {
	p := &modelPicker{tab: s.Tab(), only: only}
	p.list = &List{
		Title: modelsTitle, Note: "loading…", Filters: priceFilters(), Filter: filter, Typed: p.typedRow,
		OnChoose: func(s *State, row Row) { s.takeModel(row, false) },
		Keys: []ListKey{
			{"ctrl+a", "change provider", func(s *State, _ Row) { s.chooseProvider() }},
			{"ctrl+f", "favorite", p.toggleFavorite},
			{"ctrl+s", "set default", func(s *State, row Row) { s.takeModel(row, true) }},
		},
	}
	p.list.Search.SetText(query)
	s.Choose(p.list, nil)
	s.Do(Task{p.tab.Key, ListModels{p}})
}

// answered takes in one endpoint's fresh list.
func (p *modelPicker) answered(s *State, i int, shelf Shelf) {
	p.All[i] = shelf
	if p.refresh(); p.only == "" || s.Panel != Panel(p.list) {
		return
	}
	// The user asked for this provider. Going there with a model that it lacks would only fail.
	status := p.tab.Status
	if _, listed := shelf.find(status.Model); shelf.refusedKey() {
		s.askKey(shelf.Endpoint, shelf.Failure.Error()+".", func(s *State) { s.openModels(p.only, 0, "") })
	} else if listed && status.BaseURL != shelf.Endpoint.BaseURL {
		s.inSession(func(env Env) Then {
			return saying(env.Session.SetModel(shelf.Endpoint, status.Model), status.Model+" now comes from "+p.only)
		})
	}
}

// takeModel moves the session to a row's model. The first after /connect, or with no default, is saved.
func (s *State) takeModel(row Row, save bool) {
	offer, ok := row.Value.(modelOffer)
	if !ok || row.Disabled != "" {
		s.Refuse(row.Disabled)
		return
	}
	s.Panel = nil
	save = save || offer.BaseURL == s.connected || strings.HasPrefix(s.Problem, config.ErrNoModel.Error())
	s.inSession(func(env Env) Then { return useModel(env, offer.Route, save) })
}

func useModel(env Env, route providers.Route, save bool) Then {
	if err := env.Session.SetModel(route.Endpoint, route.Model); err != nil {
		return Failure(err)
	}
	err := env.Host.Catalog().Used(catalog.Choice{BaseURL: route.BaseURL, Model: route.Model})
	if !save {
		return saying(err, "this session now uses "+route.Model)
	}
	err = errors.Join(err, env.Host.SaveModel(route.Endpoint, route.Model))
	told := savedAs(env, err, route.Model+" is the default", "model", "provider", "baseUrl", "mock")
	return reloaded(env, func(s *State) {
		s.connected = ""
		told(s)
	})
}

func (p *modelPicker) toggleFavorite(s *State, row Row) {
	offer, ok := row.Value.(modelOffer)
	if !ok {
		return
	}
	s.inSession(func(env Env) Then {
		kept, err := env.Host.Catalog().ToggleFavorite(catalog.Choice{BaseURL: offer.BaseURL, Model: offer.Model})
		favorites, remark := env.Host.Catalog().Favorites(), "%s is no longer a favorite"
		if kept {
			remark = "%s is a favorite"
		}
		return func(s *State) {
			p.Favorites = favorites
			p.refresh()
			saying(err, fmt.Sprintf(remark, offer.Model))(s)
		}
	})
}

// chooseProvider lists the declared providers that can be used, and then the models of one.
func (s *State) chooseProvider() {
	list := &List{Title: "Providers", Hint: "/connect adds another", OnChoose: func(s *State, row Row) { s.openModels(row.ID, 0, "") }}
	current := s.Tab().Status.Provider
	s.Choose(list, nil)
	s.consult(func(settings *config.Config) Then {
		var rows []Row
		for _, endpoint := range settings.Endpoints() {
			if settings.Usable(endpoint) == nil {
				rows = append(rows, Row{ID: endpoint.Name, Label: endpoint.Name, Detail: endpoint.BaseURL, Current: endpoint.Name == current})
			}
		}
		return func(*State) { list.setRows(rows) }
	})
}
