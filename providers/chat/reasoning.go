package chat

import (
	"cmp"
	"encoding/json"
	"strings"

	"kicode/providers/wire"
)

const (
	thinkOpen  = "<think>"
	thinkClose = "</think>"
	space      = " \t\r\n"
)

// thinkTags turns a <think> block that opens the content into reasoning. Anywhere else the tag is only text.
type thinkTags struct {
	draft *wire.Draft
	state tagState
	held  string // may be the start of a tag
}

type tagState int

const (
	undecided tagState = iota
	thinking
	afterThinking
	answering
)

func (t *thinkTags) add(text string) {
	text, t.held = t.held+text, ""
	switch t.state {
	case undecided:
		start := strings.TrimLeft(text, space)
		if thought, ok := strings.CutPrefix(start, thinkOpen); ok {
			t.draft.Field = cmp.Or(t.draft.Field, inTags)
			t.enter(thinking, thought)
		} else if strings.HasPrefix(thinkOpen, start) && len(text) < 256 {
			t.held = text
		} else {
			t.enter(answering, text)
		}
	case thinking:
		thought, answer, closed := strings.Cut(text, thinkClose)
		if i := strings.LastIndexByte(thought, '<'); !closed && i >= 0 && strings.HasPrefix(thinkClose, thought[i:]) {
			thought, t.held = thought[:i], thought[i:]
		}
		t.draft.Think(thought)
		if closed {
			t.enter(afterThinking, answer)
		}
	case afterThinking:
		if text = strings.TrimLeft(text, space); text != "" {
			t.enter(answering, text)
		}
	case answering:
		t.draft.Say(text)
	}
}

func (t *thinkTags) enter(state tagState, text string) {
	t.state = state
	t.add(text)
}

func (t *thinkTags) flush() {
	if t.state == thinking {
		t.draft.Think(t.held)
	} else if strings.Trim(t.held, space) != "" {
		t.draft.Say(t.held)
	}
}

// details joins OpenRouter's reasoning_details, whose blocks come in fragments with the signature last.
type details struct {
	order []*detail
	open  map[[2]string]*detail // by type and index
}

type detail struct {
	fields map[string]json.RawMessage
	words  map[string][]byte // the fields that grow
}

// add returns the readable words among the fragments.
func (d *details) add(fragments []map[string]json.RawMessage) (words string) {
	for _, fragment := range fragments {
		key := [2]string{string(fragment["type"]), string(fragment["index"])}
		block := d.open[key]
		// Encrypted blocks come whole, and several may share an index.
		if block == nil || wire.Present(block.fields["data"]) && wire.Present(fragment["data"]) {
			if d.open == nil {
				d.open = map[[2]string]*detail{}
			}
			block = &detail{map[string]json.RawMessage{}, map[string][]byte{}}
			d.order, d.open[key] = append(d.order, block), block
		}
		for name, value := range fragment {
			if name == "text" || name == "summary" {
				text := stringOf(value)
				block.words[name] = append(block.words[name], text...)
				words += text
			} else if !wire.Present(block.fields[name]) {
				block.fields[name] = value
			}
		}
	}
	return words
}

func (d *details) blocks() json.RawMessage {
	if len(d.order) == 0 {
		return nil
	}
	var blocks []map[string]json.RawMessage
	for _, block := range d.order {
		for name, words := range block.words {
			block.fields[name] = wire.JSON(string(words))
		}
		blocks = append(blocks, block.fields)
	}
	return wire.JSON(blocks)
}
