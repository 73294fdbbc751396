package screen

import (
	"cmp"
	"slices"

	"kicode/tui/text"
)

// A stroke draws a run of one row with one pen. A frame's strokes are drawn
// pen by pen rather than row by row, because moving the cursor takes a third
// of the bytes of changing a colour.
type stroke struct {
	kind        strokeKind
	pen         pen
	y, from, to int
}

// strokeKind is in the order of drawing.
type strokeKind uint8

const (
	clearRow strokeKind = iota
	erase
	write
	writeDoubtful
)

const (
	minErase  = 6 // stale blanks for which erasing beats writing spaces
	maxBridge = 4 // right cells for which writing again beats moving over them
)

// planRow adds the strokes that turn a shown row into the wanted one.
func (p *Painter) planRow(y int) {
	want, shown := p.want[y].cells, p.shown[y].cells
	if p.shown[y].known && slices.Equal(want, shown) {
		return
	}
	// A doubtful cluster may spill over its neighbours, so its row is never patched.
	doubtful := slices.ContainsFunc(want, cell.doubtful)
	if !p.shown[y].known || doubtful || slices.ContainsFunc(shown, cell.doubtful) {
		p.strokes = append(p.strokes, stroke{clearRow, pen{}, y, 0, p.width})
		fill(shown, blank(text.Default))
	}
	if doubtful {
		p.strokes = append(p.strokes, stroke{writeDoubtful, pen{}, y, 0, p.width})
	} else {
		p.planErasing(y)
		p.planWriting(y)
	}
	copy(shown, want)
	p.shown[y].known, p.shown[y].fingerprint = true, p.want[y].fingerprint
}

// planErasing erases, in each stretch of one background, from the first stale
// blank to the last, if that spares more cells than it spoils.
func (p *Painter) planErasing(y int) {
	want, shown := p.want[y].cells, p.shown[y].cells
	for x := 0; x < len(want); {
		if want[x] == shown[x] || !want[x].isBlank() {
			x++
			continue
		}
		empty, from, to := want[x], x, x
		gain, best := 0, 0
		for ; x < len(want) && want[x].pen.bg == empty.pen.bg; x++ {
			switch stale := want[x] != shown[x]; {
			case stale && want[x] == empty:
				if gain++; gain > best {
					best, to = gain, x+1
				}
			case !stale && want[x] != empty:
				gain--
			}
		}
		if best < minErase {
			continue
		}
		if !slices.ContainsFunc(want[to:], func(c cell) bool { return c != empty }) {
			to = len(want)
		}
		p.strokes = append(p.strokes, stroke{erase, empty.pen, y, from, to})
		fill(shown[from:to], empty)
		x = to
	}
}

func (p *Painter) planWriting(y int) {
	want, shown := p.want[y].cells, p.shown[y].cells
	for x := 0; x < len(want); {
		if want[x] == shown[x] {
			x++
			continue
		}
		s := stroke{write, want[x].pen, y, x, x + 1}
		inked := !want[x].isBlank()
		for x++; x < len(want) && x-s.to <= maxBridge; x++ {
			c := want[x]
			if c.pen.bg != s.pen.bg {
				break
			}
			if !inked && !c.isBlank() && !c.pen.showsOnSpace() {
				s.pen, inked = c.pen, true
			}
			if c.pen != s.pen && (!c.isBlank() || s.pen.showsOnSpace()) {
				break
			}
			if c != shown[x] || c.glyph == covered && x == s.to {
				s.to = x + 1
			}
		}
		p.strokes, x = append(p.strokes, s), s.to
	}
}

func (s stroke) rank() uint64 {
	return uint64(s.kind)<<24 | uint64(s.pen.bg)<<16 | uint64(s.pen.fg)<<8 | uint64(s.pen.attr)
}

func (p *Painter) drawStrokes() {
	slices.SortFunc(p.strokes, func(a, b stroke) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), a.y-b.y, a.from-b.from)
	})
	out := &p.out
	for _, s := range p.strokes {
		out.moveTo(s.from, s.y)
		switch s.kind {
		case clearRow, erase:
			out.setFill(s.pen.bg)
			if s.to == p.width {
				out.raw("\x1b[K")
			} else {
				out.csi(s.to-s.from, 'X')
			}
		case write:
			p.drawCells(s)
		case writeDoubtful:
			p.drawDoubtful(s.y)
		}
		out.setLink(0)
	}
}

func (p *Painter) drawCells(s stroke) {
	cells := p.want[s.y].cells[s.from:s.to]
	if slices.ContainsFunc(cells, func(c cell) bool { return !c.isBlank() }) {
		p.out.setPen(s.pen)
	} else {
		p.out.setFill(s.pen.bg)
	}
	for _, c := range cells {
		p.out.glyph(c.glyph)
	}
	p.out.x = s.to
	if s.to == p.width { // terminals differ on where the last column leaves the cursor
		p.out.x = 0
		p.out.raw("\r")
	}
}

// drawDoubtful draws a row from left to right, placing the cursor afresh after
// each doubtful cluster, so that a terminal's own idea of its width moves nothing.
func (p *Painter) drawDoubtful(y int) {
	cells := p.want[y].cells
	end := len(cells)
	for end > 1 && cells[end-1] == blank(text.Default) {
		end--
	}
	for x := 0; x < end; {
		s := stroke{write, cells[x].pen, y, x, x + 1}
		for s.to < end && (cells[s.to].glyph == covered ||
			cells[s.to].pen == s.pen && !cells[s.to].doubtful() && !cells[x].doubtful()) {
			s.to++
		}
		p.out.moveTo(x, y)
		if cells[x].doubtful() {
			p.out.setFill(s.pen.bg)
			p.out.csi(s.to-x, 'X') // in case the terminal draws it narrower
		}
		if p.drawCells(s); cells[x].doubtful() {
			p.out.forgetCursor()
		}
		x = s.to
	}
	if end < len(cells) { // in case it drew one wider
		p.out.moveTo(end, y)
		p.out.setFill(text.Default)
		p.out.raw("\x1b[K")
	}
}
