package wire_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"kicode/providers"
	"kicode/providers/chat"
	"kicode/providers/mock"
	"kicode/providers/wire"
	"kicode/tools/verify"
)

func TestFraming(t *testing.T) {
	first, last, stop := mock.TextEvent("雪 do"), mock.TextEvent("ne"), mock.Finish("stop")
	for name, body := range map[string]string{
		"comments and CRLF":  ": queued\r\n\r\ndata:" + first + "\r\n\r\n:\r\n\r\nid: 2\r\nevent: chunk\r\ndata: " + last + "\r\n\r\ndata:[DONE]\r\n\r\n",
		"BOM and keep-alive": "\uFEFFdata: " + first + "\n\ndata: ping\n\ndata:\n\ndata: " + last + "\n\ndata: [DONE]\n\n",
		"no end marker":      "data: " + first + "\n\ndata: " + last + "\n\ndata: " + stop + "\n\n",
		"no last blank line": "data: " + first + "\n\ndata: " + last + "\n\ndata: [DONE]",
		"more after the end": "data: " + first + "\n\ndata: " + last + "\n\ndata: [DONE]\n\ndata: " + last + "\n\n",
	} {
		t.Run(name, func(t *testing.T) {
			model := formats[0].on(t, func(w http.ResponseWriter, _ *http.Request) {
				for _, b := range []byte(body) { // splits characters and line ends
					_, _ = w.Write([]byte{b})
					_ = http.NewResponseController(w).Flush()
				}
			})
			verify.Equal(t, answer(t, model, history(user("go"))).Message.Text, "雪 done")
		})
	}
}

func TestADropAfterTheFinishReasonLosesNothing(t *testing.T) {
	reply := answer(t, formats[0].on(t, dropping(stream([]string{mock.CallEvent(0, "read", "{}"), mock.Finish("tool_calls")}))), history(user("go")))
	verify.Equal(t, callsOf(reply), []string{"read {}"})
}

func TestAKeptConnectionThatWasClosedIsReplaced(t *testing.T) {
	var used sync.Map
	model := formats[0].on(t, func(w http.ResponseWriter, r *http.Request) {
		if _, again := used.LoadOrStore(r.RemoteAddr, true); again {
			panic(http.ErrAbortHandler)
		}
		formats[0].done()(w, r)
	})
	for range 3 {
		verify.Equal(t, answer(t, model, history(user("go"))).Message.Text, "done")
	}
}

func TestLargeEventsPassUpToTheLimit(t *testing.T) {
	text := strings.Repeat("long line\n", 200_000)
	reply := answer(t, formats[0].on(t, stream([]string{mock.TextEvent(text), mock.Done})), history(user("go")))
	verify.Equal(t, len(reply.Message.Text), len(text))

	_, err := ask(t, formats[0].on(t, func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = io.WriteString(w, strings.Repeat("data", 1<<16))
		}
	}), history(user("go")))
	verify.Equal(t, failure(t, err, providers.ServerFault).Reason, "the answer is over the limit of 32 MiB")
}

func TestASuccessThatIsNoReplyIsAFailure(t *testing.T) {
	const advice = "; check the base URL, which usually ends in /v1"
	eachFormat(t, func(t *testing.T, f format) {
		for body, want := range map[string]string{
			"<!doctype html><title>Sign\nin</title>" + strings.Repeat("<p>x</p>", 2000): `the answer is a web page titled "Sign in"` + advice,
			"Ollama is running": "the answer is not the API's" + advice + ". It began: Ollama is running",
			`{"ok":true}`:       "the answer is not the API's" + advice + `. It began: {"ok":true}`,
			`{"error":"Unexpected endpoint or method."}`: "Unexpected endpoint or method.",
		} {
			_, err := ask(t, f.on(t, respond(200, body)), history(user("go")))
			verify.Equal(t, failure(t, err, providers.ServerFault).Reason, want)
		}
	})
}

func TestReasonsAreOneBoundedLineWithoutTheKey(t *testing.T) {
	s := serve(t, respond(401, `{"error":{"message":"nobody owns\n\u001b[2J`+key+strings.Repeat(" "+key, 500)+`"}}`))
	_, err := ask(t, chat.New(s.route, wire.Options{}), history(user("go")))
	failed := failure(t, err, providers.Unauthorized)
	if !strings.HasPrefix(err.Error(), s.route.String()+": HTTP 401: nobody owns [2J[redacted key]") || len(failed.Reason) > 410 ||
		strings.Contains(failed.Reason+failed.Detail, key[:6]) {
		t.Errorf("got %q", err)
	}
}

func TestAKeyThatCannotBeAHeaderIsNamed(t *testing.T) {
	s := serve(t, formats[0].done())
	s.route.Key = key + "\r\n"
	answer(t, chat.New(s.route, wire.Options{}), history(user("go")))
	s.route.Key = key + "\nsecond line"
	_, err := ask(t, chat.New(s.route, wire.Options{}), history(user("go")))
	verify.Equal(t, failure(t, err, providers.Unauthorized).Reason, "the key holds a line break or a character that no key has; copy it again")
}

func TestRedirectsStayOnTheOrigin(t *testing.T) {
	other := serve(t, formats[0].done())
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/v1/chat/completions":
			http.Redirect(w, r, "/moved", http.StatusTemporaryRedirect)
		default:
			http.Redirect(w, r, other.route.BaseURL, http.StatusTemporaryRedirect)
		}
	})
	_, err := ask(t, chat.New(s.route, wire.Options{}), history(user("go")))
	verify.Equal(t, failure(t, err, providers.NotFound).Reason, "redirected to "+other.route.BaseURL+"; if you trust that address, make it the base URL")
	verify.Equal(t, (<-s.requests).body, (<-s.requests).body)
	verify.Equal(t, len(other.requests), 0)
}

func TestGetSendsTheKeyToItsOwnOriginOnly(t *testing.T) {
	own, other := serve(t, respond(200, "[]")), serve(t, respond(200, "<html>"))
	body, err := wire.Get(t.Context(), own.route.Endpoint, own.route.BaseURL+"/models", nil)
	verify.Equal(t, err, nil)
	verify.Equal(t, []string{string(body), (<-own.requests).Header.Get("Authorization")}, []string{"[]", "Bearer " + key})
	_, err = wire.Get(t.Context(), own.route.Endpoint, other.route.BaseURL, nil)
	verify.Equal(t, failure(t, err, providers.ServerFault).Route, own.route.Host())
	verify.Equal(t, (<-other.requests).Header.Get("Authorization"), "")
}

func TestAQueryInTheBaseURLIsKept(t *testing.T) {
	s := serve(t, formats[0].done())
	s.route.BaseURL += "?api-version=1"
	answer(t, chat.New(s.route, wire.Options{}), history(user("go")))
	verify.Equal(t, (<-s.requests).RequestURI, "/v1/chat/completions?api-version=1")
}

func TestAServerThatIsDownSaysWhatToCheck(t *testing.T) {
	down := httptest.NewServer(nil)
	down.Close()
	_, err := ask(t, chat.New(providers.Route{BaseURL: down.URL}, wire.Options{}), history(user("go")))
	if reason := failure(t, err, providers.Unreachable).Reason; !strings.HasSuffix(reason, "check the address and that the server is running") {
		t.Errorf("got %q", reason)
	}
}

// BenchmarkTurn1000 sends a history of 3,000 messages over loopback, and includes the server's work.
func BenchmarkTurn1000(b *testing.B) {
	for _, f := range formats {
		b.Run(f.name, func(b *testing.B) {
			s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				n, _ := io.Copy(io.Discard, r.Body)
				b.SetBytes(n)
				f.done()(w, r)
			}))
			defer s.Close()
			model, req := f.new(providers.Route{BaseURL: s.URL}, wire.Options{}), history(turns(1000)...)
			for b.Loop() {
				if _, err := model.Stream(b.Context(), req, discard); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func Benchmark1000Deltas(b *testing.B) {
	const event = `{"id":"chatcmpl-9f2c41d07be84a6c","object":"chat.completion.chunk","created":1767225600,"model":"vendor/coder-large",` +
		`"system_fingerprint":"fp_3b1c9a","choices":[{"index":0,"delta":{"content":"word "},"logprobs":null,"finish_reason":null}],"usage":null}`
	body := strings.Repeat("data: "+event+"\n\n", 1000) + "data: [DONE]\n\n"
	model := chat.New(serve(b, respond(200, body)).route, wire.Options{})
	for b.Loop() {
		if _, err := model.Stream(b.Context(), history(user("go")), discard); err != nil {
			b.Fatal(err)
		}
	}
}
