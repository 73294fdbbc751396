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

// wholeCalls are those that may run. At the output cap the last is never one,
// however it looks, since some servers close the JSON of a call that was cut.
func (d *Draft) wholeCalls() []*DraftCall {
	switch d.Finish {
	case providers.Finished:
		return d.Calls
	case providers.CutOff:
		for i, call := range d.Calls {
			if i == len(d.Calls)-1 || !call.Complete() {
				return d.Calls[:i]
			}
		}
	}
	return nil
}

// Complete reports whether the arguments so far are a whole object.
func (c *DraftCall) Complete() bool {
	return bytes.HasSuffix(bytes.TrimSpace(c.Args), []byte("}")) && repair.NewCall("any", string(c.Args)).Problem == ""
}

// ThoughtThrough reports whether the reasoning came to its end, and so has its signatures.
func (d *Draft) ThoughtThrough() bool {
	return d.Finish == providers.Finished || len(d.wholeCalls()) > 0
}

// Words returns the answer and the reasoning so far.
func (d *Draft) Words() (answer, reasoning string) { return d.text.String(), d.thoughts.String() }

// Reword replaces both, for a reply whose end shows that they were told apart wrongly.
func (d *Draft) Reword(answer, reasoning string) {
	d.text.Reset()
	d.text.WriteString(answer)
	d.thoughts.Reset()
	d.thoughts.WriteString(reasoning)
}

func (d *Draft) reply() providers.Reply {
	message := providers.Message{Role: providers.Assistant, Text: d.text.String()}
	if d.thoughts.Len() > 0 || d.Blocks != nil {
		message.Reasoning = &providers.Reasoning{Text: d.thoughts.String(), Field: d.Field, Blocks: d.Blocks}
	}
	for _, call := range d.wholeCalls() {
		if call.Name == "" && len(bytes.TrimSpace(call.Args)) == 0 {
			continue
		}
		made := repair.NewCall(call.Name, string(call.Args))
		made.ID, made.Signature = call.ID, call.Signature
		message.Calls = append(message.Calls, made)
	}
	repair.UniqueIDs(message.Calls, nil)
	return providers.Reply{Message: message, Finish: d.Finish, Usage: d.Usage}
}
