// Package routes sends each request to the first of the user's routes that can
// take it, and remembers how every route has fared.
package routes

import (
	"context"
	"net/http"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"kicode/providers"
	"kicode/providers/anthropic"
	"kicode/providers/catalog"
	"kicode/providers/chat"
	"kicode/providers/repair"
	"kicode/providers/responses"
	"kicode/providers/secrets"
	"kicode/providers/wire"
)

// answerGrain is how old "last answered" may get before it alone is worth a write.
const answerGrain = time.Minute

// Book is what this machine knows about routes. It is safe for concurrent use.
type Book struct {
	store   store
	keys    *secrets.Keys
	catalog *catalog.Catalog
	open    func(providers.Route, wire.Options) providers.Model

	// background bounds the requests for lists of models, which Close abandons.
	background context.Context
	abandon    context.CancelFunc
	fetches    sync.WaitGroup

	mu       sync.Mutex
	listed   map[string]chan struct{} // by base URL; closed when the list that was asked for is in
	inUse    string                   // the route that answered last
	accounts map[string]keyReport
}

// NewBook returns the book kept in home's routes.json. It does no I/O until it is used.
func NewBook(home string, keys *secrets.Keys, cat *catalog.Catalog) *Book {
	b := &Book{
		store: store{path: filepath.Join(home, "routes.json")}, keys: keys, catalog: cat, open: open,
		listed: map[string]chan struct{}{}, accounts: map[string]keyReport{},
	}
	b.background, b.abandon = context.WithCancel(context.Background())
	return b
}

func open(route providers.Route, opts wire.Options) providers.Model {
	switch route.API {
	case providers.Anthropic:
		return repair.Calls(anthropic.New(route, opts))
	case providers.Responses:
		return repair.Calls(responses.New(route, opts))
	}
	return repair.Calls(chat.New(route, opts))
}

// Close writes what has not been written yet.
func (b *Book) Close() error {
	b.mu.Lock()
	b.abandon()
	b.mu.Unlock()
	err := b.store.flush()
	b.fetches.Wait()
	return err
}

// listModels brings the endpoint's windows and prices up to date in the
// background: once a process, unless again is set. The channel closes when that is done.
func (b *Book) listModels(endpoint providers.Endpoint, again bool) <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.background.Err() != nil {
		return b.background.Done()
	}
	if done := b.listed[endpoint.BaseURL]; done != nil && !again {
		return done
	}
	done := make(chan struct{})
	b.listed[endpoint.BaseURL] = done
	b.fetches.Go(func() {
		defer close(done)
		if b.catalog.Stale(endpoint) {
			// Many endpoints have no list, and work well without one.
			_, _ = b.catalog.Models(b.background, endpoint)
		}
	})
	return done
}

// noteAnswer records a success, and the fixes that it took.
func (b *Book) noteAnswer(route providers.Route, header http.Header, fixes []wire.Fix) {
	b.mu.Lock()
	b.inUse = route.ID()
	b.mu.Unlock()
	now, known := time.Now(), b.store.get(route)
	allowance := readQuota(header, now)
	learned := len(merge(known.fixes(now), fixes)) > len(known.fixes(now))
	if !learned && known.Failure.Kind == "" && known.Results == "" && allowance == known.Quota && now.Sub(known.Answered) < answerGrain {
		return
	}
	b.store.change(route, func(r *record) {
		r.Answered, r.Failure, r.Quota = now, failure{}, allowance
		r.addResult(answered)
		if learned {
			r.Fixes, r.Fixed = merge(r.fixes(now), fixes), now
		}
	})
}

func merge(fixes, more []wire.Fix) []wire.Fix {
	for _, fix := range more {
		if !slices.Contains(fixes, fix) {
			fixes = append(slices.Clip(fixes), fix)
		}
	}
	return fixes
}

// noteFailure records a failure that says something about the route rather than the request.
func (b *Book) noteFailure(route providers.Route, err *providers.Error) {
	now := time.Now()
	failed := failure{err.Kind, err.Status, b.scrub(err.Reason), now, err.RetryAt}
	allowance := readQuota(err.Header, now)
	b.store.change(route, func(r *record) {
		r.Failure, r.Quota = failed, allowance
		if failed.Kind == providers.Unreachable || failed.Kind == providers.ServerFault {
			r.addResult(faulted)
		}
	})
}
