// Package editor is a many-line text field that moves by grapheme cluster.
package editor

import "strings"

// Editor is a text with a caret. The zero value is empty, and a copy is
// independent of its original.
type Editor struct {
	content
	undo, redo *stack
	// typing is set while more characters would join the latest undo step.
	typing bool
	// goal is the column that a run of Up and Down aims for, plus one.
	goal   int
	killed Draft
}

// content is what an undo step restores. Its marks are never changed in place.
type content struct {
	text  string
	caret int
	marks []mark
}

// Text returns the text as it is shown, with placeholders as their labels.
func (e *Editor) Text() string { return e.text }

// Caret returns the caret's byte offset in Text.
func (e *Editor) Caret() int { return e.caret }

// Empty reports whether there is no text.
func (e *Editor) Empty() bool { return e.text == "" }

// SetText replaces everything, as one undo step. A very long text is folded.
func (e *Editor) SetText(text string) {
	e.Restore(Draft{})
	e.write(text)
}

// write puts text at the caret, folded if it is very long.
func (e *Editor) write(text string) {
	if len(text) > maxUnfolded {
		e.place(Folded(text))
	} else {
		e.splice(e.caret, e.caret, text)
	}
}

// Revert takes the text and the caret of an earlier copy, as one undo step.
func (e *Editor) Revert(earlier Editor) {
	e.remember()
	e.content = earlier.content
}

// Insert types text at the caret. Each word is an undo step.
func (e *Editor) Insert(text string) {
	if !e.typing {
		e.remember()
	}
	e.splice(e.caret, e.caret, text)
	e.typing = !strings.ContainsAny(text, " \n")
}

// Replace puts text in place of the bytes from one offset to another, and the caret after it.
func (e *Editor) Replace(from, to int, text string) {
	if from == to && text == "" {
		return
	}
	e.remember()
	e.splice(from, to, text)
}

func (e *Editor) remember() {
	e.undo = e.undo.push(e.content)
	e.redo, e.typing, e.goal = nil, false, 0
}

// splice is the one way that the text changes. A placeholder that it touches is dropped.
func (e *Editor) splice(from, to int, text string) {
	var marks []mark
	for _, m := range e.marks {
		if m.start >= to {
			m.start += len(text) - (to - from)
		} else if m.end() > from {
			continue
		}
		marks = append(marks, m)
	}
	e.content = content{e.text[:from] + text + e.text[to:], from + len(text), marks}
}
