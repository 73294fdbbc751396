package view

import (
	"cmp"
	"fmt"
	"slices"

	"kicode/sessions"
	"kicode/tools/plural"
	"kicode/tui/layout"
	"kicode/tui/state"
	"kicode/tui/text"
)

const maxTodoRows = 5

// pinned draws, at the bottom of an area, what stays in view above the prompt.
func (c *canvas) pinned(area *layout.Rect) {
	c.pending(area)
	if row, open := takeBottom(area, rowIf(area.H >= 3)).Column(), c.Tab().Team.Open; open != nil {
		c.memberActivity(row, open)
	} else {
		c.activity(row)
	}
	c.sidework(area)
	c.todos(area)
	takeBottom(area, rowIf(c.height >= roomy && c.Card() == nil))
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

// sidework counts what runs out of sight. A selected call is named, since its card may have scrolled away.
func (c *canvas) sidework(area *layout.Rect) {
	team := &c.Tab().Team
	var jobs, agents, jobHint string
	if n := team.Jobs(); n > 0 {
		jobs, jobHint = plural.Count(n, "job")+" running", c.Hint("next-job", "selects")
	}
	if n := team.Working(); n > 0 && !team.Shown {
		agents = plural.Count(n, "agent") + " working"
	}
	if jobs+agents == "" {
		return
	}
	row := takeBottom(area, rowIf(area.H >= 3)).Column()
	left, hint, click := muted("  "+layout.Dotted(jobs, agents)), muted(jobHint), (*state.State).NextJob
	if call := team.Selected(); call != nil {
		left, hint = append(left, layout.Ink(text.Muted, " · "), layout.Ink(text.Accent, call.Card.Title)), text.Line{layout.Ink(text.Accent, call.Hint)}
	} else {
		if agents != "" {
			hint = muted(layout.Dotted(jobHint, c.Hint("agents", "shows agents")))
		}
		hint = fitting(row.W-left.Width()-3, hint, nil)
	}
	if jobs == "" {
		click = (*state.State).ToggleRoster
	}
	c.put(row, layout.Spread(left, hint, row.W-1))
	if row.H > 0 {
		c.onClick(row, click)
	}
}

// todos pins the part of the model's list that is around the step in hand.
func (c *canvas) todos(area *layout.Rect) {
	todos := c.Tab().Todos()
	rows := takeBottom(area, min(len(todos), maxTodoRows, area.H/4)).Column()
	if rows.H == 0 {
		return
	}
	done, current := 0, len(todos)-1
	for i, todo := range slices.Backward(todos) {
		if todo.Status == "done" {
			done++
		} else if todo.Status == "doing" || todos[current].Status != "doing" {
			current = i
		}
	}
	progress := muted(fmt.Sprintf("%d of %d done", done, len(todos)))
	for y, todo := range todos[around(current, rows.H, len(todos)):][:rows.H] {
		c.put(rows.Row(y), layout.Spread(todoLine(todo), progress, rows.W-1))
		progress = nil
	}
}

func todoLine(todo sessions.Todo) text.Line {
	switch todo.Status {
	case "done":
		return text.Line{layout.Ink(text.Success, "  ✓ "), layout.Ink(text.Muted, todo.Text)}
	case "doing":
		return text.Line{layout.Ink(text.Accent, "  ▸ "), layout.Bold(text.Default, todo.Text)}
	}
	return muted("  ○ " + todo.Text)
}
