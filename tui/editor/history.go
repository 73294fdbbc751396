package editor

import "strings"

// In a line of the history, a folded paste lies between these. Neither can be typed or pasted.
const pasteStart, pasteEnd = "\x02", "\x03"

// Line spells a draft for the history: as Expanded does, but so that FromLine can tell what was pasted.
func (d Draft) Line() string {
	return d.Spelt(func(p Placeholder) string {
		if p.Payload != nil {
			return p.Text
		}
		return pasteStart + strings.ReplaceAll(p.Text, pasteEnd, "") + pasteEnd
	})
}

// FromLine returns the draft that a line of the history stands for, with its pastes folded again.
func FromLine(line string) Draft {
	var e Editor
	for line != "" {
		var typed, pasted string
		typed, line, _ = strings.Cut(line, pasteStart)
		e.write(typed)
		if pasted, line, _ = strings.Cut(line, pasteEnd); pasted != "" {
			e.place(Folded(pasted))
		}
	}
	return e.Draft()
}

// Recall is a walk back through earlier prompts. The zero value is at the draft being written.
type Recall struct {
	back  int // how many prompts back the editor is
	draft Draft
}

// Move shows an older prompt (by -1) or a newer one (by 1) in an editor, and
// at last the draft that the walk began from. The prompts are Lines, oldest first.
func (r *Recall) Move(e *Editor, prompts []string, by int) {
	back := r.back - by
	if back < 0 || back > len(prompts) {
		return
	}
	if r.back == 0 {
		r.draft = e.Draft()
	}
	if r.back = back; back == 0 {
		e.Restore(r.draft)
	} else {
		e.Restore(FromLine(prompts[len(prompts)-back]))
	}
}
