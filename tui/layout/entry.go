package layout

import (
	"fmt"
	"math"
	"strings"
	"time"

	"kicode/agent/config"
	"kicode/sessions"
	"kicode/tools/plural"
	"kicode/tui/markdown"
	"kicode/tui/picture"
	"kicode/tui/text"
)

// requestRows is how much of a long request is shown while it is folded.
const requestRows = 20

// Look is everything besides an entry that decides how it is drawn.
type Look struct {
	Width int
	*config.Display
	// Unfolded turns the fold of every entry over.
	Unfolded bool
	Now      time.Time
}

// SpinnerStep is how long each picture of the spinner stays.
const SpinnerStep = 100 * time.Millisecond

// Animated reports whether the screen is repainted as time passes.
func (l Look) Animated() bool { return l.Animations != "off" }

// Spinner is the glyph for work in progress.
func (l Look) Spinner() string {
	if !l.Animated() {
		return "•"
	}
	const frames = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
	at := l.Now.Nanosecond() / int(SpinnerStep) * len("⠋")
	return frames[at : at+len("⠋")]
}

// byVerbosity picks the value for the verbosity in effect.
func (l Look) byVerbosity(low, medium, high int) int {
	switch l.Verbosity {
	case "low":
		return low
	case "high":
		return high
	}
	return medium
}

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

// shape is an entry's rows: a few above and below, around a body that is only wrapped where it is seen.
type shape struct {
	head, foot []text.Line
	body       int
	sheet      *Sheet
	doc        *markdown.Doc // instead of sheet
	width      int           // of the body
	edge       text.Line     // before every row
	fill       text.Color
}

func (s shape) height() int { return len(s.head) + s.body + len(s.foot) }

// show makes the body the first limit rows of a sheet, and says what that leaves out.
func (s *shape) show(sheet *Sheet, limit int) {
	s.sheet, s.body = sheet, sheet.Height(s.width, limit)
	if limit == math.MaxInt || limit == 0 {
		return
	}
	if left := sheet.LinesFrom(s.width, limit); left > 0 {
		s.foot = append(s.foot, text.Line{Ink(text.Muted, "… "+plural.Count(left, "more line"))})
	}
}

// showTail puts the last n rows of a sheet at the foot.
func (s *shape) showTail(sheet *Sheet, n int) {
	rows, before := sheet.Tail(s.width, n)
	if before > 0 && n > 0 {
		s.foot = append(s.foot, text.Line{Ink(text.Muted, "… "+plural.Count(before, "earlier line"))})
	}
	s.foot = append(s.foot, rows...)
}

func (e *Entry) shape(look Look) shape {
	s := shape{width: max(look.Width-2, 1), edge: text.Line{Space(2)}}
	unfolded := look.Unfolded != e.Toggled
	switch e.Kind {
	case Request:
		e.shapeRequest(&s, look, unfolded)
	case Thought:
		e.shapeThought(&s, look, unfolded)
	case Answer:
		e.shapeAnswer(&s, look)
	case Call:
		e.shapeCall(&s, look, unfolded)
	case Note, Warning:
		s.show(e.text(), math.MaxInt)
	}
	return s
}

func (e *Entry) shapeRequest(s *shape, look Look, unfolded bool) {
	s.edge, s.fill, s.width = text.Line{Ink(text.Accent, "▎"), Space(1)}, text.Surface, max(look.Width-4, 1)
	if unfolded {
		s.show(e.text(), math.MaxInt)
	} else {
		s.show(e.text(), requestRows)
	}
	s.foot = append(s.foot, e.mediaRows(look)...)
	s.head = make([]text.Line, look.Spacing.Block)
	s.foot = append(s.foot, s.head...)
}

func (e *Entry) shapeThought(s *shape, look Look, unfolded bool) {
	title := "Thinking"
	if e.Item != nil {
		if title = "Thought"; e.Item.Stats != nil && e.Item.Stats.Thinking > 0 {
			title += ": " + Duration(e.Item.Stats.Thinking)
		}
	}
	s.head = []text.Line{{Ink(text.Secondary, title)}}
	if unfolded {
		s.show(e.text(), math.MaxInt)
	} else {
		s.showTail(e.text(), look.byVerbosity(0, 4, 24))
	}
}

func (e *Entry) shapeAnswer(s *shape, look Look) {
	if look.Markdown == "raw" {
		s.show(e.text(), math.MaxInt)
	} else {
		s.doc, s.body = e.doc, e.doc.Height(s.width)
	}
	if e.Item == nil || e.Item.Stats == nil || len(e.Item.Message.Calls) > 0 || look.TPS == "off" {
		return
	}
	stats := e.Item.Stats
	var took, rate string
	if stats.Turn > 0 {
		took = Duration(stats.Turn)
	}
	if stats.Usage.Output > 0 && stats.Writing > 0 {
		// An answer that came in one piece was written while it was waited for.
		const instant = 100 * time.Millisecond
		writing := stats.Writing
		if writing < instant {
			writing = max(stats.Turn, instant)
		}
		rate = fmt.Sprintf("%.1f tok/s", float64(stats.Usage.Output)/writing.Seconds())
	}
	name, color := Mode(stats.Mode)
	s.foot = append(make([]text.Line, min(look.Spacing.Entry, 1)),
		text.Line{Ink(color, name), Ink(text.Muted, strings.TrimPrefix(Dotted(name, stats.Model, took, rate), name))})
}

// Mode returns the name and the colour of a session's mode.
func Mode(mode string) (string, text.Color) {
	if mode == "plan" {
		return "Plan", text.Warning
	}
	return "Build", text.Accent
}

// rows returns the shape's rows from from up to to.
func (s shape) rows(width, from, to int) []markdown.Row {
	var rows []markdown.Row
	add := func(lines []text.Line, top int) {
		for _, line := range lines[min(max(from-top, 0), len(lines)):min(max(to-top, 0), len(lines))] {
			rows = append(rows, markdown.Row{Line: line})
		}
	}
	add(s.head, 0)
	switch first, last := max(from-len(s.head), 0), min(to-len(s.head), s.body); {
	case first >= last:
	case s.doc != nil:
		rows = append(rows, s.doc.Rows(s.width, first, last)...)
	default:
		add(s.sheet.Rows(s.width, first, last), len(s.head)+first)
	}
	add(s.foot, len(s.head)+s.body)
	for i := range rows {
		line := append(append(make(text.Line, 0, len(s.edge)+len(rows[i].Line)), s.edge...), rows[i].Line...)
		if s.fill != text.Default {
			line = line.Pad(width, text.Style{}).On(s.fill)
		}
		rows[i].Line = line
	}
	return rows
}

// Remark returns the words of a Note or a Warning, and "" for any other entry.
func (e *Entry) Remark() string {
	if e.Kind == Note || e.Kind == Warning {
		return e.words
	}
	return ""
}
