package routes

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"kicode/providers"
	"kicode/providers/catalog"
	"kicode/providers/secrets"
	"kicode/providers/wire"
)

const testKey = "sk-test-0123456789"

// step is one scripted attempt.
type step func(opts wire.Options, req providers.Request, emit func(providers.Delta)) (providers.Reply, error)

func say(_ wire.Options, _ providers.Request, emit func(providers.Delta)) (providers.Reply, error) {
	emit(providers.Delta{Text: "done"})
	return providers.Reply{Message: providers.Message{Text: "done"}, Finish: providers.Finished}, nil
}

func fail(kind providers.Failure, status int, retryAfter time.Duration) step {
	return func(wire.Options, providers.Request, func(providers.Delta)) (providers.Reply, error) {
		err := &providers.Error{Kind: kind, Status: status, Reason: "no " + testKey}
		if retryAfter > 0 {
			err.RetryAt = time.Now().Add(retryAfter)
		}
		return providers.Reply{}, err
	}
}

func slowly(d time.Duration, then step) step {
	return func(opts wire.Options, req providers.Request, emit func(providers.Delta)) (providers.Reply, error) {
		time.Sleep(d)
		return then(opts, req, emit)
	}
}

// rig runs a Book against scripted models, one a letter. The last step of a script repeats.
type rig struct {
	*testing.T
	*Book
	home    string
	scripts map[string][]step
	asked   string
	notes   []string
	waits   []time.Time
}

type scripted struct {
	rig   *rig
	model string
	opts  wire.Options
}

func (s scripted) Stream(_ context.Context, req providers.Request, emit func(providers.Delta)) (providers.Reply, error) {
	script := s.rig.scripts[s.model]
	s.rig.asked += s.model
	if len(script) > 1 {
		s.rig.scripts[s.model] = script[1:]
	}
	return script[0](s.opts, req, emit)
}

// run calls test on a fake clock.
func run(t *testing.T, scripts map[string][]step, test func(*rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, home: t.TempDir(), scripts: scripts}
		r.Book = r.newBook()
		test(r)
	})
}

// newBook stands for another process on the same machine.
func (r *rig) newBook() *Book {
	keys := &secrets.Keys{}
	keys.Add("KEY", testKey)
	book := NewBook(r.home, keys, catalog.New(r.home))
	book.open = func(route providers.Route, opts wire.Options) providers.Model { return scripted{r, route.Model, opts} }
	r.Cleanup(func() { r.must(book.Close()) })
	return book
}

func (r *rig) restart() {
	r.must(r.Close())
	r.Book = r.newBook()
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func routesOf(models string) (routes []providers.Route) {
	for model := range strings.SplitSeq(models, "") {
		// With its models declared, the endpoint is never asked for a list.
		endpoint := providers.Endpoint{BaseURL: "https://api.example.com/v1", KeyEnv: "KEY", Key: testKey, Models: []string{model}}
		routes = append(routes, providers.Route{Endpoint: endpoint, Model: model})
	}
	return routes
}

func (r *rig) emit(delta providers.Delta) {
	if strings.Contains(delta.Text, testKey) {
		r.Errorf("the key is in %q", delta.Text)
	}
	switch delta.Kind {
	case providers.DeltaNote:
		r.notes = append(r.notes, delta.Text)
	case providers.DeltaWait:
		r.waits = append(r.waits, delta.Until)
	}
}

// send makes one request, and checks which routes were asked and how long it took.
func (r *rig) send(c *Chain, asked string, took time.Duration) (providers.Reply, *providers.Error) {
	r.Helper()
	r.asked, r.notes, r.waits = "", nil, nil
	start := time.Now()
	reply, err := c.Stream(r.Context(), providers.Request{}, r.emit)
	if r.asked != asked || time.Since(start) != took {
		r.Errorf("asked %q in %v, want %q in %v (error: %v)", r.asked, time.Since(start), asked, took, err)
	}
	failed, _ := errors.AsType[*providers.Error](err)
	return reply, failed
}

func (r *rig) answers(c *Chain, asked string, took time.Duration) {
	r.Helper()
	if reply, err := r.send(c, asked, took); err != nil || reply.Model != asked[len(asked)-1:] {
		r.Errorf("answered by %q, error %v", reply.Model, err)
	}
}

func (r *rig) fails(c *Chain, asked string, took time.Duration, words ...string) {
	r.Helper()
	_, err := r.send(c, asked, took)
	if err == nil {
		r.Fatal("no error")
	}
	r.holds(err.Error(), words...)
}

func (r *rig) holds(text string, words ...string) {
	r.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) || strings.Contains(text, testKey) {
			r.Errorf("%q lacks %q, or holds the key", text, word)
		}
	}
}

func (r *rig) noted(count int, words ...string) {
	r.Helper()
	if len(r.notes) != count {
		r.Errorf("want %d notes, got %q", count, r.notes)
	}
	r.holds(strings.Join(r.notes, "\n"), words...)
}
