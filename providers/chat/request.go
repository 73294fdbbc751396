// Package chat speaks the /chat/completions format, as its many servers really implement it.
package chat

import (
	"encoding/json"
	"sync/atomic"

	"kicode/providers"
	"kicode/providers/wire"
)

type format struct {
	route providers.Route
	opts  wire.Options
	cache wire.Cache[wire.Encoded]
	// unopened is Options.Unopened as the latest reply left it.
	unopened atomic.Bool
}

// New returns the route as a Model.
func New(route providers.Route, opts wire.Options) providers.Model {
	opts.CacheMarks = opts.CacheMarks && !opts.Has(wire.NoCacheHints)
	f := &format{route: route, opts: opts}
	f.unopened.Store(opts.Unopened || opensInPrompt(route.Model))
	return wire.NewModel(route, opts, "chat/completions", f)
}

type head struct {
	Model            string          `json:"model"`
	Stream           bool            `json:"stream"`
	StreamOptions    json.RawMessage `json:"stream_options,omitempty"`
	Effort           string          `json:"reasoning_effort,omitempty"`
	MaxTokens        int             `json:"max_tokens,omitempty"`
	CompletionTokens int             `json:"max_completion_tokens,omitempty"`
	ToolChoice       string          `json:"tool_choice,omitempty"`
	Tools            []tool          `json:"tools,omitempty"`
}

type tool struct {
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type function struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters"`
}

func (f *format) head(req providers.Request) head {
	h := head{Model: f.route.Model, Stream: true, Effort: f.opts.Effort(req.Effort)}
	if !f.opts.Has(wire.NoStreamOptions) {
		h.StreamOptions = json.RawMessage(`{"include_usage":true}`)
	}
	if f.opts.Has(wire.CompletionTokens) {
		h.CompletionTokens = f.opts.Output(0)
	} else {
		h.MaxTokens = f.opts.Output(0)
	}
	for _, spec := range req.Tools {
		h.Tools = append(h.Tools, tool{"function", function{spec.Name, spec.Description, wire.Schema(spec)}})
	}
	if req.NoCalls && len(h.Tools) > 0 && !f.opts.Has(wire.NoToolChoice) {
		h.ToolChoice = "none"
	}
	return h
}

func (f *format) Encode(req providers.Request) wire.Body {
	history := wire.History(req.Messages)
	messages := f.cache.Encode(history, func(m *providers.Message) wire.Encoded { return f.encode(m, false) })
	if last := len(history) - 1; f.opts.CacheMarks {
		messages[last] = f.encode(history[last], true)
	}
	out := turns{body: wire.NewBody(f.head(req), "messages", len(messages)), alternate: f.opts.Has(wire.Alternate)}
	if req.System != "" {
		role := providers.Role("system")
		if f.opts.Has(wire.NoSystem) {
			role, out.alternate = providers.User, true
		}
		out.add(role, wire.JSON(message{Role: role, Content: f.content(req.System, nil, true)}))
	}
	for role, message := range wire.InOrder(history, messages) {
		out.add(role, message)
	}
	out.body.Close()
	return out.body
}

// turns writes messages, with a filler between two that a strict template would not allow together.
type turns struct {
	body      wire.Body
	alternate bool
	last      providers.Role
}

func (t *turns) add(role providers.Role, message []byte) {
	switch {
	case !t.alternate:
	case role == providers.User && (t.last == providers.User || t.last == providers.Tool):
		t.body.Add([]byte(`{"role":"assistant","content":"Noted."}`))
	case role == providers.Assistant && t.last == providers.Assistant:
		t.body.Add([]byte(`{"role":"user","content":"Continue."}`))
	}
	t.body.Add(message)
	t.last = role
}
