package routes

import (
	"cmp"
	"context"
	"math/bits"
	"net/http"
	"slices"
	"time"

	"kicode/providers"
)

const (
	defaultWindow = 128_000
	// minWindow is the least that is believed: nothing can be done in less.
	minWindow = 2048
	listWait  = time.Second
)

// smallest returns the least of the sizes that are known, or 0.
func smallest(sizes ...int) (least int) {
	for _, size := range sizes {
		if size > 0 && (least == 0 || size < least) {
			least = size
		}
	}
	return least
}

// reported is the window by the endpoint's own word, in its list or in an earlier error.
func (l *link) reported() int {
	listed, known := l.book.catalog.Lookup(l.Route).Window, l.book.store.get(l.Route)
	return cmp.Or(known.window(listed, time.Now()), listed)
}

// awaitList gives the endpoint a moment to say what its window is.
func (l *link) awaitList(ctx context.Context) {
	select {
	case <-l.book.listModels(l.Endpoint, false):
	case <-time.After(listWait):
	case <-ctx.Done():
	}
}

// windowOf returns 0 when nothing is known. A configured window describes the
// first choice; a backup may be known to have less.
func (c *Chain) windowOf(l *link) int {
	window := c.opts.Window
	if window == 0 || l != c.links[0] {
		window = smallest(window, l.reported())
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return smallest(window, l.window)
}

// overflowed learns from a request that did not fit. A window that the endpoint
// named is kept for later runs; a guess from the request's size is not.
func (l *link) overflowed(req providers.Request, err *providers.Error) {
	named := err.Window
	hasMedia := func(m *providers.Message) bool { return len(m.Media) > 0 }
	if named == 0 && err.Status == http.StatusRequestEntityTooLarge && slices.ContainsFunc(req.Messages, hasMedia) {
		return // too many bytes, which says nothing of tokens
	}
	if named >= minWindow {
		found := overflow{named, l.book.catalog.Lookup(l.Route).Window, time.Now()}
		l.book.store.change(l.Route, func(r *record) { r.Window = found })
	}
	if window := cmp.Or(named, req.Tokens()); window >= minWindow {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.window = smallest(l.window, window)
	}
}

// measure learns from an answer what a server of the user's own does not say outright.
func (l *link) measure(req providers.Request, usage providers.Usage, emit func(providers.Delta)) {
	if l.service.ID != "" && !l.service.Local {
		return
	}
	l.mu.Lock()
	relist := !l.relisted && l.book.catalog.LoadsOnDemand(l.Endpoint)
	l.relisted = l.relisted || relist
	sent := sentTokens(req)
	window := l.gauge.read(sent, usage)
	warn := window > 0 && !l.gauge.warned
	l.gauge.warned = l.gauge.warned || warn
	l.window = smallest(l.window, window)
	l.mu.Unlock()

	if relist {
		l.book.listModels(l.Endpoint, true)
	}
	if warn {
		note(emit, "%s read only %d of about %d tokens and dropped the rest, so kicode now keeps within %d. "+
			"To give it more, restart the server with a larger window (Ollama: OLLAMA_CONTEXT_LENGTH=32768)",
			l.Route, usage.Input, sent, window)
	}
}

// sentTokens estimates the text that every endpoint must count. Some skip
// reasoning, and images vary too much.
func sentTokens(req providers.Request) int {
	tokens := providers.Request{System: req.System, Tools: req.Tools}.Tokens()
	for _, message := range req.Messages {
		tokens += (&providers.Message{Text: message.Text, Calls: message.Calls}).Tokens()
	}
	return tokens
}

// gauge compares what was sent with what the endpoint counted, to notice one
// that drops old messages without an error.
type gauge struct {
	sent, counted int // of the last request
	whole         int // the largest count that covered its request
	warned        bool
}

// read returns the window that a count implies, or 0 if it shows no truncation.
func (g *gauge) read(sent int, usage providers.Usage) int {
	counted, grew, repeated := usage.Input, sent-g.sent, usage.Input == g.counted
	g.sent, g.counted = sent, counted
	if counted == 0 {
		return 0
	}
	ceiling := 1 << bits.Len(uint(counted-1))
	// A prompt that is cut to fit lands on the window, which is nearly always a power of two.
	pinned := ceiling >= minWindow && ceiling-counted <= 16
	switch {
	case pinned && counted*10 < sent*8:
		return ceiling
	case counted*2 >= sent:
		if counted <= sent*2 {
			g.whole = max(g.whole, counted)
		}
		return 0
	case repeated: // a made-up constant
		return 0
	case usage.Cached > counted, grew < sent && counted*4 > grew*3 && counted*2 < grew*3:
		return 0 // it counts only what its cache did not hold
	case max(counted, g.whole) < minWindow || counted < minWindow/2: // too small to be a real count
		return 0
	}
	const step, ollamaDefault = 1024, 4096
	return max(ollamaDefault, (max(counted, g.whole)+step-1)/step*step)
}
