package view

import (
	"kicode/tui/layout"
	"kicode/tui/screen"
	"kicode/tui/state"
	"kicode/tui/text"
)

// canvas is a frame being drawn. It clips, so no part needs to know how small the screen is.
type canvas struct {
	*state.State
	width, height int
	rows          []text.Line
	cursor        screen.Cursor
	pictures      []screen.Picture
	drawn         state.Drawn
}

// put draws a line at the start of an area's first row, over whatever is there.
func (c *canvas) put(area layout.Rect, line text.Line) {
	room := min(area.W, c.width-area.X)
	if area.Y < 0 || area.Y >= c.height || area.X < 0 || area.H <= 0 || room <= 0 || len(line) == 0 {
		return
	}
	line = line.Truncate(room)
	under := c.rows[area.Y]
	if under == nil {
		under = make(text.Line, 0, len(line)+1)
	}
	if gap := area.X - under.Width(); gap >= 0 {
		c.rows[area.Y] = append(append(under, layout.Space(gap)), line...)
		return
	}
	row := append(under.Cut(0, area.X).Pad(area.X, text.Style{}), line...)
	c.rows[area.Y] = append(row, under.Cut(area.X+line.Width(), c.width)...)
}

// fill draws a line across the whole of an area's first row, on a background.
func (c *canvas) fill(area layout.Rect, line text.Line, background text.Color) {
	c.put(area, line.Truncate(area.W).Pad(area.W, text.Style{}).On(background))
}

// block draws lines on the surface colour, behind a coloured edge.
func (c *canvas) block(area layout.Rect, edge text.Color, lines []text.Line) {
	for i, line := range lines[:min(len(lines), max(area.H, 0))] {
		c.fill(area.Row(i), append(text.Line{layout.Ink(edge, "▎"), layout.Space(1)}, line...), text.Surface)
	}
}

// inBlock is where the words of a block go.
func inBlock(area layout.Rect) layout.Rect {
	return layout.Rect{X: area.X + 2, Y: area.Y, W: max(area.W-3, 1), H: area.H}
}

func (c *canvas) onClick(area layout.Rect, click func(*state.State)) {
	c.drawn.Targets = append(c.drawn.Targets, state.Target{Area: area, Click: click})
}

func (c *canvas) onWheel(area layout.Rect, wheel func(s *state.State, rows int)) {
	c.drawn.Targets = append(c.drawn.Targets, state.Target{Area: area, Wheel: wheel})
}

// button draws a line that answers to a click, and returns the column after it.
func (c *canvas) button(x, y int, line text.Line, click func(*state.State)) int {
	area := layout.Rect{X: x, Y: y, W: line.Width(), H: 1}
	c.put(area, line)
	c.onClick(area, click)
	return x + area.W
}

// caret puts the terminal's own cursor on a cell, where an input method expects it.
func (c *canvas) caret(x, y int) {
	c.cursor = screen.Cursor{X: x, Y: y, Visible: x >= 0 && x < c.width && y >= 0 && y < c.height}
}

// takeTop cuts rows off the top of an area, as many as it has.
func takeTop(area *layout.Rect, rows int) layout.Rect {
	taken := *area
	taken.H = take(&area.H, rows)
	area.Y += taken.H
	return taken
}

// takeBottom cuts rows off the bottom of an area, as many as it has.
func takeBottom(area *layout.Rect, rows int) layout.Rect {
	rows = take(&area.H, rows)
	return layout.Rect{X: area.X, Y: area.Y + area.H, W: area.W, H: rows}
}

// take grants as much of what is wanted as there is room for.
func take(room *int, wanted int) int {
	granted := max(min(*room, wanted), 0)
	*room -= granted
	return granted
}

// rowIf is one row if a condition holds, and else none.
func rowIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func muted(words string) text.Line { return text.Plain(words, text.Style{FG: text.Muted}) }

// fitting returns the first line that is no wider than width, or else the last.
func fitting(width int, lines ...text.Line) text.Line {
	for _, line := range lines {
		if line.Width() <= width {
			return line
		}
	}
	return lines[len(lines)-1]
}

// around returns the first of some rows to show, so that the cursor's is among them.
func around(cursor, shown, total int) int { return max(min(cursor-shown/2, total-shown), 0) }
