package view

import (
	"cmp"
	"fmt"
	"slices"

	"kicode/agent/gate"
	"kicode/tools/plural"
	"kicode/tui/layout"
	"kicode/tui/state"
	"kicode/tui/text"
)

// stateRow says, at the bottom of an area, what is in play. A passing remark goes
// beside that, or else in its place, on as many rows as it takes to be read.
func (c *canvas) stateRow(area *layout.Rect) {
	const mostRows = 3
	width := inBlock(area.Column()).W
	status := c.Tab().Status
	left := make(text.Line, 0, 8)
	if c.Card() != nil || c.Panel != nil {
		mode, color := layout.Mode(status.Mode)
		left = append(left, layout.Ink(color, mode), layout.Ink(text.Muted, " · "))
	}
	left = append(left, layout.Ink(text.Default, cmp.Or(status.Model, "no model")), layout.Ink(text.Muted, " · "+cmp.Or(status.Variant, "default")))
	if status.Approval != "" && status.Approval != gate.Ask {
		left = append(left, layout.Ink(text.Muted, " · "), layout.Ink(text.Warning, "approve "+string(status.Approval)))
	}
	right := c.flash()
	if right == nil && !c.showsTabs() {
		for _, tab := range c.Tabs {
			if tab != c.Tab() && len(tab.Cards) > 0 {
				right = append(mark(tab), layout.Ink(text.Warning, "another session is waiting"))
			}
		}
	}
	if c.Panel != nil {
		right = nil // the panel shows it
	}
	switch room := width - left.Width() - 2; {
	case right.Width() > room && right != nil:
		lines := text.Wrap(right.Truncate(mostRows*width), width)
		rows := inBlock(takeBottom(area, min(len(lines), mostRows, c.height/4)).Column())
		for y := range rows.H {
			c.put(rows.Row(y), lines[y])
		}
		return
	case right == nil && c.Tab().ID != "" && len("session ")+len(c.Tab().ID) <= room:
		right = muted("session " + c.Tab().ID)
	}
	c.put(inBlock(takeBottom(area, 1).Column()), layout.Spread(left, right, width))
}

func (c *canvas) flash() text.Line {
	if c.Flash.Warning {
		return text.Plain(c.Flash.Text, text.Style{FG: text.Warning})
	}
	return text.Plain(c.Flash.Text, text.Style{FG: text.Info})
}

// footer gives the folder, what the session has used, and the keys worth naming.
func (c *canvas) footer(area layout.Rect) {
	area = inBlock(area)
	tab := c.Tab()
	usage, context := c.usage()
	const leastFolder = 14
	both := slices.Concat(usage, text.Line{layout.Space(3)}, muted(c.Hint("commands", "commands")))
	right := fitting(area.W-leastFolder, both, usage, context, nil)
	if len(tab.Cards) > 0 {
		hint := escapeHint(tab.Cards[0])
		if tab.Busy() {
			hint = layout.Dotted(hint, c.Hint("interrupt", "stops"))
		}
		right = muted(hint)
	}
	room := area.W - right.Width() - 2
	var branch text.Line
	if tab.Branch != "" && room > leastFolder {
		branch = text.Line{layout.Ink(text.Muted, " · "), layout.Ink(text.Secondary, tab.Branch)}.Truncate(room / 2)
	}
	left := append(keepEnd(muted(c.Shorten(tab.Status.Dir)), room-branch.Width()), branch...)
	c.put(area, layout.Spread(left, right, area.W))
}

func escapeHint(card state.Card) string {
	if _, ok := card.(*state.Form); ok {
		return "esc dismisses"
	}
	if confirm, ok := card.(*state.Confirm); ok && len(confirm.Choices) == 0 {
		return "esc cancels"
	}
	return "esc refuses"
}

// usage returns all that the session has used, and only its share of the window and its cost.
func (c *canvas) usage() (all, window text.Line) {
	status := c.Tab().Status
	var calls, cached, cost, context string
	if status.Calls > 0 {
		calls = "↓ " + plural.Count(status.Calls, "tool")
	}
	if spent := status.Usage.Cost; spent != nil && *spent > 0 {
		cost = layout.Dollars(*spent)
	}
	if rate, known := status.Usage.CacheHitRate(); known {
		cached = fmt.Sprintf("%d%% cached", int(rate*100))
	}
	color := text.Muted
	if status.Context > 0 {
		context = layout.Tokens(status.Context)
	}
	if status.Context > 0 && status.Window > 0 {
		const nearlyFull = 70
		percent := status.Context * 100 / status.Window
		if context += fmt.Sprintf(" (%d%%)", percent); percent >= nearlyFull {
			color = text.Warning
		}
	}
	return text.Plain(layout.Dotted(calls, context, cached, cost), text.Style{FG: color}), text.Plain(layout.Dotted(context, cost), text.Style{FG: color})
}

// keepEnd shortens a line from its start, as suits a path.
func keepEnd(line text.Line, width int) text.Line {
	whole := line.Width()
	if whole <= width {
		return line
	}
	if width < 2 {
		return nil
	}
	return append(muted("…"), line.Cut(whole-width+1, whole)...)
}
