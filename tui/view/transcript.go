package view

import (
	"kicode/tui/layout"
	"kicode/tui/state"
	"kicode/tui/text"
)

// main draws the transcript, under the home screen for as long as there is no conversation.
func (c *canvas) main(area layout.Rect) {
	if area.H <= 0 {
		return
	}
	tab, column := c.Tab(), area.Column()
	window := c.Viewed().Window(c.Look(column.W), column.H)
	c.drawn.Transcript, c.drawn.Window = column, window
	if !tab.Begun && !tab.Loading() {
		c.home(takeTop(&column, column.H-len(window.Rows)))
		c.drawn.Transcript.Y = column.Y
	}
	c.onWheel(area, (*state.State).Scroll)
	for y, row := range window.Rows {
		c.put(column.Row(y), row.Line)
		if entry := row.Entry; entry != nil && entry.Foldable() {
			c.onClick(column.Row(y), func(s *state.State) { s.Fold(entry) })
		}
	}
	// Without a gutter the bar would cover the last cell of each row.
	if c.Display.Scrollbar != "off" && column.W < area.W {
		c.scrollbar(layout.Rect{X: area.X + area.W - 1, Y: area.Y, W: 1, H: area.H}, window.Above, window.Below)
	}
}

// scrollbar draws a thumb that touches an end of its track only when the view does.
func (c *canvas) scrollbar(track layout.Rect, above, below int) {
	if above+below == 0 {
		return
	}
	size := max(min(track.H*track.H/(above+track.H+below), track.H-2), 1)
	free := track.H - size
	top := min(max(free*above/(above+below), rowIf(above > 0)), free-rowIf(below > 0))
	for y := range size {
		c.put(track.Row(max(top, 0)+y), text.Line{layout.Ink(text.Border, "▐")})
	}
}
