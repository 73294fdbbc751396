package chat

import (
	"cmp"
	"strings"

	"kicode/providers"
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
	// format knows whether the route's template writes the opening tag into the prompt.
	format   *format
	presumed bool // this reply is taken to have begun inside the tag
}

func (f *format) learnUnopened(unopened bool) {
	if f.unopened.Store(unopened); f.opts.LearnUnopened != nil {
		f.opts.LearnUnopened(unopened)
	}
}

// opensInPrompt recognises the models whose usual templates open the tag.
func opensInPrompt(model string) bool {
	model = strings.ToLower(model)
	return strings.Contains(model, "deepseek-r1") || strings.Contains(model, "qwq") ||
		strings.Contains(model, "qwen") && strings.Contains(model, "thinking")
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
		} else if t.presumed = t.draft.Field == "" && t.format.unopened.Load(); t.presumed {
			t.draft.Field = inTags
			t.enter(thinking, text)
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
	if t.draft.Finish == providers.Finished {
		t.learn()
	}
}

// learn corrects a finished reply that was taken the wrong way, and with it the route's next.
func (t *thinkTags) learn() {
	answer, reasoning := t.draft.Words()
	if t.presumed && t.state == thinking {
		t.format.learnUnopened(false)
		t.draft.Reword("", "")
		t.draft.Say(reasoning)
		return
	}
	// On a line of its own, outside code and with nothing to close, the tag is not one that is being talked about.
	before, after, found := strings.Cut(answer, "\n"+thinkClose+"\n")
	if found && t.draft.Field == "" && !strings.Contains(before, thinkOpen) && strings.Count(before, "```")%2 == 0 {
		t.format.learnUnopened(true)
		t.draft.Field = inTags
		t.draft.Reword(strings.TrimLeft(after, space), before+"\n")
	}
}
