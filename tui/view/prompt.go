package view

import (
	"fmt"
	"strings"

	"kicode/tui/layout"
	"kicode/tui/state"
	"kicode/tui/text"
)

const (
	upload    = "UPLOAD[+]"
	pillWidth = len("[BUILD] ")
)

// prompt draws the box at the bottom of an area.
func (c *canvas) prompt(area *layout.Rect) {
	tab := c.Tab()
	width := inBlock(area.Column()).W - pillWidth
	// On a narrow screen the words need the button's room.
	button := width >= 50 || width >= 24 && tab.Draft.Empty()
	if button {
		width -= len(upload) + 2
	}
	c.drawn.Editor = width
	padding := rowIf(c.height >= cosy)
	draft := c.Shown().Layout(width, min(c.height/3, 14, area.H-2*padding))
	box := takeBottom(area, len(draft.Rows)+2*padding).Column()

	mode, color := layout.Mode(tab.Status.Mode)
	label, shell := upload, tab.RunsInShell()
	if shell {
		mode, color, label = "Shell", text.Info, "runs here"
	}
	pill := text.Line{layout.Bold(color, "["+strings.ToUpper(mode)+"]")}
	if tab.Draft.Empty() {
		draft.Rows[0] = c.invitation(width)
	} else if name := c.Named(); name != "" && draft.Above == 0 {
		draft.Rows[0] = accented(draft.Rows[0], text.Width(name))
	}
	lines := make([]text.Line, padding, box.H)
	for y, row := range draft.Rows {
		var lead text.Line
		switch {
		case y == 0:
			lead = pill
		case y == 1 && draft.Above > 0:
			lead = muted(fmt.Sprintf(" ↑ %d", draft.Above))
		case y == len(draft.Rows)-1 && draft.Below > 0:
			lead = muted(fmt.Sprintf(" ↓ %d", draft.Below))
		}
		line := append(lead.Truncate(pillWidth).Pad(pillWidth, text.Style{}), row...)
		if y == 0 && button {
			line = append(line.Pad(pillWidth+width+2, text.Style{}), muted(label)...)
		}
		lines = append(lines, line)
	}
	c.block(box, color, append(lines, make([]text.Line, padding)...))

	words := inBlock(box).Row(padding)
	if c.Card() == nil {
		c.caret(words.X+pillWidth+draft.X, words.Y+draft.Y)
	}
	if c.Card() == nil && !shell {
		c.onClick(layout.Rect{X: words.X, Y: words.Y, W: pill.Width(), H: 1}, (*state.State).ToggleMode)
		c.onClick(layout.Rect{X: words.X + pillWidth + width + 2, Y: words.Y, W: len(upload), H: rowIf(button)}, (*state.State).Upload)
	}
}

// accented colours the first cells of a row.
func accented(row text.Line, cells int) text.Line {
	return append(text.Line{layout.Ink(text.Accent, row.Cut(0, cells).String())}, row.Cut(cells, row.Width())...)
}

func (c *canvas) invitation(width int) text.Line {
	if c.Tab().Busy() {
		return fitting(width, muted("Type to steer, or /queue for afterwards"), muted("Type to steer…"))
	}
	if c.Tab().Begun {
		return muted("Ask anything…")
	}
	return fitting(width, muted(`Ask anything…  "why does this test fail?"`), muted("Ask anything…"))
}
