package view

import (
	"fmt"
	"strings"

	"kicode/tui/layout"
	"kicode/tui/state"
	"kicode/tui/text"
)

func (c *canvas) list(area layout.Rect, list *state.List) {
	inside := inBox(area)
	room := inside.H
	notes := c.listNotes(list, inside.W)
	rows, searchRows := take(&room, 1), take(&room, 1)
	filterRows := take(&room, rowIf(len(list.Filters) > 0))
	rows += take(&room, min(len(list.Lines), 3)-1)
	notes = notes[:take(&room, len(notes))]
	air := rowIf(c.height >= roomy)
	take(&room, air+air*rowIf(len(notes) > 0))
	rows += take(&room, min(len(list.Lines), 30)-rows)
	area.H -= room
	inside.H -= room

	// The window follows the cursor, and keeps the heading above its row in view.
	top := min(list.Top, list.Cursor-rowIf(rows > 1), len(list.Lines)-rows)
	top = max(top, list.Cursor-max(rows, 1)+1, 0)
	shown := list.Lines[top:min(top+rows, len(list.Lines))]
	// A heading over none of its rows would read as an empty group.
	for len(shown) > 0 && shown[len(shown)-1].Row == nil {
		shown = shown[:len(shown)-1]
	}
	c.box(area, list.Title, leftOut(list, shown))
	c.onWheel(area, func(s *state.State, rows int) { list.Move(s, rows) })

	if search := takeTop(&inside, searchRows); search.H > 0 {
		lines, caret := field(&list.Search, layout.Ink(text.Accent, "› "), "Search", search.W, 1)
		c.put(search, lines[0].On(text.Surface))
		c.caret(search.X+caret.X, search.Y)
	}
	c.filters(takeTop(&inside, filterRows), list)
	takeTop(&inside, air)
	body := takeTop(&inside, rows)
	c.drawn.Body, c.drawn.ListTop = body, top
	for y, line := range shown {
		if line.Row == nil {
			c.put(body.Row(y), text.Line{layout.Bold(text.Secondary, line.Heading)}.On(text.Surface))
			continue
		}
		c.listRow(body.Row(y), list, line, top+y == list.Cursor)
		c.onClick(body.Row(y), func(s *state.State) { list.Pick(s, top+y) })
	}
	if len(shown) == 0 && (list.Note == "" || !list.Search.Empty() && !strings.HasSuffix(list.Note, "…")) {
		c.put(body, muted("  nothing matches").On(text.Surface))
	}
	foot := takeBottom(&inside, len(notes))
	for y, note := range notes {
		c.put(foot.Row(y), note.On(text.Surface))
	}
}

// leftOut counts the rows of a list that are out of view.
func leftOut(list *state.List, shown []state.ListLine) string {
	if len(shown) == len(list.Lines) {
		return ""
	}
	hidden := list.Lines[len(list.Lines)-1].Number
	for _, line := range shown {
		hidden -= rowIf(line.Row != nil)
	}
	return fmt.Sprintf("%d more", hidden)
}

// listNotes are the lines under a list, the most needed first.
func (c *canvas) listNotes(list *state.List, width int) []text.Line {
	var notes []text.Line
	row, _ := list.Selected()
	hints := strings.Split(list.Hint, " · ")
	for _, key := range list.Keys {
		if key.Label != "" {
			hints = append(hints, key.Key+" "+key.Label)
		}
	}
	if len(list.Filters) > 0 {
		hints = append(hints, "tab filter")
	}
	for _, note := range []text.Line{c.flash(), text.Plain(list.Note, text.Style{FG: text.Warning}), text.Plain(row.Help, text.Style{})} {
		if note != nil {
			notes = append(notes, text.Wrap(note.Truncate(3*width), width)...)
		}
	}
	// A key and its label stay on one row.
	rows := []string{""}
	for _, hint := range hints {
		if joined := layout.Dotted(rows[len(rows)-1], hint); text.Width(joined) <= width {
			rows[len(rows)-1] = joined
		} else {
			rows = append(rows, hint)
		}
	}
	for _, row := range rows {
		if row != "" {
			notes = append(notes, muted(row).Truncate(width))
		}
	}
	return notes
}

func (c *canvas) filters(area layout.Rect, list *state.List) {
	x := area.X + 1
	for i, filter := range list.Filters {
		tab := muted(" " + filter.Name + " ").On(text.Surface)
		if i == list.Filter {
			tab = text.Line{layout.Bold(text.Accent, "["+filter.Name+"]")}.On(text.Surface)
		}
		if area.H > 0 && x+tab.Width() <= area.X+area.W {
			x = c.button(x, area.Y, tab, func(s *state.State) { list.SetFilter(s, i) })
		}
	}
}

func (c *canvas) listRow(area layout.Rect, list *state.List, line state.ListLine, selected bool) {
	row := line.Row
	number, label, detail, background := layout.Space(2), layout.Ink(text.Default, row.Label), muted(row.Detail), text.Surface
	if line.Number <= 9 && list.Search.Empty() {
		number = layout.Ink(text.Muted, fmt.Sprint(line.Number, " "))
	}
	if row.Disabled != "" {
		label, detail = layout.Ink(text.Muted, row.Label), text.Plain(row.Disabled, text.Style{FG: text.Warning})
	}
	label.Style.Link = row.Link
	if selected {
		number, label.Style.Attr, background = layout.Bold(text.Accent, "› "), text.Bold, text.Highlight
	}
	mark := layout.Ink(text.Success, row.Mark)
	if row.Current {
		mark = layout.Ink(text.Accent, "●")
	}
	left := append(text.Line{number, mark}.Pad(4, text.Style{}), label)
	// The detail gives way to the label, down to a third of the row.
	detail = detail.Truncate(max(area.W-left.Width()-2, area.W/3))
	c.fill(area, layout.Spread(left, detail, area.W), background)
}
