package editor

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"kicode/tui/text"
)

// Action is a movement or an edit that needs no argument.
type Action int

// The actions.
const (
	Left Action = iota
	Right
	WordLeft
	WordRight
	LineStart
	LineEnd
	Backspace
	Delete
	DeleteWordLeft
	DeleteWordRight
	DeleteToStart
	DeleteToEnd
	Yank // puts back what one of the four before it removed
	Undo
	Redo
)

// Do carries out an action.
func (e *Editor) Do(action Action) {
	e.typing, e.goal = false, 0
	switch action {
	case Left:
		e.caret = e.before()
	case Right:
		e.caret = e.after()
	case WordLeft:
		e.caret = e.wordBefore()
	case WordRight:
		e.caret = e.wordAfter()
	case LineStart:
		e.caret = e.lineStart(e.caret)
	case LineEnd:
		e.caret = e.lineEnd(e.caret)
	case Backspace:
		e.Replace(e.before(), e.caret, "")
	case Delete:
		e.Replace(e.caret, e.after(), "")
	case DeleteWordLeft:
		e.kill(e.wordBefore(), e.caret)
	case DeleteWordRight:
		e.kill(e.caret, e.wordAfter())
	case DeleteToStart:
		e.kill(min(e.lineStart(e.caret), e.before()), e.caret)
	case DeleteToEnd:
		e.kill(e.caret, max(e.lineEnd(e.caret), e.after()))
	case Yank:
		e.InsertDraft(e.killed)
	case Undo:
		e.step(&e.undo, &e.redo)
	case Redo:
		e.step(&e.redo, &e.undo)
	}
}

func (e *Editor) kill(from, to int) {
	if from < to {
		e.killed = e.slice(from, to)
		e.Replace(from, to, "")
	}
}

func (c content) lineStart(offset int) int { return strings.LastIndexByte(c.text[:offset], '\n') + 1 }

func (c content) lineEnd(offset int) int {
	if n := strings.IndexByte(c.text[offset:], '\n'); n >= 0 {
		return offset + n
	}
	return len(c.text)
}

// unit is what the caret steps over: a cluster, a line end or a placeholder.
type unit struct {
	start, end  int
	width       int
	placeholder bool
}

// units walks the text from an offset that is not inside one.
func (c content) units(from int) iter.Seq[unit] {
	return func(yield func(unit) bool) {
		at := from
		plain := func(to int) bool {
			for cluster, width := range text.Clusters(c.text[at:to]) {
				u := unit{start: at, end: at + len(cluster), width: width}
				if at = u.end; !yield(u) {
					return false
				}
			}
			return true
		}
		for _, m := range c.marks {
			if m.start < at {
				continue
			}
			if !plain(m.start) || !yield(unit{m.start, m.end(), text.Width(m.Label), true}) {
				return
			}
			at = m.end()
		}
		plain(len(c.text))
	}
}

func (c content) after() int {
	for u := range c.units(c.caret) {
		return u.end
	}
	return c.caret
}

func (c content) before() int {
	for u := range c.units(c.lineStart(max(c.caret-1, 0))) {
		if u.end >= c.caret {
			return u.start
		}
	}
	return 0
}

// inWord reports whether a unit is part of a word. A placeholder is a word of its own.
func (c content) inWord(u unit) bool {
	r, _ := utf8.DecodeRuneInString(c.text[u.start:])
	return !u.placeholder && (r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.Is(unicode.So, r))
}

func (c content) wordAfter() int {
	entered := false
	for u := range c.units(c.caret) {
		word := c.inWord(u)
		if entered && !word {
			return u.start
		}
		if u.placeholder {
			return u.end
		}
		entered = word
	}
	return len(c.text)
}

func (c content) wordBefore() int {
	start, entered := c.lineStart(max(c.caret-1, 0)), false
	for u := range c.units(start) {
		if u.start >= c.caret {
			break
		}
		word := c.inWord(u)
		if word && !entered || u.placeholder {
			start = u.start
		}
		entered = word
	}
	return start
}
