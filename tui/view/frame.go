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
	if height >= cosy || height >= 6 && s.Card() == nil {
		c.stateRow(&area)
	}
	if c.showsTabs() {
		c.tabs(takeTop(&area, 1))
	}
	takeTop(&area, rowIf(height >= cosy))

	c.entry(&area)
	above := area
	c.pinned(&area)
	c.roster(&area)
	c.visiting(&area)
	c.main(area)

	c.completion(above.Column())
	c.panel(whole)
	return screen.Frame{Rows: c.rows, Cursor: c.cursor, Pictures: c.pictures, Theme: theme.Named(s.Display.Theme)}, c.drawn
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
