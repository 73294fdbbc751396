package view

import (
	"kicode/tui/layout"
	"kicode/tui/state"
	"kicode/tui/text"
)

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
		c.onClick(area.Row(y), func(s *state.State) { s.ClickSuggestion(suggestion.Label) })
	}
}
