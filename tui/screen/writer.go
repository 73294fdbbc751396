package screen

import (
	"strconv"
	"unicode/utf8"

	"kicode/tui/text"
)

// writer builds escape codes, and leaves out those that would change nothing.
type writer struct {
	buf     []byte
	palette *palette
	table   table

	pen      pen
	penKnown bool
	x, y     int // of the cursor; y is -1 if that is unknown
}

func (w *writer) raw(s string) { w.buf = append(w.buf, s...) }

// csi writes a sequence whose one parameter defaults to 1.
func (w *writer) csi(n int, final byte) {
	w.raw("\x1b[")
	if n != 1 {
		w.buf = strconv.AppendInt(w.buf, int64(n), 10)
	}
	w.buf = append(w.buf, final)
}

func (w *writer) csi2(a, b int, final byte) {
	w.buf = strconv.AppendInt(append(w.buf, "\x1b["...), int64(a), 10)
	w.buf = strconv.AppendInt(append(w.buf, ';'), int64(b), 10)
	w.buf = append(w.buf, final)
}

func (w *writer) forgetCursor() { w.y = -1 }

// moveTo moves the cursor by the shortest way. A line feed only goes down,
// since the terminal is raw, and never scrolls, since there is a row to go to.
func (w *writer) moveTo(x, y int) {
	const maxFeeds = 3
	down, right := y-w.y, x-w.x
	if w.y < 0 || down < 0 || down > maxFeeds {
		w.csi2(y+1, x+1, 'H')
	} else {
		w.raw("\n\n\n"[:down])
		switch {
		case right == 0:
		case x == 0:
			w.raw("\r")
		case right == -1:
			w.raw("\b")
		case right > 0:
			w.csi(right, 'C')
		default:
			w.csi(x+1, 'G')
		}
	}
	w.x, w.y = x, y
}

func (w *writer) glyph(glyph rune) {
	switch {
	case glyph < 0:
		w.raw(w.table.strings[-glyph-1])
	case glyph != covered:
		w.buf = utf8.AppendRune(w.buf, glyph)
	}
}

func (w *writer) setLink(id uint16) {
	if id == w.pen.link {
		return
	}
	w.raw("\x1b]8;;")
	if id != 0 {
		w.buf = appendURL(w.buf, w.table.strings[id-1])
	}
	w.raw("\x1b\\")
	w.pen.link = id
}

func (w *writer) setPen(to pen) {
	w.setLink(to.link)
	if w.penKnown && to == w.pen {
		return
	}
	start := len(w.buf)
	w.raw("\x1b[")
	param := func(code string) {
		if code != "" {
			w.buf = append(append(w.buf, code...), ';')
		}
	}
	had := w.pen.attr
	if !w.penKnown {
		param("0")
		had = 0
	}
	for _, a := range attributes {
		if had&^to.attr&a.bit != 0 {
			param(a.off)
			if a.off == "22" { // one code ends both
				had &^= text.Bold | faint
			}
		}
	}
	for _, a := range attributes {
		if to.attr&^had&a.bit != 0 {
			param(a.on)
		}
	}
	if fg := w.palette.fg[to.fg]; !w.penKnown || fg != w.palette.fg[w.pen.fg] {
		param(fg)
	}
	if bg := w.palette.bg[to.bg]; !w.penKnown || bg != w.palette.bg[w.pen.bg] {
		param(bg)
	}
	if last := len(w.buf) - 1; w.buf[last] == ';' {
		w.buf[last] = 'm'
	} else {
		w.buf = w.buf[:start]
	}
	w.pen, w.penKnown = to, true
}

// setFill readies the pen for blanks, on which the text's colour does not show.
func (w *writer) setFill(bg text.Color) {
	to := pen{fg: w.pen.fg, bg: bg}
	if !w.pen.showsOnSpace() {
		to.attr = w.pen.attr
	}
	w.setPen(to)
}
