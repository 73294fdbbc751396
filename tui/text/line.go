package text

import (
	"slices"
	"strings"
)

const ellipsis = "…"

// Plain returns s as a line in one style.
func Plain(s string, style Style) Line {
	if s == "" {
		return nil
	}
	return Line{{s, style}}
}

// Width returns the cells that the line takes.
func (l Line) Width() int {
	width := 0
	for _, span := range l {
		width += Width(span.Text)
	}
	return width
}

// String returns the line's text without its styles.
func (l Line) String() string {
	if len(l) == 1 {
		return l[0].Text
	}
	var out strings.Builder
	for _, span := range l {
		out.WriteString(span.Text)
	}
	return out.String()
}

// Truncate returns the line cleaned and at most w cells wide, ending in an
// ellipsis if anything was cut. Its cost follows w, not the line's length.
// A line that needs no change is not copied.
func (l Line) Truncate(w int) Line {
	if w <= 0 {
		return nil
	}
	room, clean := w, true
	for _, span := range l {
		size, width := fit(span.Text, room)
		if size < len(span.Text) {
			return append(l.Cut(0, w-1), Span{ellipsis, span.Style})
		}
		room, clean = room-width, clean && isOneRow(span.Text)
	}
	if clean {
		return slices.Clip(l)
	}
	return l.Cut(0, w)
}

// Cut returns the cells in [from, to), cleaned. Spaces stand for the part of a
// wide character that an edge cuts through.
func (l Line) Cut(from, to int) Line {
	from = max(from, 0)
	out := make(Line, 0, max(0, min(len(l), to-from))+1)
	x := 0
	for _, span := range l {
		if x >= to || from >= to {
			break
		}
		rest, kept := span.Text, ""
		if x < from {
			size, width := fit(rest, from-x)
			rest, x = rest[size:], x+width
			if x < from && rest != "" {
				cluster, width := First(rest)
				rest, x = rest[len(cluster):], x+width
				kept = spaces(min(x, to) - from)
			}
		}
		if x < to {
			size, width := fit(rest, to-x)
			kept += oneRow(rest[:size])
			if x += width; size < len(rest) {
				kept += spaces(to - x)
				x = to
			}
		}
		if kept != "" {
			out = append(out, Span{kept, span.Style})
		}
	}
	return out
}

func isOneRow(s string) bool { return Clean(s) == s && !strings.Contains(s, "\n") }

// oneRow cleans s for a single row without changing its width.
func oneRow(s string) string {
	if isOneRow(s) {
		return s
	}
	var out strings.Builder
	for cluster, width := range Clusters(s) {
		if width > 0 {
			out.WriteString(Glyph(cluster))
		}
	}
	return out.String()
}

// Pad returns the line filled out to w cells with spaces in style. A wider
// line is returned as it is.
func (l Line) Pad(w int, style Style) Line {
	gap := w - l.Width()
	if gap <= 0 {
		return l
	}
	return append(append(make(Line, 0, len(l)+1), l...), Span{spaces(gap), style})
}

// On returns a copy of the line in which spans without a background have bg.
func (l Line) On(bg Color) Line {
	out := slices.Clone(l)
	for i := range out {
		if out[i].Style.BG == Default {
			out[i].Style.BG = bg
		}
	}
	return out
}

// spaces relies on strings.Repeat not allocating for short runs of spaces.
func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }
