// Package screen turns frames of styled text into the bytes that make a
// terminal show them.
package screen

import (
	"fmt"
	"strings"

	"kicode/tui/picture"
	"kicode/tui/text"
	"kicode/tui/theme"
)

// Frame is everything on the screen at one moment.
type Frame struct {
	Rows     []text.Line
	Cursor   Cursor
	Theme    *theme.Theme // nil is the default theme
	Pictures []Picture
}

// Cursor is the caret's cell, counted from 0.
type Cursor struct {
	X, Y    int
	Visible bool
}

// Picture places an image by its top left cell. It is drawn only while all of
// its cells are on the screen and blank, so a panel or an edge hides it.
type Picture struct {
	X, Y  int
	Image *picture.Image
}

// Dump returns the frame's rows, clipped to w cells, each ending in a line
// feed. At depth Plain there are no escape codes and no trailing spaces.
func Dump(frame Frame, w int, depth Depth) string {
	out := writer{palette: newPalette(frame.Theme, depth)}
	var rows strings.Builder
	cells := make([]cell, max(w, 0))
	for _, line := range frame.Rows {
		out.buf, out.penKnown = out.buf[:0], false
		out.raster(cells, line)
		for _, c := range cells {
			if depth != Plain && c.glyph != covered {
				out.setPen(c.pen)
			}
			out.glyph(c.glyph)
		}
		if depth == Plain {
			rows.WriteString(strings.TrimRight(string(out.buf), " "))
		} else {
			out.setLink(0)
			rows.Write(append(out.buf, "\x1b[0m"...))
		}
		rows.WriteByte('\n')
	}
	return rows.String()
}

// Describe returns the frame for a golden file: its rows, with each styled run
// as ‹accent on surface bold|text›, then the cursor and the pictures.
func Describe(frame Frame, w int) string {
	var out strings.Builder
	for _, line := range frame.Rows {
		var row strings.Builder
		for line = line.Cut(0, w); len(line) > 0; {
			style, n := line[0].Style, 1
			for n < len(line) && line[n].Style == style {
				n++
			}
			if style == (text.Style{}) {
				row.WriteString(line[:n].String())
			} else {
				fmt.Fprintf(&row, "‹%s|%s›", describeStyle(style), line[:n])
			}
			line = line[n:]
		}
		out.WriteString(strings.TrimRight(row.String(), " ") + "\n")
	}
	if frame.Cursor.Visible {
		fmt.Fprintf(&out, "cursor %d,%d\n", frame.Cursor.X, frame.Cursor.Y)
	}
	for _, p := range frame.Pictures {
		fmt.Fprintf(&out, "picture %d,%d %dx%d\n", p.X, p.Y, p.Image.Cols, p.Image.Rows)
	}
	return out.String()
}

var slotNames = [text.Colors]string{
	text.Muted: "muted", text.Accent: "accent", text.Secondary: "secondary", text.Success: "success",
	text.Warning: "warning", text.Danger: "danger", text.Info: "info", text.Border: "border",
	text.Keyword: "keyword", text.String: "string", text.Number: "number", text.Comment: "comment",
	text.Function: "function", text.Type: "type", text.Surface: "surface", text.Highlight: "highlight",
	text.AddedLine: "added", text.RemovedLine: "removed",
}

func describeStyle(style text.Style) string {
	var words []string
	if style.FG != text.Default {
		words = append(words, slotNames[style.FG])
	}
	if style.BG != text.Default {
		words = append(words, "on", slotNames[style.BG])
	}
	for _, a := range attributes {
		if style.Attr&a.bit != 0 {
			words = append(words, a.name)
		}
	}
	if style.Link != "" {
		words = append(words, "link="+text.Reveal(style.Link))
	}
	return strings.Join(words, " ")
}
