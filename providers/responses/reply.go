package responses

import (
	"cmp"
	"encoding/json"

	"kicode/providers"
	"kicode/providers/wire"
)

type event struct {
	Type     string          `json:"type"`
	Index    int             `json:"output_index"`
	Delta    string          `json:"delta"`
	Item     item            `json:"item"`
	Response response        `json:"response"`
	Error    json.RawMessage `json:"error"`
}

type response struct {
	Status     string          `json:"status"`
	Error      json.RawMessage `json:"error"`
	Output     []item          `json:"output"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Usage struct {
		Input   int `json:"input_tokens"`
		Output  int `json:"output_tokens"`
		Details struct {
			Cached     int `json:"cached_tokens"`
			CacheWrite int `json:"cache_write_tokens"`
		} `json:"input_tokens_details"`
		Cost json.RawMessage `json:"cost"`
	} `json:"usage"`
}

type item struct {
	Type      string `json:"type"`
	Phase     string `json:"phase"`
	CallID    string `json:"call_id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
	Content   []part `json:"content"`
	Summary   []part `json:"summary"`
	Encrypted string `json:"encrypted_content"`
}

// thought is a reasoning item as it goes back. It has no id, which the server would try to look up.
type thought struct {
	Type      string `json:"type"`
	Summary   []part `json:"summary"`
	Content   []part `json:"content,omitempty"`
	Encrypted string `json:"encrypted_content,omitempty"`
}

// Some servers leave out the index, and some change an item's id between events.
type callKey struct {
	index  int
	callID string
}

type decoder struct {
	draft *wire.Draft
	calls map[callKey]*wire.DraftCall
	open  map[int]*wire.DraftCall
	kept  record
	// What has streamed is not taken again from the items that repeat it.
	said, thought, itemsDone bool
}

func (f *format) NewDecoder(draft *wire.Draft) wire.Decoder {
	draft.Field = itemsField
	return &decoder{draft: draft, calls: map[callKey]*wire.DraftCall{}, open: map[int]*wire.DraftCall{}}
}

func (d *decoder) Whole(data []byte) error {
	var r response
	if err := wire.Decode(data, &r); err != nil {
		return err
	}
	if r.Output == nil {
		return wire.ErrNoReply
	}
	return d.finish(r, data)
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
	case "response.output_text.delta", "response.refusal.delta":
		d.said = true
		d.draft.Say(e.Delta)
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
		d.thought = true
		d.draft.Think(e.Delta)
	case "response.reasoning_summary_part.added":
		if d.thought {
			d.draft.Think("\n\n")
		}
	case "response.output_item.added":
		if e.Item.Type == "function_call" {
			d.call(e.Index, e.Item)
		} else if e.Item.Type == "message" && d.said {
			d.draft.Say("\n\n")
		}
	case "response.function_call_arguments.delta":
		if call := d.open[e.Index]; call != nil {
			d.draft.Extend(call, "", "", e.Delta)
		}
	case "response.output_item.done":
		d.itemsDone = true
		d.take(e.Index, e.Item)
	case "response.completed", "response.incomplete", "response.failed", "response.done":
		e.Response.Status = cmp.Or(e.Response.Status, e.Type[len("response."):])
		return true, d.finish(e.Response, data)
	}
	return false, nil
}

// call starts a call, or replaces its streamed arguments with the whole.
func (d *decoder) call(index int, it item) {
	key := callKey{index, it.CallID}
	call := d.calls[key]
	if call == nil {
		call = d.draft.NewCall()
	}
	if it.Arguments != "" {
		call.Args = nil
	}
	d.draft.Extend(call, it.CallID, it.Name, it.Arguments)
	d.calls[key], d.open[index] = call, call
}

func (d *decoder) take(index int, it item) {
	switch it.Type {
	case "function_call":
		d.call(index, it)
	case "message":
		d.kept.Phase = it.Phase
		for _, p := range it.Content {
			if !d.said {
				d.draft.Say(p.Text + p.Refusal)
			}
		}
	case "reasoning":
		for _, p := range append(it.Content, it.Summary...) {
			if !d.thought {
				d.draft.Think(p.Text)
			}
		}
		// A summary alone gives the model nothing to go on.
		if it.Encrypted != "" || len(it.Content) > 0 {
			d.kept.Items = append(d.kept.Items, wire.JSON(thought{it.Type, append([]part{}, it.Summary...), it.Content, it.Encrypted}))
		}
	}
}

func (d *decoder) finish(r response, data []byte) error {
	u := r.Usage
	d.draft.Usage = providers.Usage{Input: u.Input, Output: u.Output, Cached: u.Details.Cached, CacheWrite: u.Details.CacheWrite, Cost: wire.Cost(u.Cost)}
	switch {
	case wire.Present(r.Error):
		return wire.Failure(r.Error)
	case r.Status == "failed" || r.Status == "cancelled":
		return wire.Failure(data)
	case r.Incomplete.Reason == "content_filter":
		d.draft.Finish = providers.Filtered
	case r.Status == "incomplete":
		d.draft.Finish = providers.CutOff
	}
	streamedCalls := len(d.calls) > 0
	for i, it := range r.Output {
		if !d.itemsDone && (it.Type != "function_call" || !streamedCalls) {
			d.take(i, it)
		}
	}
	return nil
}

func (d *decoder) Flush() {
	if d.draft.ThoughtThrough() && (d.kept.Items != nil || d.kept.Phase != "") {
		d.draft.Blocks = wire.JSON(d.kept)
	}
}
