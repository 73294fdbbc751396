// Package responses speaks OpenAI's Responses format, with nothing stored on the server.
package responses

import (
	"encoding/json"
	"strings"

	"kicode/providers"
	"kicode/providers/wire"
)

// itemsField marks a Reasoning whose Blocks are a record.
const itemsField = "response_items"

// record is what a reply must bring back to the route that wrote it.
type record struct {
	Items []json.RawMessage `json:"items,omitempty"`
	// Phase tells a remark between calls from a final answer. Models stop early without it.
	Phase string `json:"phase,omitempty"`
}

type format struct {
	route providers.Route
	opts  wire.Options
	cache wire.Cache[wire.Encoded]
}

// New returns the route as a Model.
func New(route providers.Route, opts wire.Options) providers.Model {
	return wire.NewModel(route, opts, "responses", &format{route: route, opts: opts})
}

type head struct {
	Model     string   `json:"model"`
	Stream    bool     `json:"stream"`
	Store     bool     `json:"store"`
	Include   []string `json:"include,omitempty"`
	CacheKey  string   `json:"prompt_cache_key,omitempty"`
	MaxTokens int      `json:"max_output_tokens,omitempty"`
	Reasoning struct {
		Effort  string `json:"effort"`
		Summary string `json:"summary,omitempty"`
	} `json:"reasoning,omitzero"`
	ToolChoice   string `json:"tool_choice,omitempty"`
	Tools        []tool `json:"tools,omitempty"`
	Instructions string `json:"instructions,omitempty"`
}

type tool struct {
	Type        string          `json:"type"`
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters"`
	// Strict is on unless sent, and would make every optional argument required.
	Strict bool `json:"strict"`
}

type input struct {
	Type      string         `json:"type"`
	Role      providers.Role `json:"role,omitempty"`
	Phase     string         `json:"phase,omitempty"`
	Content   []part         `json:"content,omitempty"`
	CallID    string         `json:"call_id,omitempty"`
	Name      string         `json:"name,omitempty"`
	Arguments string         `json:"arguments,omitempty"`
	Output    string         `json:"output,omitempty"`
}

type part struct {
	Type    string `json:"type"`
	Text    string `json:"text,omitempty"`
	Refusal string `json:"refusal,omitempty"`
	Image   string `json:"image_url,omitempty"`
	Detail  string `json:"detail,omitempty"`
}

func (f *format) head(req providers.Request) head {
	h := head{Model: f.route.Model, Stream: true, MaxTokens: f.opts.Output(0), Instructions: req.System}
	if !f.opts.Has(wire.NoReasoning) {
		h.Include = []string{"reasoning.encrypted_content"}
	}
	if req.Conversation != "" && !f.opts.Has(wire.NoCacheHints) {
		h.CacheKey = wire.SafeID(req.Conversation)
	}
	h.Reasoning.Effort = f.opts.Effort(req.Effort)
	if effort := h.Reasoning.Effort; effort != "" && effort != "none" && !f.opts.Has(wire.NoSummary) {
		h.Reasoning.Summary = "auto"
	}
	for _, spec := range req.Tools {
		h.Tools = append(h.Tools, tool{Type: "function", Name: spec.Name, Description: spec.Description, Parameters: wire.Schema(spec)})
	}
	if req.NoCalls && len(h.Tools) > 0 && !f.opts.Has(wire.NoToolChoice) {
		h.ToolChoice = "none"
	}
	return h
}

func (f *format) Encode(req providers.Request) wire.Body {
	history := wire.History(req.Messages)
	body := wire.NewBody(f.head(req), "input", len(history))
	for _, items := range wire.InOrder(history, f.cache.Encode(history, f.encode)) {
		body.Add(items)
	}
	body.Close()
	return body
}

func (f *format) encode(m *providers.Message) wire.Encoded {
	if m.Role == providers.Assistant {
		return wire.Encoded{Message: f.assistant(m)}
	}
	text, media := f.opts.Content(m)
	if m.Role == providers.User {
		return wire.Encoded{Message: user(text, media)}
	}
	out := wire.Encoded{Message: wire.JSON(input{Type: "function_call_output", CallID: wire.SafeID(m.CallID), Output: text})}
	if len(media) > 0 { // OpenAI takes images inside a result, but other servers do not
		out.Media = user(wire.ToolMediaIntro, media)
	}
	return out
}

func user(text string, images []providers.Media) []byte {
	parts := []part{{Type: "input_text", Text: text}}
	for _, image := range images {
		parts = append(parts, part{Type: "input_image", Image: wire.DataURL(image), Detail: "auto"})
	}
	return wire.JSON(input{Type: "message", Role: providers.User, Content: parts})
}

func (f *format) assistant(m *providers.Message) []byte {
	var kept record
	if m.Route == f.route.ID() && m.Reasoning != nil && m.Reasoning.Field == itemsField && !f.opts.Has(wire.NoReasoning) {
		_ = json.Unmarshal(m.Reasoning.Blocks, &kept) // a reply that was cut short has none
	}
	items := kept.Items
	if strings.TrimSpace(m.Text) != "" {
		items = append(items, wire.JSON(input{Type: "message", Role: m.Role, Phase: kept.Phase, Content: []part{{Type: "output_text", Text: m.Text}}}))
	}
	for _, call := range m.Calls {
		items = append(items, wire.JSON(input{Type: "function_call", CallID: wire.SafeID(call.ID), Name: wire.Name(call.Name), Arguments: string(call.Args)}))
	}
	return wire.JSON(items...)
}
