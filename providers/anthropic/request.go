// Package anthropic speaks Anthropic's Messages format.
package anthropic

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"

	"kicode/providers"
	"kicode/providers/wire"
)

const (
	// defaultOutput is sent because the format requires a cap. A model with a lower one says so.
	defaultOutput = 32000
	minBudget     = 1024
	// thinkingField marks a Reasoning whose Blocks are this format's.
	thinkingField = "thinking_blocks"
	bindingBeta   = "thinking-binding-controls-2026-08-01"
	ephemeral     = `{"type":"ephemeral"}`
)

type format struct {
	route providers.Route
	opts  wire.Options
	cache wire.Cache[[]byte]
}

// New returns the route as a Model.
func New(route providers.Route, opts wire.Options) providers.Model {
	route.API = providers.Anthropic // decides how the key is sent
	if service := opts.Header; opts.Has(wire.DropStale) {
		opts.Header = func(req providers.Request) http.Header {
			header := http.Header{"Anthropic-Beta": {bindingBeta}}
			if service != nil {
				maps.Copy(header, service(req))
			}
			return header
		}
	}
	return wire.NewModel(route, opts, "messages", &format{route: route, opts: opts})
}

type head struct {
	Model     string   `json:"model"`
	Stream    bool     `json:"stream"`
	MaxTokens int      `json:"max_tokens"`
	Thinking  thinking `json:"thinking,omitzero"`
	Output    struct {
		Effort string `json:"effort"`
	} `json:"output_config,omitzero"`
	ToolChoice json.RawMessage `json:"tool_choice,omitempty"`
	Tools      []tool          `json:"tools,omitempty"`
	System     []block         `json:"system,omitempty"`
}

type thinking struct {
	Type    string          `json:"type"`
	Display string          `json:"display,omitempty"`
	Budget  int             `json:"budget_tokens,omitempty"`
	Binding json.RawMessage `json:"block_binding,omitempty"`
}

type tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"input_schema"`
}

type block struct {
	Type    string          `json:"type"`
	Text    string          `json:"text,omitempty"`
	Source  source          `json:"source,omitzero"`
	ID      string          `json:"id,omitempty"`
	Name    string          `json:"name,omitempty"`
	Input   json.RawMessage `json:"input,omitempty"`
	CallID  string          `json:"tool_use_id,omitempty"`
	Content []block         `json:"content,omitempty"`
	Failed  bool            `json:"is_error,omitempty"`
	Mark    json.RawMessage `json:"cache_control,omitempty"`
}

type source struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

func (f *format) Encode(req providers.Request) wire.Body {
	history := wire.History(req.Messages)
	contents := f.cache.Encode(history, func(m *providers.Message) []byte { return f.encode(m, nil) })
	// The newest message writes the cache. The one that ended the last request is
	// marked too, since a mark finds an earlier entry only within 20 blocks.
	for _, i := range []int{len(history) - 1, lastReply(history) - 1} {
		if i >= 0 && history[i].Role != providers.Assistant {
			contents[i] = f.encode(history[i], f.mark())
		}
	}
	body := wire.NewBody(f.head(req, history), "messages", 2*len(history))
	// Turns alternate, so neighbours on one side share a turn.
	for i, content := range contents {
		assistant := history[i].Role == providers.Assistant
		if i == 0 || assistant != (history[i-1].Role == providers.Assistant) {
			if i > 0 {
				body.Close()
			}
			if assistant {
				body.Add(assistantTurn)
			} else {
				body.Add(userTurn)
			}
		}
		body.Add(content)
	}
	body.Close()
	body.Close()
	return body
}

var (
	userTurn      = []byte(`{"role":"user","content":[`)
	assistantTurn = []byte(`{"role":"assistant","content":[`)
)

func lastReply(history []*providers.Message) int {
	for i, message := range slices.Backward(history) {
		if message.Role == providers.Assistant {
			return i
		}
	}
	return -1
}

func (f *format) mark() json.RawMessage {
	if f.opts.Has(wire.NoCacheHints) {
		return nil
	}
	return json.RawMessage(ephemeral)
}

func (f *format) head(req providers.Request, history []*providers.Message) head {
	h := head{Model: f.route.Model, Stream: true, MaxTokens: f.opts.Output(defaultOutput)}
	if req.System != "" {
		h.System = []block{{Type: "text", Text: req.System, Mark: f.mark()}}
	}
	for _, spec := range req.Tools {
		h.Tools = append(h.Tools, tool{spec.Name, spec.Description, wire.Schema(spec)})
	}
	if req.NoCalls && len(h.Tools) > 0 && !f.opts.Has(wire.NoToolChoice) {
		h.ToolChoice = json.RawMessage(`{"type":"none"}`)
	}
	switch effort := f.opts.Effort(req.Effort); {
	case effort == "" || effort == "none":
	case !f.opts.Has(wire.ThinkingBudget):
		// Without display, newer models stream no words of their thinking.
		h.Thinking = thinking{Type: "adaptive", Display: "summarized"}
		h.Output.Effort = strings.Replace(effort, "minimal", "low", 1)
	case f.mayStartThinking(history):
		if budget := min(budgetFor(effort), h.MaxTokens*3/4); budget >= minBudget {
			h.Thinking = thinking{Type: "enabled", Budget: budget}
		}
	}
	// Compaction changes what came before a thinking block. The endpoint is asked to pass over those.
	if f.opts.Has(wire.DropStale) && !f.opts.Has(wire.NoReasoning) {
		h.Thinking.Type = cmp.Or(h.Thinking.Type, "adaptive")
		h.Thinking.Binding = json.RawMessage(`{"prefix_mismatch_behavior":"drop_block"}`)
	}
	return h
}

func budgetFor(effort string) int {
	switch effort {
	case "minimal":
		return minBudget
	case "low":
		return 4000
	case "medium":
		return 10000
	case "high":
		return 16000
	}
	return defaultOutput
}

// mayStartThinking is false inside a run of calls that began without a thinking
// block, as when another route began it. Models with a budget refuse that.
func (f *format) mayStartThinking(history []*providers.Message) bool {
	may := true
	for _, message := range slices.Backward(history) {
		if message.Role == providers.Assistant {
			if len(message.Calls) == 0 {
				break
			}
			may = f.thoughts(message) != nil
		}
	}
	return may
}

// thoughts returns a message's thinking blocks, if they are this route's to see.
func (f *format) thoughts(m *providers.Message) (blocks []json.RawMessage) {
	if m.Route == f.route.ID() && m.Reasoning != nil && m.Reasoning.Field == thinkingField && !f.opts.Has(wire.NoReasoning) {
		_ = json.Unmarshal(m.Reasoning.Blocks, &blocks) // a reply that was cut short has none
	}
	return blocks
}

// encode returns a message's content blocks, with the mark on the last.
func (f *format) encode(m *providers.Message, mark json.RawMessage) []byte {
	if m.Role == providers.Assistant {
		blocks := f.thoughts(m)
		if strings.TrimSpace(m.Text) != "" {
			blocks = append(blocks, wire.JSON(block{Type: "text", Text: m.Text}))
		}
		for _, call := range m.Calls {
			blocks = append(blocks, wire.JSON(block{Type: "tool_use", ID: wire.SafeID(call.ID), Name: wire.Name(call.Name), Input: call.Args}))
		}
		return wire.JSON(blocks...)
	}
	text, media := f.opts.Content(m)
	blocks := []block{{Type: "text", Text: text}}
	for _, image := range media {
		blocks = append(blocks, block{Type: "image", Source: source{"base64", image.Type, image.Data}})
	}
	if m.Role == providers.Tool {
		blocks = []block{{Type: "tool_result", CallID: wire.SafeID(m.CallID), Content: blocks, Failed: m.Failed}}
	}
	blocks[len(blocks)-1].Mark = mark
	return wire.JSON(blocks...)
}
