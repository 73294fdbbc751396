package view

import (
	"fmt"
	"slices"

	"kicode/tui/editor"
	"kicode/tui/layout"
	"kicode/tui/state"
	"kicode/tui/text"
)

// form draws the model's questions in at most room rows at the bottom of an area.
func (c *canvas) form(area *layout.Rect, room int, form *state.Form) {
	width := inBlock(area.Column()).W
	question := text.Wrap(text.Line{layout.Bold(text.Default, form.Questions[form.Current].Question)}.Truncate(8*width), width)
	options := c.options(form, width, true)
	if len(question)+len(options.lines)+2 > room {
		options = c.options(form, width, false)
	}
	optionRows, questionRows := take(&room, 1), take(&room, 1)
	optionRows += take(&room, min(len(options.lines), 3)-1)
	questionRows += take(&room, len(question)-1)
	stripRows := take(&room, rowIf(len(form.Questions) > 1))
	optionRows += take(&room, len(options.lines)-optionRows)
	stripRows += take(&room, 1-stripRows)
	hintRows := take(&room, 1)
	gap := make([]text.Line, rowIf(room >= 5))

	hint := "↑↓ select · enter confirm"
	if form.Own != nil {
		hint = "enter confirm · esc back"
	} else if len(form.Questions) > 1 {
		hint = "tab next · " + hint
	}
	first := around(options.cursor, optionRows, len(options.lines))
	above := slices.Concat(gap, []text.Line{strip(form, width)}[:stripRows], gap, question[:questionRows], gap)
	lines := slices.Concat(above, options.lines[first:first+optionRows], gap, []text.Line{muted(hint)}[:hintRows], gap)
	box := takeBottom(area, len(lines)).Column()
	c.block(box, text.Info, lines)
	for y := range optionRows {
		c.onClick(box.Row(len(above)+y), func(s *state.State) { form.Pick(s, options.owners[first+y]) })
	}
	if form.Own != nil {
		c.caret(box.X+2+options.caretX, box.Y+len(above)+options.cursor-first)
	}
}

// strip names the questions, and shows which are left.
func strip(form *state.Form, width int) text.Line {
	var line text.Line
	var current text.Span
	for i, question := range form.Questions {
		name := question.Header
		if name == "" {
			name = fmt.Sprint("Question ", i+1)
		}
		span := layout.Ink(text.Muted, name)
		if i == form.Current {
			span = layout.Bold(text.Info, name)
			current = span
		}
		if line = append(line, span); form.Answers[i] != "" {
			line = append(line, layout.Ink(text.Success, " ✓"))
		}
		line = append(line, layout.Space(3))
	}
	line = append(line, layout.Ink(text.Muted, "Submit"))
	titled := append(text.Line{layout.Bold(text.Default, "Questions"), layout.Ink(text.Border, " │ ")}, line...)
	return fitting(width, titled, line, text.Line{layout.Ink(text.Muted, fmt.Sprintf("%d/%d ", form.Current+1, len(form.Questions))), current})
}

// optionLines are the rows of a question's options, and the option that each belongs to.
type optionLines struct {
	lines          []text.Line
	owners         []int
	cursor, caretX int
}

// options lays out the current question's options, with every description or only the cursor's.
func (c *canvas) options(form *state.Form, width int, describeAll bool) optionLines {
	var out optionLines
	options, answer := form.Questions[form.Current].Options, form.Answers[form.Current]
	for i := range len(options) + 1 {
		number, label := layout.Ink(text.Muted, fmt.Sprintf("  %d. ", i+1)), layout.Ink(text.Default, "Type your own answer")
		if i < len(options) {
			label.Text = options[i].Label
		}
		if i == form.Cursor {
			color := text.Muted
			if c.Armed() {
				color = text.Accent
			}
			number, label, out.cursor = layout.Bold(color, fmt.Sprintf("› %d. ", i+1)), layout.Bold(color, label.Text), len(out.lines)
		}
		indent := text.Width(number.Text)
		lines := []text.Line{{number, label}}
		switch {
		case i == len(options) && form.Own != nil:
			var caret editor.Layout
			lines, caret = field(form.Own, number, "Type your own answer", width, 3)
			out.cursor, out.caretX = len(out.lines)+caret.Y, caret.X
		case i == len(options):
			if written := form.Written[form.Current]; written != "" {
				lines[0] = append(lines[0], layout.Ink(text.Muted, ": "+written))
			}
		case options[i].Label == answer:
			lines[0] = append(lines[0], layout.Ink(text.Success, " ✓"))
		}
		if i < len(options) && options[i].Description != "" && (describeAll || i == form.Cursor) {
			for _, row := range text.Wrap(muted(options[i].Description).Truncate(4*width), width-indent) {
				lines = append(lines, append(text.Line{layout.Space(indent)}, row...))
			}
		}
		out.lines = append(out.lines, lines...)
		out.owners = append(out.owners, slices.Repeat([]int{i}, len(lines))...)
	}
	return out
}
