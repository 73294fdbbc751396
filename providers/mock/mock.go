// Package mock is a scripted demo endpoint, for trying kicode with no key and no network.
package mock

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"kicode/providers"
)

const (
	maxRequest = 64 << 20
	models     = `{"object":"list","data":[{"id":"mock-model","name":"Scripted demo","context_length":128000,"supported_parameters":["tools"]}]}`
)

// Check returns an error unless tool, as MOCK_TOOL gives it, names a script. Empty is the default one.
func Check(tool string) error {
	tools := []string{"read", "write", "edit", "glob", "grep", "bash", "mcp", "none"}
	if tool != "" && !slices.Contains(tools, tool) {
		return fmt.Errorf("MOCK_TOOL is %q; use one of %s", tool, strings.Join(tools, ", "))
	}
	return nil
}

// Start serves the demo on a free loopback port.
func Start(tool string) (baseURL string, stop func(), err error) {
	if err := Check(tool); err != nil {
		return "", nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, fmt.Errorf("cannot start the demo endpoint: %w", err)
	}
	server := &http.Server{Handler: Handler(tool), ReadHeaderTimeout: time.Minute}
	go server.Serve(listener) //nolint:errcheck // it ends only when stopped
	return "http://" + listener.Addr().String() + "/v1", func() { server.Close() }, nil
}

// Handler serves /v1/models and /v1/chat/completions. Each turn uses the tool and then answers.
func Handler(tool string) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, models) // the client may have gone
	})
	mux.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest))
		var request Request
		if err == nil {
			err = json.Unmarshal(body, &request)
		}
		if err != nil {
			http.Error(w, `{"error":{"message":`+quote("cannot read the request: "+err.Error())+`}}`, http.StatusBadRequest)
			return
		}
		next := plan(tool, request)
		for word := range strings.SplitAfterSeq(next.text, " ") {
			Send(w, TextEvent(word))
		}
		if next.tool == "" {
			Send(w, Finish("stop"))
		} else {
			Send(w, CallEvent(0, next.tool, next.args), Finish("tool_calls"))
		}
		Send(w, fmt.Sprintf(`{"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":%d}}`,
			len(body)/providers.BytesPerToken, (len(next.text)+len(next.args))/providers.BytesPerToken), Done)
	})
	return mux
}
