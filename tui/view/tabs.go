package view

import (
	"fmt"

	"kicode/tui/layout"
	"kicode/tui/state"
	"kicode/tui/text"
)

const (
	newTab = " +NEW "
	// tabTrim is what a tab takes besides its title: padding, a mark, the × and a gap.
	tabTrim                  = 7
	shortTitle, longestTitle = 8, 22
	// olderFrom is the width from which the bar counts the sessions that it leaves out.
	olderFrom = 60
)

func (c *canvas) showsTabs() bool {
	return c.height >= 8 && (c.Display.Sidebar == "on" || c.Display.Sidebar != "off" && len(c.Tabs) > 1)
}

// tabs draws the bar. Titles shrink first, and then the tabs far from the one in view give way.
func (c *canvas) tabs(area layout.Rect) {
	area = area.Column()
	var older text.Line
	if c.Older() > 0 && c.width >= olderFrom {
		older = muted(fmt.Sprintf(" %d older ", c.Older()))
	}
	room := area.W - older.Width() - len(newTab)
	shown := len(c.Tabs)
	if shown*(shortTitle+tabTrim) > room {
		room -= len("‹99 99›")
		shown = max(room/(shortTitle+tabTrim), 1)
	}
	titleWidth := min(max(room/shown-tabTrim, 1), longestTitle)
	first := around(c.Active, shown, len(c.Tabs))

	x := area.X
	if first > 0 {
		x = c.moreTabs(x, area.Y, "‹", c.Tabs[:first], c.Tabs[first-1])
	}
	for _, tab := range c.Tabs[first : first+shown] {
		style := text.Style{FG: text.Muted}
		if tab == c.Tab() {
			style = text.Style{BG: text.Surface, Attr: text.Bold}
		}
		body := append(text.Line{layout.Space(1)}, mark(tab)...)
		body = append(body, text.Plain(tab.Title(), style).Truncate(titleWidth)...)
		x = c.button(x, area.Y, append(body, layout.Space(1)).On(style.BG), func(s *state.State) { s.Show(tab) })
		x = c.button(x, area.Y, muted("× ").On(style.BG), func(s *state.State) { s.CloseTab(tab) }) + 1
	}
	if rest := c.Tabs[first+shown:]; len(rest) > 0 {
		x = c.moreTabs(x, area.Y, "›", rest, rest[0])
	}
	x = c.button(x, area.Y, older, func(s *state.State) { s.OpenSessions("") })
	c.button(x, area.Y, text.Line{layout.Ink(text.Accent, newTab)}, func(s *state.State) { s.OpenTab("") })
}

// moreTabs stands for the tabs beyond one end of the bar, and shows if any of them needs the user.
func (c *canvas) moreTabs(x, y int, arrow string, hidden []*state.Tab, nearest *state.Tab) int {
	return c.button(x, y, append(text.Line{layout.Ink(text.Muted, arrow+" ")}, mark(hidden...)...),
		func(s *state.State) { s.Show(nearest) })
}

// mark says that one of some tabs waits for an answer, or else that one is in a turn, or has work in the background.
func mark(tabs ...*state.Tab) text.Line {
	var line text.Line
	for _, tab := range tabs {
		if len(tab.Cards) > 0 {
			return text.Line{layout.Bold(text.Warning, "! ")}
		}
		if tab.Busy() {
			line = text.Line{layout.Ink(text.Info, "◐ ")}
		} else if line == nil && tab.Team.Active() {
			line = text.Line{layout.Ink(text.Secondary, "◌ ")}
		}
	}
	return line
}
