package view

import (
	"slices"
	"strings"

	"kicode/tui/layout"
	"kicode/tui/screen"
	"kicode/tui/state"
	"kicode/tui/text"
)

// panel lays the open panel over everything, and takes the mouse from what is under it.
func (c *canvas) panel(area layout.Rect) {
	if c.Panel == nil {
		return
	}
	c.cursor, c.drawn.Targets = screen.Cursor{}, nil
	c.onClick(area, (*state.State).ClosePanel)
	if c.height >= roomy {
		takeTop(&area, min((area.H-roomy)/2, area.H/8))
		takeBottom(&area, 2)
	}
	switch panel := c.Panel.(type) {
	case *state.List:
		c.list(centred(area, 76), panel)
	case *state.Pager:
		c.pager(centred(area, 104), panel)
	}
}

func centred(area layout.Rect, width int) layout.Rect {
	area = area.Column()
	width = min(width, area.W)
	return layout.Rect{X: area.X + (area.W-width)/2, Y: area.Y, W: width, H: area.H}
}

// inBox is where the contents of a box go.
func inBox(area layout.Rect) layout.Rect {
	return layout.Rect{X: area.X + 2, Y: area.Y + 1, W: max(area.W-4, 1), H: max(area.H-2, 0)}
}

// box draws an empty panel with a title in its top edge and a count in its bottom one.
func (c *canvas) box(area layout.Rect, title, count string) {
	edge := func(left, right string, start, end text.Line) text.Line {
		start = start.Truncate(area.W - 4 - end.Width())
		rule := strings.Repeat("─", max(area.W-4-start.Width()-end.Width(), 0))
		return slices.Concat(text.Line{layout.Ink(text.Border, left)}, start, text.Line{layout.Ink(text.Border, rule)}, end, text.Line{layout.Ink(text.Border, right)})
	}
	if count != "" {
		count = " " + count + " "
	}
	// Ends of words beside the box would read as a fault.
	clear(c.rows[min(area.Y, c.height):min(area.Y+area.H, c.height)])
	side := layout.Ink(text.Border, "│")
	for y := 1; y < area.H-1; y++ {
		c.fill(area.Row(y), text.Line{side, layout.Space(area.W - 2), side}, text.Surface)
	}
	c.fill(area.Row(area.H-1), edge("╰─", "─╯", nil, muted(count)), text.Surface)
	c.fill(area, edge("╭─", "─╮", text.Line{layout.Bold(text.Default, " "+title+" ")}, muted(" esc ")), text.Surface)
	c.onClick(area, func(*state.State) {})
	c.onClick(layout.Rect{X: area.X + area.W - len(" esc ") - 2, Y: area.Y, W: len(" esc "), H: 1}, (*state.State).ClosePanel)
}

func (c *canvas) pager(area layout.Rect, pager *state.Pager) {
	body := inBox(area)
	air := rowIf(c.height >= roomy)
	body.Y, body.H = body.Y+air, pager.Body.Height(body.W, body.H-2*air)
	area.H = min(area.H, body.H+2+2*air)
	top := layout.ClampTop(pager.Body, body, pager.Top)
	var more string
	switch below := pager.Body.Height(body.W, top+body.H+1) > top+body.H; {
	case below && top > 0:
		more = "↑↓ more"
	case below:
		more = "↓ more"
	case top > 0:
		more = "↑ more"
	}
	c.box(area, pager.Title, more)
	for y, line := range pager.Body.Rows(body.W, top, top+body.H) {
		c.put(body.Row(y), line.On(text.Surface))
	}
	c.drawn.Body = body
	c.onWheel(area, func(_ *state.State, rows int) { state.ScrollBody(&pager.Top, pager.Body, body, rows) })
}
