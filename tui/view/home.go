package view

import (
	"slices"
	"strings"

	"kicode/agent/config"
	"kicode/tui/layout"
	"kicode/tui/state"
	"kicode/tui/text"
)

// wordmark is split where its colour changes.
const wordmark = `██     ▀▀ |                   ██       
██ ▄█▀ ██ |▄█▀▀▀ ▄█▀▀█▄ ▄█▀▀▀▀██ ▄█▀▀█▄
████   ██ |██    ██  ██ ██    ██ ██▀▀▀▀
██ ▀█▄ ██ |▀█▄▄▄ ▀█▄▄█▀ ▀█▄▄▄▄██ ▀█▄▄▄▄`

// home says what is in play before there is a conversation.
func (c *canvas) home(area layout.Rect) {
	var facts []text.Line
	for _, fact := range c.facts(area.W) {
		facts = append(facts, text.Wrap(fact, min(area.W, 72))...)
	}
	var lines []text.Line
	for row := range strings.SplitSeq(wordmark, "\n") {
		ki, code, _ := strings.Cut(row, "|")
		lines = append(lines, text.Line{layout.Ink(text.Accent, ki), layout.Ink(text.Default, code)})
	}
	if lines[0].Width() > area.W || len(lines)+1+len(facts) > area.H {
		lines = []text.Line{{layout.Bold(text.Accent, "ki"), layout.Bold(text.Default, "code")}}
	}
	if len(lines)+len(facts) < area.H {
		lines = append(lines, nil)
	}
	lines = append(lines, facts...)
	lines = lines[:min(len(lines), area.H)]
	top := (area.H - len(lines) + 1) / 2
	for y, line := range lines {
		row := area.Row(top + y)
		inset := max(row.W-line.Width(), 0) / 2
		row.X, row.W = row.X+inset, row.W-inset
		c.put(row, line)
	}
}

func (c *canvas) facts(width int) []text.Line {
	version := "v" + strings.TrimPrefix(c.Version, "v")
	models := text.Line{layout.Ink(text.Accent, "/models"), layout.Ink(text.Muted, " to choose a model")}
	help := text.Line{layout.Ink(text.Accent, "/help"), layout.Ink(text.Muted, " for commands")}
	facts := []text.Line{
		{layout.Ink(text.Default, c.Tab().Status.Model), layout.Ink(text.Muted, " · "+version)},
		fitting(width, slices.Concat(models, muted(" · "), help), help),
	}
	if c.Tab().Status.BaseURL == "" {
		facts = []text.Line{
			{layout.Ink(text.Warning, "Not connected"), layout.Ink(text.Muted, " · "+version)},
			{layout.Ink(text.Accent, "/connect"), layout.Ink(text.Muted, " adds a service or a local server")},
		}
		// With an endpoint declared, what is missing is something more particular.
		if strings.HasPrefix(c.Problem, config.ErrNoModel.Error()) {
			facts[0][0].Text, facts[1] = "No model yet", models
		} else if c.Problem != "" && (len(c.Config.Providers) > 0 || c.Config.BaseURL != "") {
			facts[1] = text.Plain(state.Advice(c.Problem), text.Style{})
		}
	}
	files, servers := c.Sources()
	if files+servers != "" && c.height >= roomy {
		facts = append(facts, nil)
	}
	if servers != "" {
		facts = append(facts, muted("MCP: "+servers))
	}
	if files != "" {
		facts = append(facts, muted("config: "+files))
	}
	return facts
}
