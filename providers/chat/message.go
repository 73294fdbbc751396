package chat

import (
	"encoding/json"
	"strings"

	"kicode/providers"
	"kicode/providers/wire"
)

// Where reasoning arrives, and so where it goes back.
const (
	inContentField = "reasoning_content"
	inPlainField   = "reasoning"
	inTextField    = "reasoning_text"
	inParts        = "thinking_parts"
	inTags         = "think_tags"
)

// skipSignature is Google's documented stand-in for a call that another model made.
const skipSignature = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`

type message struct {
	Role             providers.Role  `json:"role"`
	CallID           string          `json:"tool_call_id,omitempty"`
	Content          any             `json:"content"` // a string, parts, or null beside calls
	ReasoningContent string          `json:"reasoning_content,omitempty"`
	Reasoning        string          `json:"reasoning,omitempty"`
	ReasoningText    string          `json:"reasoning_text,omitempty"`
	Details          json.RawMessage `json:"reasoning_details,omitempty"`
	Calls            []sentCall      `json:"tool_calls,omitempty"`
}

type part struct {
	Type     string          `json:"type"`
	Text     string          `json:"text,omitempty"`
	Thinking []part          `json:"thinking,omitempty"`
	Image    image           `json:"image_url,omitzero"`
	Audio    audio           `json:"input_audio,omitzero"`
	Mark     json.RawMessage `json:"cache_control,omitempty"`
}

type image struct {
	URL string `json:"url"`
}

type audio struct {
	Data   []byte `json:"data"`
	Format string `json:"format"`
}

type sentCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

func (f *format) encode(m *providers.Message, mark bool) wire.Encoded {
	if m.Role == providers.Assistant {
		return wire.Encoded{Message: wire.JSON(f.assistant(m))}
	}
	text, media := f.opts.Content(m, "audio/wav", "audio/wave", "audio/x-wav", "audio/mpeg", "audio/mp3")
	if m.Role == providers.User {
		return wire.Encoded{Message: wire.JSON(message{Role: m.Role, Content: f.content(text, media, mark)})}
	}
	out := wire.Encoded{Message: wire.JSON(message{Role: m.Role, CallID: f.id(m.CallID), Content: f.content(text, nil, mark)})}
	if len(media) > 0 {
		out.Media = wire.JSON(message{Role: providers.User, Content: f.content(wire.ToolMediaIntro, media, false)})
	}
	return out
}

// content is a plain string where it can be. With cache marks it is always
// parts, so that only the mark differs from one request to the next.
func (f *format) content(text string, media []providers.Media, mark bool) any {
	if len(media) == 0 && !f.opts.CacheMarks {
		return text
	}
	parts := []part{{Type: "text", Text: text}}
	if mark && f.opts.CacheMarks {
		parts[0].Mark = json.RawMessage(`{"type":"ephemeral"}`)
	}
	for _, item := range media {
		switch {
		case strings.HasPrefix(item.Type, "image/"):
			parts = append(parts, part{Type: "image_url", Image: image{wire.DataURL(item)}})
		case strings.Contains(item.Type, "wav"):
			parts = append(parts, part{Type: "input_audio", Audio: audio{item.Data, "wav"}})
		default:
			parts = append(parts, part{Type: "input_audio", Audio: audio{item.Data, "mp3"}})
		}
	}
	return parts
}

func (f *format) id(id string) string {
	if f.opts.Has(wire.ShortIDs) {
		return wire.ShortID(id)
	}
	return id
}

func (f *format) assistant(m *providers.Message) message {
	out := message{Role: m.Role}
	if strings.TrimSpace(m.Text) != "" {
		out.Content = m.Text
	}
	own := m.Route == f.route.ID() && !f.opts.Has(wire.NoReasoning)
	if own && m.Reasoning != nil {
		out.restore(m.Reasoning, m.Text)
	}
	if out.ReasoningContent == "" && f.opts.Has(wire.PadReasoning) && !f.opts.Has(wire.NoReasoning) {
		out.ReasoningContent = " " // DeepSeek wants the field, and Kimi refuses it empty
	}
	for _, call := range m.Calls {
		sent := sentCall{ID: f.id(call.ID), Type: "function"}
		sent.Function.Name, sent.Function.Arguments = wire.Name(call.Name), string(call.Args)
		if own {
			sent.Extra = call.Signature
		}
		if signed := own && m.Calls[0].Signature != nil; !signed && sent.Extra == nil && f.opts.Has(wire.SkipSignature) {
			sent.Extra = json.RawMessage(skipSignature)
		}
		out.Calls = append(out.Calls, sent)
	}
	return out
}

// restore puts reasoning back as it came.
func (m *message) restore(reasoning *providers.Reasoning, text string) {
	switch reasoning.Field {
	case inContentField:
		m.ReasoningContent = reasoning.Text
	case inPlainField:
		m.Reasoning = reasoning.Text
	case inTextField:
		m.ReasoningText = reasoning.Text
	case inTags:
		m.Content = thinkOpen + reasoning.Text + thinkClose + "\n\n" + text
	case inParts:
		parts := []part{{Type: "thinking", Thinking: []part{{Type: "text", Text: reasoning.Text}}}}
		if text != "" {
			parts = append(parts, part{Type: "text", Text: text})
		}
		m.Content = parts
	case "": // it came as details alone
	default: // the route spoke another format then
		return
	}
	m.Details = reasoning.Blocks
}
