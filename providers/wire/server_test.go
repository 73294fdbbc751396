package wire_test

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"

	"kicode/providers"
	"kicode/providers/mock"
)

const key = "sk-test-0123456789abcdef"

type received struct {
	*http.Request
	body []byte
}

type server struct {
	route       providers.Route
	requests    chan received
	connections atomic.Int32
}

func serve(t testing.TB, handle http.HandlerFunc) *server {
	s := &server{requests: make(chan received, 100)}
	test := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		select {
		case s.requests <- received{r, body}:
		default:
		}
		handle(w, r)
	}))
	test.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	test.Start()
	t.Cleanup(func() { test.CloseClientConnections(); test.Close() })
	s.route = providers.Route{BaseURL: test.URL + "/v1", Key: key, Model: "m"}
	return s
}

func stream(events ...[]string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { mock.Send(w, slices.Concat(events...)...) }
}

func hanging(handle http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { handle(w, r); <-r.Context().Done() }
}

func dropping(handle http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { handle(w, r); panic(http.ErrAbortHandler) }
}

func respond(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func user(text string) *providers.Message {
	return &providers.Message{Role: providers.User, Text: text}
}

func history(messages ...*providers.Message) providers.Request {
	return providers.Request{System: "Be brief.", Messages: messages, Tools: []providers.ToolSpec{
		{Name: "read", Description: "Read a file.", Schema: []byte(`{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}`)},
	}}
}

func discard(providers.Delta) {}

// ask also checks that the words emitted are the words of the reply.
func ask(t *testing.T, model providers.Model, req providers.Request) (providers.Reply, error) {
	t.Helper()
	var said string
	reply, err := model.Stream(t.Context(), req, func(delta providers.Delta) {
		if delta.Kind == providers.DeltaText {
			said += delta.Text
		}
	})
	if said != reply.Message.Text {
		t.Errorf("emitted %.80q, but the reply is %.80q", said, reply.Message.Text)
	}
	return reply, err
}

func answer(t *testing.T, model providers.Model, req providers.Request) providers.Reply {
	t.Helper()
	reply, err := ask(t, model, req)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func failure(t *testing.T, err error, kind providers.Failure) *providers.Error {
	t.Helper()
	failed, ok := errors.AsType[*providers.Error](err)
	if !ok || failed.Kind != kind {
		t.Fatalf("got %#v, want a failure of kind %s", err, kind)
	}
	return failed
}

func callsOf(reply providers.Reply) (calls []string) {
	for _, call := range reply.Message.Calls {
		calls = append(calls, call.Name+" "+string(call.Args))
	}
	return calls
}
