package state_test

import (
	"fmt"
	"strings"
	"testing"

	"kicode/agent"
	"kicode/agent/config"
	"kicode/sessions"
	"kicode/tools/verify"
	"kicode/tui/input"
	"kicode/tui/state"
	"kicode/tui/uitest"
)

const withCode = "Use **this** 漢字 loop:\n\n```go\nfor {\n\tstep()\n}\n```\n\nThat is all."

func conversation(ui *uitest.UI) *uitest.UI {
	return ui.Hear(uitest.Prompt("mend the lexer"),
		uitest.Result("1", sessions.Card{Tool: "read", Title: "lex.go"}, "package lex"), uitest.Reply(withCode))
}

func point(ui *uitest.UI, action input.MouseAction, label string, right int) *uitest.UI {
	x, y := ui.Find(label)
	return ui.Update(state.Input{Event: input.Mouse{Action: action, X: x + right, Y: y}})
}

func copied(ui *uitest.UI) (all []string) {
	for _, work := range ui.Work[state.Copy]() {
		all = append(all, work.Text)
	}
	return all
}

func TestADragCopiesWhatIsDrawn(t *testing.T) {
	type end struct {
		label string
		right int
	}
	for want, ends := range map[string][2]end{
		"this":                                {{"this", 0}, {"this", 3}},
		"漢字":                                  {{"漢", 1}, {"字", 0}},
		"mend the lexer":                      {{"mend", -4}, {"mend", 75}},
		"for {\n    step()":                   {{"for {", -2}, {"step()", 20}},
		"lexer\n\n\n\n\n✓ read lex.go\n\nUse": {{"Use", 2}, {"lexer", 0}},
	} {
		ui := conversation(uitest.New(t, 80, 40))
		point(ui, input.Press, ends[0].label, ends[0].right)
		point(ui, input.Drag, ends[1].label, ends[1].right)
		verify.Equal(t, copied(ui), nil)
		point(ui, input.Release, ends[1].label, ends[1].right).Miss("package lex", "for the latest")
		verify.Equal(t, copied(ui), []string{want})
		verify.Equal(t, strings.Contains(ui.Styled(), "‹reverse|"), true)
		verify.Equal(t, strings.Contains(ui.Keys("<left>").Styled(), "‹reverse|"), false)
	}
}

func TestAClickFoldsOrCopiesCodeAndNothingElse(t *testing.T) {
	ui := conversation(uitest.New(t, 80, 40)).Click("That is")
	point(point(ui, input.Press, "Ask anything", 0), input.Release, "That is", 0)
	verify.Equal(t, copied(ui), nil)
	point(ui, input.Press, "lex.go", 0).Miss("package lex")
	point(ui, input.Release, "lex.go", 0).See("package lex")
	verify.Equal(t, copied(ui.Click("step()").Keys("<ctrl+y>")), []string{"for {\n\tstep()\n}", withCode})

	ui = conversation(uitest.New(t, 80, 40, func(c *config.Config) { c.Display.Mouse = "off" })).Click("step()")
	verify.Equal(t, copied(point(point(ui, input.Press, "Use", 0), input.Release, "That", 0)), nil)
}

func TestASelectionKeepsToItsTextThroughStreamingAndScrolling(t *testing.T) {
	var lines []string
	for i := range 60 {
		lines = append(lines, fmt.Sprintf("line%02d", i))
	}
	ui := uitest.New(t, 80, 24).Hear(agent.TurnStarted{}, agent.Text{Text: "```\n" + strings.Join(lines, "\n") + "\n"})
	point(point(ui, input.Press, "line58", 5), input.Drag, "line55", 0)
	ui.Hear(agent.Text{Text: strings.Repeat("later\n", 30)}).See("line55")
	for range 10 {
		ui.Keys("<wheelup 9,9>")
	}
	point(ui.Miss("line58"), input.Release, "line20", 0)
	verify.Equal(t, copied(ui), []string{strings.Join(lines[20:59], "\n")})
}
