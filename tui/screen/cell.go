package screen

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"kicode/tui/text"
)

// pen is how a cell is drawn.
type pen struct {
	fg, bg text.Color
	attr   text.Attr
	link   uint16 // an id in the table; 0 for none
}

// showsOnSpace reports whether a space shows more of the pen than its background.
func (p pen) showsOnSpace() bool {
	return p.attr&(text.Underline|text.Strike|text.Reverse) != 0 || p.link != 0
}

// cell is one cell of the screen. It has no pointers, so rows compare quickly.
type cell struct {
	// glyph is a character, covered, or the negated table id of a doubtful
	// cluster: one whose width terminals disagree about.
	glyph rune
	pen   pen
}

// covered is the glyph of a wide character's right half.
const covered rune = 0

const maxURL = 2048

func blank(bg text.Color) cell { return cell{' ', pen{bg: bg}} }

func (c cell) isBlank() bool { return c.glyph == ' ' && !c.pen.showsOnSpace() }

func (c cell) doubtful() bool { return c.glyph < 0 }

func fill(cells []cell, c cell) {
	for i := range cells {
		cells[i] = c
	}
}

// table numbers the links and doubtful clusters that cells refer to, from 1.
type table struct {
	ids     map[string]int
	strings []string
}

func (t *table) id(s string) int {
	id, ok := t.ids[s]
	if !ok {
		if t.ids == nil {
			t.ids = map[string]int{}
		}
		s = strings.Clone(s) // or the cell would keep a whole message alive
		t.strings = append(t.strings, s)
		id = len(t.strings)
		t.ids[s] = id
	}
	return id
}

// raster fills cells from a line, cleaned and clipped.
func (w *writer) raster(cells []cell, line text.Line) {
	x := 0
	for _, span := range line {
		ink := w.palette.pen(span.Style)
		ink.link = w.linkID(span.Style.Link)
		space := blank(ink.bg)
		if ink.showsOnSpace() {
			space.pen = ink
		}
		for rest := span.Text; rest != "" && x < len(cells); {
			cluster, width := text.First(rest)
			rest = rest[len(cluster):]
			switch {
			case width == 0:
			case cluster == " ", cluster == "\t", cluster == "\n", x+width > len(cells):
				fill(cells[x:min(x+width, len(cells))], space)
			default:
				cells[x] = cell{w.glyphID(text.Glyph(cluster), width), ink}
				fill(cells[x+1:x+width], cell{covered, ink})
			}
			x = min(x+width, len(cells))
		}
	}
	fill(cells[x:], blank(text.Default))
}

func (w *writer) glyphID(cluster string, width int) rune {
	r, size := utf8.DecodeRuneInString(cluster)
	alphabet, symbol := r < 0x590 || r >= 0x1e00 && r < 0x2000, r >= 0x2000 && r < 0x2c00 && width == 1
	cjk := r >= 0x3000 && r < 0x3100 || r >= 0x4e00 && r < 0xa000 || r >= 0xac00 && r < 0xd7a4 || r > 0xff00 && r <= 0xff60
	if size == len(cluster) && (alphabet || symbol || cjk) {
		return r
	}
	return rune(-w.table.id(cluster))
}

// linkID returns 0 for an address that a terminal should not be asked to open.
func (w *writer) linkID(url string) uint16 {
	if url == "" || len(url) > maxURL {
		return 0
	}
	scheme, _, _ := strings.Cut(url, "://")
	if scheme = strings.ToLower(scheme); scheme != "http" && scheme != "https" && scheme != "file" {
		return 0
	}
	if id := w.table.id(url); id <= math.MaxUint16 {
		return uint16(id)
	}
	return 0
}

// appendURL escapes every byte that may not stand inside an OSC.
func appendURL(out []byte, url string) []byte {
	for _, b := range []byte(url) {
		if b <= ' ' || b > '~' {
			out = fmt.Appendf(out, "%%%02X", b)
		} else {
			out = append(out, b)
		}
	}
	return out
}
