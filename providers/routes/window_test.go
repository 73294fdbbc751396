package routes

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"kicode/providers"
	"kicode/providers/catalog"
	"kicode/providers/secrets"
	"kicode/providers/wire"
)

func TestTruncationIsToldFromOddCounts(t *testing.T) {
	for name, c := range map[string]struct {
		counts [][2]int // sent, then counted
		want   int
	}{
		"honest":             {[][2]int{{1500, 1700}, {9000, 8192}, {30000, 21000}}, 0},
		"no counts":          {[][2]int{{1500, 0}, {30000, 0}}, 0},
		"tiny counts":        {[][2]int{{1500, 10}, {30000, 12}}, 0},
		"a constant":         {[][2]int{{1500, 4321}, {30000, 4321}}, 0},
		"a likely constant":  {[][2]int{{1500, 1200}, {30000, 1200}}, 0},
		"uncached only":      {[][2]int{{9000, 9100}, {12000, 3100}, {12300, 280}}, 0},
		"cut to the window":  {[][2]int{{1500, 1600}, {6000, 4096}}, 4096},
		"cut from the start": {[][2]int{{20000, 2048}}, 2048},
		"messages dropped":   {[][2]int{{3500, 3700}, {4500, 2300}, {7000, 1500}}, 4096},
		"a larger window":    {[][2]int{{15000, 15800}, {16000, 7000}}, 16384},
	} {
		var g gauge
		got := 0
		for _, count := range c.counts {
			got = smallest(got, g.read(count[0], providers.Usage{Input: count[1]}))
		}
		if got != c.want {
			t.Errorf("%s: window %d, want %d", name, got, c.want)
		}
	}
}

func TestTruncationWarnsOnceAndShrinksTheWindow(t *testing.T) {
	cut := func(wire.Options, providers.Request, func(providers.Delta)) (providers.Reply, error) {
		return providers.Reply{Usage: providers.Usage{Input: 4096}}, nil
	}
	run(t, scripts{"a": {cut}}, func(r *rig) {
		c := r.Chain(routesOf("a"), headless)
		for range 2 {
			_, err := c.Stream(r.Context(), providers.Request{System: strings.Repeat("word", 9000)}, r.emit)
			r.must(err)
		}
		if r.noted(1, "OLLAMA_CONTEXT_LENGTH"); c.Window() != 4096 {
			t.Error(c.Window())
		}
	})
}

const answer = `data: {"choices":[{"delta":{"content":"done"},"finish_reason":"stop"}],"usage":{"prompt_tokens":1000,"completion_tokens":100}}` + "\n\ndata: [DONE]\n\n"

// onServer returns a chain over real HTTP.
func onServer(t testing.TB, home string, server *httptest.Server) (*Book, *Chain) {
	book := NewBook(home, &secrets.Keys{}, catalog.New(home))
	t.Cleanup(func() { book.Close() })
	return book, book.Chain([]providers.Route{{BaseURL: server.URL + "/v1", Model: "m"}}, Options{})
}

func ask(t testing.TB, c *Chain) providers.Reply {
	t.Helper()
	reply, err := c.Stream(t.Context(), providers.Request{}, func(providers.Delta) {})
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func TestTheListIsFetchedBesideTheFirstRequestAndKept(t *testing.T) {
	release := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			fmt.Fprint(w, answer)
			return
		}
		<-release
		fmt.Fprint(w, `{"data":[{"id":"m","context_length":8192,"pricing":{"input":2,"output":10}}]}`)
	}))
	defer server.Close()
	home := t.TempDir()
	book, c := onServer(t, home, server)
	if reply := ask(t, c); reply.Usage.Cost != nil || c.Window() != defaultWindow {
		t.Errorf("invented a cost or a window: %+v, %d", reply.Usage, c.Window())
	}
	close(release)
	book.fetches.Wait()
	_, c = onServer(t, home, server)
	if window, cost := c.Window(), ask(t, c).Usage.Cost; window != 8192 || cost == nil || *cost != 0.003 {
		t.Error(window, cost)
	}
}

func TestOllamaIsAskedAgainOnceTheModelIsLoaded(t *testing.T) {
	var loaded atomic.Bool
	var book *Book
	asked := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method == http.MethodPost:
			<-asked
			book.fetches.Wait()
			loaded.Store(true)
			fmt.Fprint(w, answer)
		case r.URL.Path == "/v1/models":
			fmt.Fprint(w, `{"data":[{"id":"m:latest"}]}`)
		case loaded.Load():
			fmt.Fprint(w, `{"models":[{"name":"m:latest","context_length":4096}]}`)
		default:
			fmt.Fprint(w, `{"models":[]}`)
			close(asked)
		}
	}))
	defer server.Close()
	book, c := onServer(t, t.TempDir(), server)
	ask(t, c)
	if book.fetches.Wait(); c.Window() != 4096 {
		t.Error(c.Window())
	}
}

// BenchmarkChain measures what routing adds to a request.
func BenchmarkChain(b *testing.B) {
	r := &rig{scripts: scripts{"a": {say}}}
	book := NewBook(b.TempDir(), &secrets.Keys{}, catalog.New(b.TempDir()))
	defer book.Close()
	book.open = func(route providers.Route, opts wire.Options) providers.Model { return scripted{r, route.Model, opts} }
	c := book.Chain(routesOf("ab"), Options{})
	b.ReportAllocs()
	for b.Loop() {
		r.asked = ""
		c.Window()
		ask(b, c)
	}
}
