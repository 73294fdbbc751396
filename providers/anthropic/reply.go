package anthropic

import (
	"cmp"
	"encoding/json"

	"kicode/providers"
	"kicode/providers/wire"
)

type event struct {
	Type    string          `json:"type"`
	Index   int             `json:"index"`
	Message message         `json:"message"`
	Block   piece           `json:"content_block"`
	Delta   piece           `json:"delta"`
	Usage   usage           `json:"usage"`
	Error   json.RawMessage `json:"error"`
}

type message struct {
	Content []piece `json:"content"`
	Stop    string  `json:"stop_reason"`
	Usage   usage   `json:"usage"`
}

// piece is a content block or a delta.
type piece struct {
	Type      string          `json:"type"`
	Text      string          `json:"text"`
	Thinking  string          `json:"thinking"`
	Signature string          `json:"signature"`
	Data      string          `json:"data"`
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Input     json.RawMessage `json:"input"`
	JSON      string          `json:"partial_json"`
	Stop      string          `json:"stop_reason"`
}

type usage struct {
	Input      int             `json:"input_tokens"` // only what the cache had no part in
	Output     int             `json:"output_tokens"`
	CacheRead  int             `json:"cache_read_input_tokens"`
	CacheWrite int             `json:"cache_creation_input_tokens"`
	Cost       json.RawMessage `json:"cost"`
}

// arriving is a block whose deltas may still come.
type arriving struct {
	start     piece
	call      *wire.DraftCall
	thinking  []byte
	signature string
}

type decoder struct {
	draft  *wire.Draft
	blocks []*arriving
	open   map[int]*arriving
	usage  usage
}

func (f *format) NewDecoder(draft *wire.Draft) wire.Decoder {
	draft.Field = thinkingField
	return &decoder{draft: draft, open: map[int]*arriving{}}
}

func (d *decoder) Whole(data []byte) error {
	var m message
	if err := wire.Decode(data, &m); err != nil {
		return err
	}
	if m.Content == nil {
		return wire.ErrNoReply
	}
	for i, block := range m.Content {
		d.start(i, block)
	}
	d.report(m.Stop, m.Usage)
	return nil
}

func (d *decoder) Event(data []byte) (bool, error) {
	var e event
	if err := wire.Decode(data, &e); err != nil {
		return false, err
	}
	if e.Type == "error" || wire.Present(e.Error) {
		return false, wire.Failure(data)
	}
	switch e.Type {
	case "message_start":
		d.report("", e.Message.Usage)
	case "content_block_start":
		d.start(e.Index, e.Block)
	case "content_block_delta":
		d.extend(e.Index, e.Delta)
	case "message_delta":
		d.report(e.Delta.Stop, e.Usage)
	}
	return e.Type == "message_stop", nil
}

func (d *decoder) start(index int, block piece) {
	next := &arriving{start: block}
	if block.Type == "tool_use" {
		next.call = d.draft.NewCall()
	}
	d.blocks, d.open[index] = append(d.blocks, next), next
	d.extend(index, block)
}

func (d *decoder) extend(index int, delta piece) {
	d.draft.Say(delta.Text)
	d.draft.Think(delta.Thinking)
	block := d.open[index]
	if block == nil {
		return
	}
	block.thinking = append(block.thinking, delta.Thinking...)
	block.signature += delta.Signature
	if block.call != nil {
		d.draft.Extend(block.call, delta.ID, delta.Name, delta.JSON)
	}
}

// report takes counts that are running totals, of which a later event may leave some out.
func (d *decoder) report(stop string, u usage) {
	d.usage.Input = cmp.Or(u.Input, d.usage.Input)
	d.usage.CacheRead = cmp.Or(u.CacheRead, d.usage.CacheRead)
	d.usage.CacheWrite = cmp.Or(u.CacheWrite, d.usage.CacheWrite)
	d.draft.Usage = providers.Usage{
		Input:      d.usage.Input + d.usage.CacheRead + d.usage.CacheWrite,
		Output:     cmp.Or(u.Output, d.draft.Usage.Output),
		Cached:     d.usage.CacheRead,
		CacheWrite: d.usage.CacheWrite,
		Cost:       cmp.Or(wire.Cost(u.Cost), d.draft.Usage.Cost),
	}
	switch stop {
	case "":
	case "max_tokens", "model_context_window_exceeded", "pause_turn":
		d.draft.Finish = providers.CutOff
	case "refusal":
		d.draft.Finish = providers.Filtered
	default:
		d.draft.Finish = providers.Finished
	}
}

func (d *decoder) Flush() {
	if !d.draft.ThoughtThrough() {
		return
	}
	var thoughts []map[string]string
	for _, block := range d.blocks {
		switch block.start.Type {
		case "thinking":
			if d.draft.Finish == providers.CutOff && block.signature == "" { // it began after a call, and was cut
				continue
			}
			thoughts = append(thoughts, map[string]string{"type": "thinking", "thinking": string(block.thinking), "signature": block.signature})
		case "redacted_thinking":
			thoughts = append(thoughts, map[string]string{"type": "redacted_thinking", "data": block.start.Data})
		case "tool_use":
			if len(block.call.Args) == 0 {
				block.call.Args = block.start.Input
			}
		}
	}
	if thoughts != nil {
		d.draft.Blocks = wire.JSON(thoughts)
	}
}
