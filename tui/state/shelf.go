package state

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"kicode/agent/config"
	"kicode/providers"
	"kicode/providers/catalog"
)

// Shelf is one endpoint's part of the model list.
type Shelf struct {
	Endpoint providers.Endpoint
	Models   []catalog.Model
	// Unusable says why none of them can be chosen. Failure is the endpoint's answer when it was asked.
	Unusable, Failure error
	Asking            bool
}

// cachedShelves lists the session's endpoint and then the other declared ones, or only one that is named.
func cachedShelves(env Env, only string) []Shelf {
	settings, status := env.Session.Config(), env.Session.Status()
	endpoints := settings.Endpoints()
	if own, _ := settings.EndpointFrom(status.Provider, status.BaseURL); own.BaseURL != "" {
		others := slices.DeleteFunc(endpoints, func(e providers.Endpoint) bool { return e.Name == own.Name })
		endpoints = slices.Insert(others, 0, own)
	}
	var shelves []Shelf
	for _, endpoint := range endpoints {
		if only == "" || endpoint.Name == only {
			err := settings.Usable(endpoint)
			shelves = append(shelves, Shelf{Endpoint: endpoint, Models: env.Host.Catalog().Cached(endpoint), Unusable: err, Asking: err == nil})
		}
	}
	return shelves
}

// askShelves asks the endpoints side by side, and reports each as its shelf is filled.
func askShelves(ctx context.Context, env Env, shelves []Shelf, filled func(i int)) {
	var asking sync.WaitGroup
	for i := range shelves {
		if shelf := &shelves[i]; shelf.Asking {
			asking.Go(func() {
				models, err := env.Host.Catalog().Models(ctx, shelf.Endpoint)
				if shelf.Asking = false; err == nil {
					shelf.Models = models
				} else {
					shelf.Failure = redacted{err, env.Host.Keys().Redact(err.Error())}
				}
				filled(i)
			})
		}
	}
	asking.Wait()
}

// redacted is an error whose words may have quoted a key.
type redacted struct {
	cause error
	words string
}

func (r redacted) Error() string { return r.words }
func (r redacted) Unwrap() error { return r.cause }

func (shelf Shelf) find(id string) (catalog.Model, bool) {
	if i := slices.IndexFunc(shelf.Models, func(m catalog.Model) bool { return m.ID == id }); i >= 0 {
		return shelf.Models[i], true
	}
	return catalog.Model{ID: id}, false
}

func (shelf Shelf) refusedKey() bool {
	failure, ok := errors.AsType[*providers.Error](shelf.Failure)
	return ok && failure.Kind == providers.Unauthorized
}

func (shelf Shelf) reason(err error) string {
	if errors.Is(err, config.ErrNoKey) {
		return "no key: set " + shelf.Endpoint.KeyEnv
	}
	if failure, ok := errors.AsType[*providers.Error](err); ok && failure.Status != 0 {
		return fmt.Sprintf("refused to list its models (HTTP %d)", failure.Status)
	} else if ok {
		return "could not be reached"
	}
	return "cannot be used: " + err.Error()
}
