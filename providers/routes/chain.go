package routes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"kicode/providers"
	"kicode/providers/catalog"
)

// Options adjust a Chain.
type Options struct {
	// MaxWait bounds the time that one request spends waiting for routes to come back; 0 is no bound.
	MaxWait time.Duration
	// Window is the configured window in tokens; 0 takes the endpoint's word.
	Window int
}

// Chain is a first choice and its backups, as one providers.Model. It is safe for concurrent use.
type Chain struct {
	links []*link
	opts  Options

	mu        sync.Mutex
	last      *link // the route that took the last request
	announced *link // the route that the user last heard was answering
	// unfinished holds, by conversation, the route that is to make good a reply that was no answer.
	unfinished map[string]*link
}

// Chain returns a model that uses routes, and no others, in order. There must be at least one.
func (b *Book) Chain(routes []providers.Route, opts Options) *Chain {
	c := &Chain{opts: opts, unfinished: map[string]*link{}}
	seen := map[string]bool{}
	for _, route := range routes {
		if id := route.ID() + route.Key; !seen[id] {
			seen[id] = true
			c.links = append(c.links, &link{Route: route, book: b, service: catalog.At(route.BaseURL)})
		}
	}
	c.last = c.links[0]
	return c
}

// Window returns the window, in tokens, that the next request should fit. It makes no request.
func (c *Chain) Window() int {
	c.mu.Lock()
	last := c.last
	c.mu.Unlock()
	next := last
	for _, l := range c.links {
		if len(c.links) == 1 || l.standing(time.Now()).state == ready {
			next = l
			break
		}
	}
	window := cmp.Or(c.windowOf(next), defaultWindow)
	if next != last {
		// The backup in use will be needed again if the first choice is still down.
		window = smallest(window, c.windowOf(last))
	}
	return window
}

// Stream asks each route in turn, and waits for one to come back if none
// answers. A break after output is a Broken reply, not an error. A request that
// is too large for the route that has to take it is an Overflow.
func (c *Chain) Stream(ctx context.Context, req providers.Request, emit func(providers.Delta)) (providers.Reply, error) {
	s := c.newSearch(req.Conversation)
	for {
		t, err := s.next(ctx, emit)
		if err != nil {
			return providers.Reply{}, err
		}
		started := time.Now()
		reply, err := c.try(ctx, s, t.link, req, emit)
		if err == nil {
			c.answered(t.link, req.Conversation, reply)
			return reply, nil
		}
		failed, ok := errors.AsType[*providers.Error](err)
		if !ok {
			return reply, err
		}
		s.fail(t, failed, started)
		switch failed.Kind {
		case providers.Overflow:
			c.moveTo(t.link)
			return reply, failed
		case providers.Unauthorized, providers.Rejected:
			return reply, s.report(t)
		}
	}
}

// try asks one route, and announces it just before its first words if it is a change.
func (c *Chain) try(ctx context.Context, s *search, l *link, req providers.Request, emit func(providers.Delta)) (providers.Reply, error) {
	if l != c.links[0] {
		// The request was sized for another route, and this one might cut it silently.
		if req.Tokens() > minWindow && l.reported() == 0 {
			l.listed.Do(func() { l.awaitList(ctx) })
		}
		if window := c.windowOf(l); window > 0 && req.Tokens() > window {
			reason := fmt.Sprintf("about %d tokens do not fit its context window of %d", req.Tokens(), window)
			return providers.Reply{}, &providers.Error{Kind: providers.Overflow, Route: l.String(), Reason: reason, Window: window}
		}
	}
	announce := sync.OnceFunc(func() { c.announce(s, l, emit) })
	reply, err := l.ask(ctx, req, func(delta providers.Delta) {
		if isOutput(delta) {
			announce()
		}
		emit(delta)
	})
	if err == nil {
		announce()
	}
	return reply, err
}

func (c *Chain) announce(s *search, l *link, emit func(providers.Delta)) {
	c.mu.Lock()
	changed := cmp.Or(c.announced, c.links[0]) != l
	c.last, c.announced = l, l
	c.mu.Unlock()
	switch {
	case !changed:
	case l == c.links[0]:
		note(emit, "back on %s", l.Route)
	default:
		note(emit, "%s is answering instead (%s)", l.Route, cmp.Or(s.others(l), "the route before it brought no answer"))
	}
}

func (c *Chain) moveTo(l *link) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.last = l
}

// answered decides who is asked next after a reply that was no answer: the same
// route, unless it has now brought nothing twice running.
func (c *Chain) answered(l *link, conversation string, reply providers.Reply) {
	c.mu.Lock()
	defer c.mu.Unlock()
	empty := len(reply.Message.Calls) == 0 && strings.TrimSpace(reply.Message.Text) == ""
	switch {
	case reply.Finish == providers.Filtered, reply.Finish == providers.Finished && !empty:
		delete(c.unfinished, conversation)
	case empty && reply.Finish != providers.CutOff && c.unfinished[conversation] == l:
		c.unfinished[conversation] = c.links[min(slices.Index(c.links, l)+1, len(c.links)-1)]
	default:
		c.unfinished[conversation] = l
	}
}

func note(emit func(providers.Delta), format string, args ...any) {
	emit(providers.Delta{Kind: providers.DeltaNote, Text: fmt.Sprintf(format, args...)})
}
