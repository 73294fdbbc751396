package view

import (
	"fmt"
	"slices"
	"strings"

	"kicode/agent"
	"kicode/tools/plural"
	"kicode/tui/layout"
	"kicode/tui/state"
	"kicode/tui/text"
)

const (
	// From wideScreen columns the roster is a panel of rosterWidth beside the transcript.
	wideScreen  = 108
	rosterWidth = 46
	// Below that the transcript keeps this share of the height, in percent.
	transcriptShare = 55
	rowLines        = 2
)

// roster draws the subagents, if they are shown, and leaves the rest of an area to the transcript.
func (c *canvas) roster(area *layout.Rect) {
	team := &c.Tab().Team
	if !team.Shown {
		return
	}
	var panel layout.Rect
	if c.width >= wideScreen {
		area.W -= rosterWidth
		panel = layout.Rect{X: area.X + area.W, Y: area.Y, W: rosterWidth, H: area.H}
	} else {
		panel = takeBottom(area, area.H-(area.H*transcriptShare+50)/100).Column()
	}
	c.block(panel, text.Border, make([]text.Line, max(panel.H, 0)))
	inner := inBlock(panel)
	c.put(takeBottom(&inner, 1), tally(team, inner.W).On(text.Surface))
	if inner.H > rowLines {
		title := takeTop(&inner, 1)
		c.put(title, layout.Spread(text.Line{layout.Bold(text.Default, "Agents")}, muted(c.Hint("agents", "hides")), title.W).On(text.Surface))
		c.onClick(title, (*state.State).ToggleRoster)
	}
	c.members(inner, team)
}

// members draws the part of the roster that scrolls.
func (c *canvas) members(area layout.Rect, team *state.Team) {
	rows := team.Rows(c.Now)
	if len(rows) == 0 {
		c.put(area, muted("No subagents in this session").On(text.Surface))
		return
	}
	lines, top := len(rows)*rowLines, team.Top
	if i := slices.IndexFunc(rows, func(row state.RosterRow) bool { return row.Member == team.Open }); i >= 0 && team.Seeking {
		top = around(i, area.H/rowLines, len(rows)) * rowLines
	}
	top = max(min(top, lines-area.H), 0)
	for y := range min(area.H, lines-top) {
		row, background := rows[(top+y)/rowLines], text.Surface
		if row.Member == team.Open {
			background = text.Highlight
		}
		c.fill(area.Row(y), c.memberLines(row, area.W)[(top+y)%rowLines], background)
		if row.Phase != agent.Closed {
			c.onClick(area.Row(y), func(*state.State) { team.Open, team.Top, team.Seeking = row.Member, top, false })
		}
	}
	c.onWheel(area, func(_ *state.State, by int) {
		// Several notches may come before the next frame. Each moves by whole rows.
		if team.Seeking {
			team.Top, team.Seeking = top, false
		}
		end := max(lines-area.H, 0)
		team.Top = max(min(min(team.Top, end)+by/rowLines*rowLines, end), 0)
	})
	if area.H > 0 {
		c.scrollbar(layout.Rect{X: area.X + area.W, Y: area.Y, W: 1, H: area.H}, top, max(lines-top-area.H, 0))
	}
}

func (c *canvas) memberLines(row state.RosterRow, width int) [rowLines]text.Line {
	var first, second string
	for _, last := range row.Last {
		if last {
			first, second = second+"└─ ", second+"   "
		} else {
			first, second = second+"├─ ", second+"│  "
		}
	}
	if row.Branches {
		second += "│ "
	} else {
		second += "  "
	}
	name := text.Line{layout.Ink(text.Border, first), c.glyph(row.Member), layout.Space(1), layout.Bold(text.Default, row.Name)}
	if row.Via != "" {
		name = append(name, layout.Ink(text.Muted, " · via "+row.Via))
	}
	task := text.Line{layout.Ink(text.Border, second), layout.Ink(text.Muted, row.Task)}
	return [rowLines]text.Line{name, layout.Spread(task, muted(c.took(row.Member)), width)}
}

// took is a subagent's duration. Without animation, one that is still growing would stand stale.
func (c *canvas) took(m *state.Member) string {
	if m.Active() && !c.Look(0).Animated() {
		return ""
	}
	return layout.Clock(m.Took(c.Now))
}

func (c *canvas) glyph(m *state.Member) text.Span {
	switch {
	case m.Phase == agent.Starting:
		return layout.Ink(text.Warning, c.Look(0).Pulse())
	case m.Phase == agent.Working:
		return layout.Ink(text.Info, c.Look(0).Spinner())
	case m.Marked(c.Now):
		return layout.Ink(text.Danger, "✗")
	}
	return layout.Ink(text.Muted, "○")
}

// tally counts the subagents that are not closed.
func tally(team *state.Team, width int) text.Line {
	total, parts := 0, []string{""}
	for _, phase := range []agent.Phase{agent.Starting, agent.Working, agent.Idle} {
		if n := team.Count(phase); n > 0 {
			total, parts = total+n, append(parts, fmt.Sprint(n, " ", phase))
		}
	}
	parts[0] = plural.Count(total, "agent")
	return fitting(width, muted(layout.Dotted(parts...)), muted(strings.Join(parts, "·")))
}

// visiting draws, above a subagent's transcript, whose it is and the way back.
func (c *canvas) visiting(area *layout.Rect) {
	m := c.Tab().Team.Open
	if m == nil {
		return
	}
	row := takeTop(area, 1).Column()
	line := text.Line{layout.Bold(text.Accent, " ‹ "), layout.Ink(text.Accent, "back"), layout.Space(2), layout.Bold(text.Default, m.Name)}
	if m.Phase == agent.Closed {
		line = append(line, layout.Ink(text.Muted, " · closed"))
	}
	c.fill(row, layout.Spread(line, muted(c.Hint("back", "goes back ")), row.W), text.Highlight)
	c.onClick(row, (*state.State).Back)
	takeTop(area, rowIf(area.H >= cosy))
}

// memberActivity takes the place of the turn's own row while a subagent is open.
func (c *canvas) memberActivity(area layout.Rect, m *state.Member) {
	c.put(area, text.Line{layout.Space(2), c.glyph(m), layout.Ink(text.Muted, " "+layout.Dotted(m.Name, m.Activity(), c.took(m)))})
}
