// Package script is a scripted chat endpoint on loopback, for tests.
//
//	endpoint := script.Serve(t, script.Call("read", `{"path":"a.txt"}`), script.Say("done"))
//	… run something against endpoint.URL …
//	endpoint.Last().Results()
package script

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"kicode/providers"
	"kicode/providers/mock"
)

// Request is one request that the endpoint received.
type Request struct {
	mock.Request
	HTTP *http.Request
	Body []byte
}

// Endpoint answers each chat request with its next step. The last step repeats.
type Endpoint struct {
	// URL is the base URL.
	URL string

	t        testing.TB
	mu       sync.Mutex
	steps    []Step
	gets     map[string]string
	requests []Request
}

// Serve starts an endpoint that serves the model "m" until the test ends. A
// request with a history that a strict endpoint would refuse fails the test.
func Serve(t testing.TB, steps ...Step) *Endpoint {
	e := &Endpoint{t: t, steps: steps, gets: map[string]string{"/v1/models": `{"data":[{"id":"m"}]}`}}
	server := httptest.NewServer(http.HandlerFunc(e.serve))
	t.Cleanup(func() {
		server.CloseClientConnections() // releases a step that hangs
		server.Close()
	})
	e.URL = server.URL + "/v1"
	return e
}

// Route returns a model on this endpoint.
func (e *Endpoint) Route(model string) providers.Route {
	return providers.Route{BaseURL: e.URL, API: providers.Chat, Model: model}
}

// Play replaces the steps that remain.
func (e *Endpoint) Play(steps ...Step) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.steps = steps
}

// OnGet sets the JSON served at a path, such as "/v1/models".
func (e *Endpoint) OnGet(path, body string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.gets[path] = body
}

// Requests returns the chat requests so far, oldest first.
func (e *Endpoint) Requests() []Request {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.requests)
}

// Last returns the latest chat request.
func (e *Endpoint) Last() Request {
	e.t.Helper()
	requests := e.Requests()
	if len(requests) == 0 {
		e.t.Fatal("the endpoint received no request")
	}
	return requests[len(requests)-1]
}

func (e *Endpoint) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the client gave up
	}
	request := Request{HTTP: r, Body: body}
	e.next(&request)(w, request)
}

func (e *Endpoint) next(request *Request) Step {
	e.mu.Lock()
	defer e.mu.Unlock()
	path := request.HTTP.URL.Path
	if body, ok := e.gets[path]; ok {
		return Respond(http.StatusOK, body)
	}
	if !strings.HasSuffix(path, "/chat/completions") {
		return Error(http.StatusNotFound, "not found")
	}
	err := json.Unmarshal(request.Body, &request.Request)
	if err == nil {
		err = checkHistory(request.Messages)
	}
	if err != nil {
		e.t.Errorf("request %d is invalid: %v", len(e.requests)+1, err)
	}
	e.requests = append(e.requests, *request)
	if len(e.steps) == 0 {
		return Say("done")
	}
	step := e.steps[0]
	if len(e.steps) > 1 {
		e.steps = e.steps[1:]
	}
	return step
}

func checkHistory(messages []mock.Message) error {
	var waiting []string
	used := map[string]bool{"": true}
	for _, message := range messages {
		if message.Role == "tool" {
			i := slices.Index(waiting, message.CallID)
			if i < 0 {
				return fmt.Errorf("result %q has no call", message.CallID)
			}
			waiting = slices.Delete(waiting, i, i+1)
			continue
		}
		if len(waiting) > 0 {
			break
		}
		for _, call := range message.Calls {
			var object map[string]json.RawMessage
			if json.Unmarshal([]byte(call.Function.Arguments), &object) != nil || object == nil {
				return fmt.Errorf("arguments %q are not an object", call.Function.Arguments)
			}
			if used[call.ID] {
				return fmt.Errorf("call id %q is empty or repeated", call.ID)
			}
			used[call.ID], waiting = true, append(waiting, call.ID)
		}
	}
	if len(waiting) > 0 {
		return fmt.Errorf("calls %q have no result", waiting)
	}
	return nil
}
