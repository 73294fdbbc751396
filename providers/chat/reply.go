package chat

import (
	"cmp"
	"encoding/json"
	"encoding/json/jsontext"
	"strings"

	"kicode/providers"
	"kicode/providers/wire"
)

type chunk struct {
	Object  string          `json:"object"`
	Error   json.RawMessage `json:"error"`
	Choices []struct {
		Index   int             `json:"index"`
		Delta   *delta          `json:"delta"`
		Message *delta          `json:"message"`
		Finish  string          `json:"finish_reason"`
		Error   json.RawMessage `json:"error"`
		Usage   *usage          `json:"usage"` // Kimi
	} `json:"choices"`
	Usage *usage `json:"usage"`
	Groq  struct {
		Usage *usage `json:"usage"`
	} `json:"x_groq"`
}

type delta struct {
	Content          json.RawMessage              `json:"content"`
	Refusal          string                       `json:"refusal"`
	ReasoningContent string                       `json:"reasoning_content"`
	Reasoning        string                       `json:"reasoning"`
	ReasoningText    string                       `json:"reasoning_text"`
	Details          []map[string]json.RawMessage `json:"reasoning_details"`
	Calls            []callDelta                  `json:"tool_calls"`
	Function         *functionDelta               `json:"function_call"` // the form before tool_calls
}

type usage struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
	Total      int `json:"total_tokens"`
	CacheHit   int `json:"prompt_cache_hit_tokens"` // DeepSeek
	Cached     int `json:"cached_tokens"`           // Kimi, Together
	Details    struct {
		Cached     int `json:"cached_tokens"`
		CacheWrite int `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details"`
	Cost json.RawMessage `json:"cost"`
}

type decoder struct {
	draft   *wire.Draft
	calls   assembler
	tags    thinkTags
	details details
	begun   bool // a delta has arrived
}

func (f *format) NewDecoder(draft *wire.Draft) wire.Decoder {
	return &decoder{draft: draft, calls: assembler{draft: draft}, tags: thinkTags{draft: draft, format: f}}
}

func (d *decoder) Whole(data []byte) error {
	if _, err := d.Event(data); err != nil || d.begun {
		return err
	}
	return wire.ErrNoReply
}

func (d *decoder) Event(data []byte) (bool, error) {
	var c chunk
	if err := wire.Decode(data, &c); err != nil {
		return false, err
	}
	d.count(cmp.Or(c.Usage, c.Groq.Usage))
	failed := wire.Present(c.Error) || c.Object == "error"
	for _, choice := range c.Choices {
		if choice.Index != 0 && len(c.Choices) > 1 {
			continue
		}
		d.count(choice.Usage)
		switch {
		case choice.Delta != nil:
			d.add(choice.Delta, false)
		case choice.Message != nil && !d.begun: // after deltas, it only repeats them
			d.add(choice.Message, true)
		}
		switch strings.ToLower(choice.Finish) {
		case "", "null":
		case "error", "abort", "network_error", "insufficient_system_resource":
			failed = true
		case "length", "max_tokens", "model_length", "model_context_window_exceeded":
			d.draft.Finish = providers.CutOff
		case "content_filter", "safety", "sensitive", "refusal":
			d.draft.Finish = providers.Filtered
		default:
			d.draft.Finish = cmp.Or(d.draft.Finish, providers.Finished)
		}
		failed = failed || wire.Present(choice.Error)
	}
	if failed {
		return false, wire.Failure(data)
	}
	return false, nil
}

func (d *decoder) add(piece *delta, whole bool) {
	d.begun = true
	detailed := d.details.add(piece.Details)
	// Gateways send the same words under several names; one copy is kept.
	switch {
	case piece.ReasoningContent != "":
		d.think(inContentField, piece.ReasoningContent)
	case piece.Reasoning != "":
		d.think(inPlainField, piece.Reasoning)
	case piece.ReasoningText != "":
		d.think(inTextField, piece.ReasoningText)
	case d.draft.Field == "":
		d.draft.Think(detailed)
	}
	d.content(piece.Content, d.tags.add)
	d.tags.add(piece.Refusal)
	for _, call := range piece.Calls {
		d.calls.add(call, whole)
	}
	if piece.Function != nil && len(piece.Calls) == 0 {
		d.calls.add(callDelta{Function: *piece.Function}, whole)
	}
}

func (d *decoder) think(field, text string) {
	d.draft.Field = cmp.Or(d.draft.Field, field)
	d.draft.Think(text)
}

// content reads a string, or Mistral's list of text and thinking parts.
func (d *decoder) content(raw json.RawMessage, say func(string)) {
	if len(raw) == 0 || raw[0] != '[' {
		say(stringOf(raw))
		return
	}
	var parts []struct {
		Text     string          `json:"text"`
		Thinking json.RawMessage `json:"thinking"`
	}
	_ = wire.Decode(raw, &parts) // the event around it has parsed
	for _, part := range parts {
		if part.Thinking != nil {
			d.content(part.Thinking, func(text string) { d.think(inParts, text) })
		}
		say(part.Text)
	}
}

// stringOf returns a JSON string's text, and nothing for any other value.
func stringOf(raw json.RawMessage) string {
	if len(raw) == 0 || raw[0] != '"' {
		return ""
	}
	text, _ := jsontext.AppendUnquote(nil, raw) // the event around it has parsed, and invalid UTF-8 is replaced
	return string(text)
}

// count keeps the last usage, since some endpoints send a running total in every chunk.
func (d *decoder) count(u *usage) {
	if u == nil || u.Prompt == 0 && u.Completion == 0 {
		return
	}
	d.draft.Usage = providers.Usage{
		Input:      u.Prompt,
		Output:     max(u.Completion, u.Total-u.Prompt), // Gemini and xAI count reasoning in the total only
		Cached:     cmp.Or(u.Details.Cached, u.CacheHit, u.Cached),
		CacheWrite: u.Details.CacheWrite,
		Cost:       wire.Cost(u.Cost),
	}
}

func (d *decoder) Flush() {
	d.tags.flush()
	d.calls.flush()
	if d.draft.ThoughtThrough() {
		d.draft.Blocks = d.details.blocks()
	}
}
