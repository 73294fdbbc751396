package layout

import (
	"fmt"
	"math"
	"strings"
	"time"

	"kicode/tools/plural"
	"kicode/tui/markdown"
	"kicode/tui/text"
)

// requestRows is how much of a long request is shown while it is folded.
const requestRows = 20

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
