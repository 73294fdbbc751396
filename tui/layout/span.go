package layout

import (
	"strings"

	"kicode/tui/text"
)

// Ink returns words in a colour.
func Ink(color text.Color, words string) text.Span {
	return text.Span{Text: words, Style: text.Style{FG: color}}
}

// Bold returns words in a colour, in bold.
func Bold(color text.Color, words string) text.Span {
	return text.Span{Text: words, Style: text.Style{FG: color, Attr: text.Bold}}
}

// Space returns n blank cells.
func Space(n int) text.Span { return text.Span{Text: strings.Repeat(" ", max(n, 0))} }

// Spread returns a row of exactly width cells with a line at each end. The left one gives way first.
func Spread(left, right text.Line, width int) text.Line {
	right = right.Truncate(width)
	room := width - right.Width()
	if len(right) > 0 {
		left = left.Truncate(room - 1)
	} else {
		left = left.Truncate(room)
	}
	return append(left.Pad(room, text.Style{}), right...)
}

// Mode returns the name and the colour of a session's mode.
func Mode(mode string) (string, text.Color) {
	if mode == "plan" {
		return "Plan", text.Warning
	}
	return "Build", text.Accent
}
