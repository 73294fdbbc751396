package view

import (
	"kicode/tui/layout"
	"kicode/tui/picture"
	"kicode/tui/screen"
	"kicode/tui/state"
	"kicode/tui/text"
)

// main draws the transcript, under the home screen for as long as there is no conversation.
func (c *canvas) main(area layout.Rect) {
	if area.H <= 0 {
		return
	}
	tab, column := c.Tab(), area.Column()
	viewed, look := c.Viewed(), c.Look(column.W)
	window := viewed.Window(look, column.H)
	c.drawn.Transcript, c.drawn.Window = column, window
	if !tab.Begun && !tab.Loading() {
		// Under a panel, only a slice of the wordmark would show.
		if home := takeTop(&column, column.H-len(window.Rows)); c.Panel == nil {
			c.home(home)
		}
		c.drawn.Transcript.Y = column.Y
	}
	c.drawn.Targets = append(c.drawn.Targets, state.Target{Area: area, Wheel: (*state.State).Scroll, Selects: true})
	for y, line := range viewed.Highlighted(window, c.Selection.Range, look) {
		c.put(column.Row(y), line)
	}
	// The blank cells of a panel would let a picture through.
	if c.Terminal.Pictures.Protocol != picture.None && c.Panel == nil && len(c.Completion.Suggestions) == 0 {
		viewed.EachPicture(window, look, func(x, y int, image *picture.Image) {
			c.pictures = append(c.pictures, screen.Picture{X: column.X + x, Y: column.Y + y, Image: image})
		})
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
