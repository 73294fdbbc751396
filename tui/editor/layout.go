package editor

import (
	"strings"

	"kicode/tui/text"
)

// row is the bytes of the text on one row of the screen, without a line end.
type row struct {
	start, end int
	wrapped    bool // the line goes on in the next row
}

// rows wraps the text by word. One column is kept free for the caret.
func (c content) rows(width int) []row {
	width = max(width-1, 1)
	var rows []row
	start, used := 0, 0
	gap, sinceGap := 0, 0 // the last place to break at, and the cells after it
	for u := range c.units(0) {
		if c.text[u.end-1] == '\n' {
			rows = append(rows, row{start: start, end: u.start})
			start, used = u.end, 0
			continue
		}
		space := c.text[u.start] == ' '
		// One space may hang in the caret's column, so that the next row starts on a word.
		hangs := space && used == width
		for used > 0 && used+u.width > width && !hangs {
			if gap <= start || u.placeholder {
				gap, sinceGap = u.start, 0
			}
			rows = append(rows, row{start, gap, true})
			start, used = gap, sinceGap
		}
		used += u.width
		sinceGap += u.width
		if space {
			gap, sinceGap = u.end, 0
		}
	}
	if used > width {
		rows = append(rows, row{start, len(c.text), true})
		start = len(c.text)
	}
	return append(rows, row{start: start, end: len(c.text)})
}

func (c content) locate(rows []row) (x, y int) {
	for y+1 < len(rows) && rows[y+1].start <= c.caret {
		y++
	}
	return text.Width(c.text[rows[y].start:c.caret]), y
}

// Layout is the part of an editor that is in view, and the caret's cell in it.
type Layout struct {
	Rows []text.Line
	X, Y int
	// Above and Below count the rows that are out of view.
	Above, Below int
}

// Layout wraps the text to a width, and returns at most height rows around the caret.
func (e *Editor) Layout(width, height int) Layout {
	rows := e.rows(width)
	x, y := e.locate(rows)
	height = min(max(height, 1), len(rows))
	first := min(max(y-height/2, 0), len(rows)-height)
	layout := Layout{X: min(x, max(width-1, 0)), Y: y - first, Above: first, Below: len(rows) - first - height}
	for _, r := range rows[first : first+height] {
		var line text.Line
		e.slice(r.start, r.end).walk(
			func(s string) { line = append(line, text.Span{Text: text.Clean(s)}) },
			func(p Placeholder) {
				line = append(line, text.Span{Text: p.Label, Style: text.Style{FG: text.Accent, Attr: text.Bold}})
			})
		layout.Rows = append(layout.Rows, line)
	}
	return layout
}

// MoveRows moves the caret up or down through the rows at a width. It reports
// false, and stays, when there is no such row.
func (e *Editor) MoveRows(by, width int) bool {
	rows := e.rows(width)
	x, y := e.locate(rows)
	if y += by; y < 0 || y >= len(rows) {
		return false
	}
	if e.goal == 0 {
		e.goal = x + 1
	}
	e.typing = false
	target, left := rows[y], e.goal-1
	e.caret = target.start
	for u := range e.units(target.start) {
		// The end of a wrapped row is the start of the next.
		if left -= u.width; left < 0 || u.end > target.end || u.end == target.end && target.wrapped {
			break
		}
		e.caret = u.end
	}
	return true
}

// Masked returns an editor to draw in this one's place, which hides the text from an offset on.
func (e *Editor) Masked(from int) *Editor {
	masked := &Editor{caret: min(e.caret, from)}
	var shown strings.Builder
	shown.WriteString(e.text[:from])
	for u := range e.units(from) {
		if shown.WriteString("•"); u.end <= e.caret {
			masked.caret = shown.Len()
		}
	}
	masked.text = shown.String()
	return masked
}
