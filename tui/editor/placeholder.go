package editor

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"kicode/tools/plural"
)

const (
	// A paste with more lines or bytes than these is folded.
	pasteLines = 12
	pasteBytes = 2000
	// maxUnfolded keeps the cost of laying out the editor bounded, whatever it is given.
	maxUnfolded = 32 << 10
)

// Placeholder is a label in the text that is moved over and deleted as one character.
type Placeholder struct {
	Label string
	// Text stands in the label's place when the draft is expanded.
	Text string
	// Payload is for whoever placed it, such as an attached file.
	Payload any
}

type mark struct {
	start int
	Placeholder
}

func (m mark) end() int { return m.start + len(m.Label) }

// Paste inserts text as one undo step. A long paste becomes a placeholder.
func (e *Editor) Paste(text string) {
	if len(text) > pasteBytes || lineCount(text) > pasteLines {
		e.Place(Folded(text))
	} else {
		e.Replace(e.caret, e.caret, text)
	}
}

// Place inserts a placeholder at the caret.
func (e *Editor) Place(p Placeholder) {
	e.remember()
	e.place(p)
}

func (e *Editor) place(p Placeholder) {
	start := e.caret
	e.splice(start, start, p.Label)
	at, _ := slices.BinarySearchFunc(e.marks, start, func(m mark, start int) int { return m.start - start })
	e.marks = slices.Insert(e.marks, at, mark{start, p})
}

func lineCount(text string) int { return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1 }

// Folded returns the placeholder for a paste.
func Folded(text string) Placeholder {
	lines := lineCount(text)
	size := plural.Count(lines, "line")
	if lines == 1 && len(text) > pasteBytes {
		size = plural.Count(utf8.RuneCountInString(text), "character")
	}
	return Placeholder{Label: "[Pasted " + size + "]", Text: text}
}

// Draft is an editor's text and placeholders at one moment.
type Draft struct {
	text  string
	marks []mark
}

// Draft returns what the editor holds.
func (e *Editor) Draft() Draft { return Draft{e.text, e.marks} }

// Restore replaces everything with a draft, as one undo step.
func (e *Editor) Restore(d Draft) {
	e.remember()
	e.content = content{d.text, len(d.text), d.marks}
}

// InsertDraft puts a draft at the caret, as one undo step.
func (e *Editor) InsertDraft(d Draft) {
	e.remember()
	d.walk(func(text string) { e.splice(e.caret, e.caret, text) }, e.place)
}

// Shown is the text with each placeholder as its label.
func (d Draft) Shown() string { return d.text }

// Expanded is the text with each placeholder as its Text.
func (d Draft) Expanded() string { return d.Spelt(func(p Placeholder) string { return p.Text }) }

// Spelt is the text with each placeholder as spell writes it.
func (d Draft) Spelt(spell func(Placeholder) string) string {
	var whole strings.Builder
	d.walk(func(text string) { whole.WriteString(text) }, func(p Placeholder) { whole.WriteString(spell(p)) })
	return whole.String()
}

// Weave is the reverse of Spelt: each placeholder takes the first free place where the text spells it.
func Weave(text string, placeholders []Placeholder, spell func(Placeholder) string) Draft {
	var found []mark
	taken := map[string]int{} // how far the text is used up, for each spelling
	for _, p := range placeholders {
		spelt := spell(p)
		if at := strings.Index(text[taken[spelt]:], spelt); at >= 0 {
			found = append(found, mark{taken[spelt] + at, p})
			taken[spelt] += at + len(spelt)
		}
	}
	slices.SortStableFunc(found, func(a, b mark) int { return a.start - b.start })
	var e Editor
	at := 0
	for _, m := range found {
		if m.start >= at {
			e.write(text[at:m.start])
			e.place(m.Placeholder)
			at = m.start + len(spell(m.Placeholder))
		}
	}
	e.write(text[at:])
	return e.Draft()
}

// AfterWord returns what follows the first word, without the blanks around it.
func (d Draft) AfterWord() Draft {
	rest := strings.TrimLeftFunc(d.text, func(r rune) bool { return !unicode.IsSpace(r) })
	from := len(d.text) - len(strings.TrimLeftFunc(rest, unicode.IsSpace))
	return content{text: d.text, marks: d.marks}.slice(from, from+len(strings.TrimSpace(rest)))
}

// Placeholders lists those that are still in the text, in order.
func (d Draft) Placeholders() []Placeholder {
	var all []Placeholder
	for _, m := range d.marks {
		all = append(all, m.Placeholder)
	}
	return all
}

func (d Draft) walk(plain func(string), placeholder func(Placeholder)) {
	at := 0
	for _, m := range d.marks {
		plain(d.text[at:m.start])
		placeholder(m.Placeholder)
		at = m.end()
	}
	plain(d.text[at:])
}

// slice returns the part between two offsets that are not inside a placeholder.
func (c content) slice(from, to int) Draft {
	part := Draft{text: c.text[from:to]}
	for _, m := range c.marks {
		if m.start >= from && m.end() <= to {
			m.start -= from
			part.marks = append(part.marks, m)
		}
	}
	return part
}
