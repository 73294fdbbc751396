package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"kicode/providers"
	"kicode/providers/repair"
)

// Draft is a reply as it arrives. A Decoder fills it.
type Draft struct {
	// Finish is empty until the endpoint has said how the reply ended.
	Finish providers.Finish
	Usage  providers.Usage
	// Field and Blocks become those of the reply's Reasoning.
	Field  string
	Blocks json.RawMessage
	Calls  []*DraftCall

	emit           func(providers.Delta)
	text, thoughts strings.Builder
	size           int
}

// DraftCall is a call as it arrives.
type DraftCall struct {
	ID        string
	Name      string
	Args      []byte
	Signature json.RawMessage
}

// Say adds words to the answer.
func (d *Draft) Say(text string) { d.add(&d.text, providers.DeltaText, text) }

// Think adds words to the reasoning.
func (d *Draft) Think(text string) { d.add(&d.thoughts, providers.DeltaReasoning, text) }

func (d *Draft) add(to *strings.Builder, kind providers.DeltaKind, text string) {
	if text != "" {
		to.WriteString(text)
		d.size += len(text)
		d.emit(providers.Delta{Kind: kind, Text: text})
	}
}

// NewCall starts a call.
func (d *Draft) NewCall() *DraftCall {
	const overhead = 1 << 10 // so that a flood of empty calls meets the size limit too
	call := &DraftCall{}
	d.Calls = append(d.Calls, call)
	d.size += overhead
	return call
}

// Extend adds a piece of the arguments to a call. The first id and name that are not empty stay.
func (d *Draft) Extend(call *DraftCall, id, name, args string) {
	call.ID = cmp.Or(call.ID, id)
	call.Args = append(call.Args, args...)
	d.size += len(args)
	if call.Name == "" && name != "" {
		call.Name = name
		d.emit(providers.Delta{Kind: providers.DeltaCall, Text: name})
	}
}

func (d *Draft) reply() providers.Reply {
	message := providers.Message{Role: providers.Assistant, Text: d.text.String()}
	if d.thoughts.Len() > 0 || d.Blocks != nil {
		message.Reasoning = &providers.Reasoning{Text: d.thoughts.String(), Field: d.Field, Blocks: d.Blocks}
	}
	if d.Finish == providers.Finished {
		for _, call := range d.Calls {
			if call.Name == "" && len(bytes.TrimSpace(call.Args)) == 0 {
				continue
			}
			made := repair.NewCall(call.Name, string(call.Args))
			made.ID, made.Signature = call.ID, call.Signature
			message.Calls = append(message.Calls, made)
		}
		repair.UniqueIDs(message.Calls, nil)
	}
	return providers.Reply{Message: message, Finish: d.Finish, Usage: d.Usage}
}
