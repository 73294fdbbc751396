// Package view draws the state. Frame only computes: it does no I/O, reads no
// clock, and changes nothing but caches that no frame depends on.
package view

import (
	"kicode/tui/layout"
	"kicode/tui/screen"
	"kicode/tui/state"
	"kicode/tui/text"
	"kicode/tui/theme"
)

// The heights from which the screen has room for air.
const (
	cosy  = 14
	roomy = 22
)

// Frame draws the state at a size: exactly height rows of at most width cells.
// It also returns where things are, so that the mouse agrees with the picture.
func Frame(s *state.State, width, height int) (screen.Frame, state.Drawn) {
	width, height = max(width, 0), max(height, 0)
	c := &canvas{State: s, width: width, height: height, rows: make([]text.Line, height)}
	whole := layout.Rect{W: width, H: height}
	area := whole

	c.footer(takeBottom(&area, rowIf(height >= 3)).Column())
	c.stateRow(takeBottom(&area, rowIf(height >= cosy || height >= 6 && s.Card() == nil)).Column())
	if c.showsTabs() {
		c.tabs(takeTop(&area, 1))
	}
	takeTop(&area, rowIf(height >= cosy))

	c.entry(&area)
	above := area
	c.pinned(&area)
	c.main(area)

	c.completion(above.Column())
	c.panel(whole)
	return screen.Frame{Rows: c.rows, Cursor: c.cursor, Theme: theme.Named(s.Display.Theme)}, c.drawn
}

// entry draws, at the bottom of an area, what has the keyboard: the prompt, or a card.
func (c *canvas) entry(area *layout.Rect) {
	card := c.Card()
	// Under a card the prompt stays where there is room, if it holds a draft or no turn is waiting.
	if card == nil || c.height >= roomy && (!c.Tab().Draft.Empty() || len(c.Tab().Cards) == 0) {
		c.prompt(area)
		takeBottom(area, rowIf(card != nil))
	}
	room := area.H
	if c.height >= roomy {
		room -= area.H / 5
	}
	switch card := card.(type) {
	case *state.Confirm:
		c.confirm(area, room, card)
	case *state.Form:
		c.form(area, room, card)
	}
}

// pinned draws, at the bottom of an area, what stays in view above the prompt.
func (c *canvas) pinned(area *layout.Rect) {
	c.pending(area)
	c.activity(takeBottom(area, rowIf(area.H >= 3)).Column())
	takeBottom(area, rowIf(c.height >= roomy && c.Card() == nil))
}

// main draws the transcript, under the home screen for as long as there is no conversation.
func (c *canvas) main(area layout.Rect) {
	if area.H <= 0 {
		return
	}
	tab, column := c.Tab(), area.Column()
	window := tab.Transcript.Window(c.Look(column.W), column.H)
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
