package script

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"kicode/providers/mock"
)

// Step answers one request.
type Step func(http.ResponseWriter, Request)

// Func chooses a step by the request. It runs on the server's goroutine.
func Func(choose func(Request) Step) Step {
	return func(w http.ResponseWriter, r Request) { choose(r)(w, r) }
}

// Say answers with text, one delta a piece.
func Say(pieces ...string) Step { return Events(append(words(pieces), mock.Finish("stop"))...) }

// CutOff answers with text that ends at the output cap.
func CutOff(pieces ...string) Step { return Events(append(words(pieces), mock.Finish("length"))...) }

// Call answers with calls, given as a name and its JSON arguments, then the next name, and so on.
func Call(namesAndArgs ...string) Step {
	return func(w http.ResponseWriter, r Request) {
		var events []string
		for i := 0; i < len(namesAndArgs); i += 2 {
			events = append(events, mock.CallEvent(i/2, namesAndArgs[i], namesAndArgs[i+1]))
		}
		Events(append(events, mock.Finish("tool_calls"))...)(w, r)
	}
}

// WithUsage makes a streaming step report token counts.
func WithUsage(input, output int, step Step) Step {
	return func(w http.ResponseWriter, r Request) {
		mock.Send(w, fmt.Sprintf(`{"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":%d}}`, input, output))
		step(w, r)
	}
}

// Events streams each JSON event as it is, then the end marker.
func Events(events ...string) Step {
	return func(w http.ResponseWriter, _ Request) {
		mock.Send(w, events...)
		mock.Send(w, mock.Done)
	}
}

// Drop streams the pieces, if any, and cuts the connection.
func Drop(pieces ...string) Step {
	return func(w http.ResponseWriter, _ Request) {
		mock.Send(w, words(pieces)...)
		panic(http.ErrAbortHandler)
	}
}

// Hang streams the pieces, if any, and stays silent until the client gives up.
func Hang(pieces ...string) Step {
	return func(w http.ResponseWriter, r Request) {
		mock.Send(w, words(pieces)...)
		<-r.HTTP.Context().Done()
	}
}

// Error refuses with a message. Headers are given as a name and its value, and so on.
func Error(status int, message string, headers ...string) Step {
	quoted, _ := json.Marshal(message) // a string always encodes
	return Respond(status, `{"error":{"message":`+string(quoted)+`}}`, headers...)
}

// Respond answers with exactly this body. Headers are given as for Error.
func Respond(status int, body string, headers ...string) Step {
	return func(w http.ResponseWriter, _ Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body) // the client may have gone
	}
}

func words(pieces []string) (events []string) {
	for _, piece := range pieces {
		events = append(events, mock.TextEvent(piece))
	}
	return events
}
