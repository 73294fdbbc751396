// Package layout turns a conversation into rows, at a cost that follows what
// is visible. It lies beneath both state and view, and does no I/O.
package layout

import (
	"fmt"
	"strings"
	"time"

	"kicode/tui/text"
)

// Rect is an area of the screen, in cells.
type Rect struct{ X, Y, W, H int }

// Contains reports whether a cell is in the area.
func (r Rect) Contains(x, y int) bool { return x >= r.X && x < r.X+r.W && y >= r.Y && y < r.Y+r.H }

// Row returns the area's nth row.
func (r Rect) Row(n int) Rect { return Rect{r.X, r.Y + n, r.W, 1} }

// Column returns the area without its gutters, which close on a narrow screen.
func (r Rect) Column() Rect {
	if r.W < 50 {
		return r
	}
	return Rect{r.X + 2, r.Y, r.W - 4, r.H}
}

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

// Dotted joins the parts that are not empty with middle dots.
func Dotted(parts ...string) string {
	var joined string
	for _, part := range parts {
		if part != "" && joined != "" {
			joined += " · "
		}
		joined += part
	}
	return joined
}

// Tokens returns a count in a few cells: "950", "304.8K", "1M".
func Tokens(n int) string {
	switch {
	case n < 1000:
		return fmt.Sprint(n)
	case n < 999_950:
		return strings.TrimSuffix(fmt.Sprintf("%.1f", float64(n)/1e3), ".0") + "K"
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", float64(n)/1e6), ".0") + "M"
}

// Duration returns a finished length of time in a few cells: "3.9s", "2m 05s".
func Duration(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.1fs", max(d.Seconds(), 0.1))
	}
	return Clock(d)
}

// Clock returns a length of time that is still running, in whole seconds at most.
func Clock(d time.Duration) string {
	seconds := int(max(d, 0).Seconds())
	switch {
	case seconds < 60:
		return fmt.Sprintf("%ds", seconds)
	case seconds < 3600:
		return fmt.Sprintf("%dm %02ds", seconds/60, seconds%60)
	}
	return fmt.Sprintf("%dh %02dm", seconds/3600, seconds/60%60)
}

// Changed returns the counts of a diff's lines: "+3 −1".
func Changed(added, removed int) string { return fmt.Sprintf("+%d −%d", added, removed) }
