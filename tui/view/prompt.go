package view

import (
	"cmp"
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

// pending pins the messages that the model has not been given yet.
func (c *canvas) pending(area *layout.Rect) {
	var lines []text.Line
	for _, message := range c.Tab().Pending.Steering {
		lines = append(lines, text.Line{layout.Ink(text.Accent, "  steering "), layout.Ink(text.Default, message)})
	}
	for _, message := range c.Tab().Pending.Queued {
		lines = append(lines, text.Line{layout.Ink(text.Info, "  queued   "), layout.Ink(text.Muted, message)})
	}
	rows := takeBottom(area, min(len(lines), 4, (area.H+1)/3)).Column()
	if rows.H > 1 && len(lines) > rows.H {
		lines[rows.H-1] = muted(fmt.Sprintf("  … %d more", len(lines)-rows.H+1))
	}
	for y := range rows.H {
		c.put(rows.Row(y), lines[y])
	}
}

// activity says what the turn is doing, and whether there is more below the view.
func (c *canvas) activity(area layout.Rect) {
	tab, look := c.Tab(), c.Look(area.W)
	var left, right text.Line
	if tab.Busy() && c.Card() == nil {
		doing, timer, hint := cmp.Or(tab.Turn.Activity.Text, "working"), "", c.Hint("stop", "stops")
		if until := tab.Turn.Activity.Until; look.Animated() && until.After(c.Now) {
			timer = layout.Clock(until.Sub(c.Now)) + " left"
		} else if look.Animated() {
			timer = layout.Clock(c.Now.Sub(tab.Turn.Since))
		}
		if tab.Turn.Stopping {
			doing, hint = "interrupting the turn", ""
		}
		left = text.Line{layout.Ink(text.Accent, "  "+look.Spinner()+" "), layout.Ink(text.Muted, layout.Dotted(doing, timer, hint))}
	}
	if c.Viewed().Held && !c.Selection.Dragging {
		right = fitting(area.W-left.Width()-2, muted("↓ "+c.Hint("bottom", "for the latest ")), muted("↓ "))
		c.onClick(area, (*state.State).ToEnd)
	}
	if left != nil || right != nil {
		c.put(area, layout.Spread(left, right, area.W))
	}
}

// completion lays the suggestions over the bottom of an area.
func (c *canvas) completion(area layout.Rect) {
	suggestions := c.Completion.Suggestions
	area = takeBottom(&area, min(len(suggestions), 10))
	first := around(c.Completion.Cursor, area.H, len(suggestions))
	column := 0
	for _, suggestion := range suggestions {
		column = max(column, text.Width(suggestion.Label)+text.Width(suggestion.Hint)+3)
	}
	for y := range area.H {
		suggestion, label, background := suggestions[first+y], layout.Ink, text.Surface
		edge := layout.Ink(text.Border, "▎ ")
		if first+y == c.Completion.Cursor {
			label, background, edge = layout.Bold, text.Highlight, layout.Ink(text.Accent, "› ")
		}
		line := text.Line{edge, label(text.Default, keepEnd(text.Plain(suggestion.Label, text.Style{}), area.W-3).String()), layout.Ink(text.Muted, " "+suggestion.Hint)}
		if suggestion.Detail != "" {
			line = append(line.Pad(min(column+2, area.W/2), text.Style{}), layout.Ink(text.Muted, " "+suggestion.Detail))
		}
		c.fill(area.Row(y), line, background)
		c.onClick(area.Row(y), func(s *state.State) { s.PickSuggestion(first + y) })
	}
}
