package layout

import (
	"time"

	"kicode/sessions"
	"kicode/tui/markdown"
	"kicode/tui/picture"
	"kicode/tui/text"
)

// Kind says how an Entry is drawn.
type Kind int

// The kinds of Entry.
const (
	Request Kind = iota
	Thought
	Answer
	Call
	Note
	Warning
)

// Entry is one block of a transcript.
type Entry struct {
	Kind Kind
	// Item is the stored step that it shows. It is nil while that is still
	// being made, and for a note that is not kept.
	Item *sessions.Item
	// Toggled turns this entry's fold over.
	Toggled bool

	// Card, CallID and Started belong to a Call. It runs for as long as Started is set.
	Card    sessions.Card
	CallID  string
	Started time.Time
	// Waiting is set while a running Call needs the user's word.
	Waiting bool
	Live

	// Pictures are a Request's, as far as they have been encoded for Box.
	Pictures []*picture.Image
	Box      PictureBox

	doc   *markdown.Doc // an Answer's text
	words string        // the text of the others, until sheet takes over
	sheet *Sheet
	label text.Line // of a Request's media
}

// NewEntry returns an entry that shows some text. Nothing is laid out until it is in view.
func NewEntry(kind Kind, words string) *Entry {
	e := &Entry{Kind: kind}
	e.SetText(words)
	return e
}

// SetText replaces the text: of a Call, its output.
func (e *Entry) SetText(words string) {
	e.words, e.sheet = words, nil
	if e.Kind == Answer {
		e.words, e.doc = "", &markdown.Doc{}
		e.doc.Append(words)
	}
}

// Append adds streamed text.
func (e *Entry) Append(more string) {
	switch e.Kind {
	case Answer:
		if e.doc.Append(more); e.sheet != nil {
			e.sheet.Append(more)
		}
	case Call:
		e.SetText(liveTail(e.words + more))
	default:
		e.text().Append(more)
	}
}

// Doc returns an Answer's Markdown, and nil for any other entry.
func (e *Entry) Doc() *markdown.Doc { return e.doc }

// Remark returns the words of a Note or a Warning, and "" for any other entry.
func (e *Entry) Remark() string {
	if e.Kind == Note || e.Kind == Warning {
		return e.words
	}
	return ""
}

// Foldable reports whether a click may show more of the entry, or less.
func (e *Entry) Foldable() bool { return e.Kind == Call || e.Kind == Thought || e.Kind == Request }

func (e *Entry) text() *Sheet {
	if e.sheet != nil {
		return e.sheet
	}
	switch e.Kind {
	case Answer:
		e.sheet = Prose(e.doc.Source(), text.Style{})
	case Request:
		e.sheet = Prose(e.words, text.Style{})
	case Thought:
		e.sheet = Prose(e.words, text.Style{FG: text.Muted, Attr: text.Italic})
	case Note:
		e.sheet = Prose(e.words, text.Style{FG: text.Muted})
	case Warning:
		e.sheet = Prose(e.words, text.Style{FG: text.Warning})
	case Call:
		e.sheet = e.output()
	}
	return e.sheet
}

func (e *Entry) hidden(look Look) bool { return e.Kind == Thought && look.Thinking == "hide" }
