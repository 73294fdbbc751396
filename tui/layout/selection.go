package layout

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"kicode/tui/text"
)

// Cell is a place in a transcript that stays with its text as the view scrolls.
type Cell struct {
	entry  *Entry
	row, x int // row counts from the gap above the entry
}

// Range is the text from one cell to another, both included, as laid out at a width.
type Range struct {
	Anchor, Head Cell
	Width        int
}

// CellAt returns the cell nearest to a column and a row of a window that is not empty.
func (t *Transcript) CellAt(w Window, look Look, x, y int) Cell {
	if y < 0 {
		x, y = 0, 0
	} else if y >= len(w.Rows) {
		x, y = look.Width, len(w.Rows)-1
	}
	p := t.move(w.Top, y, look)
	if p.Entry >= len(t.Entries) {
		return Cell{}
	}
	return Cell{t.Entries[p.Entry], p.Row, x}
}

// place is a Cell whose entry has been found.
type place struct {
	Position
	x int
}

func (p Position) compare(q Position) int { return cmp.Or(p.Entry-q.Entry, p.Row-q.Row) }

// ends puts a range in order. It is void once its entries have gone or been wrapped anew.
func (t *Transcript) ends(r Range, look Look) (from, to place, ok bool) {
	if r.Anchor == r.Head || r.Width != look.Width {
		return from, to, false
	}
	find := func(c Cell) place { return place{Position{slices.Index(t.Entries, c.entry), c.row}, c.x} }
	if from, to = find(r.Anchor), find(r.Head); cmp.Or(from.compare(to.Position), from.x-to.x) > 0 {
		from, to = to, from
	}
	return from, to, from.Entry >= 0
}

// covered returns the cells of a row's words that lie between two places, widened to whole characters.
func covered(row Row, at Position, from, to place, look Look) (left, right int) {
	if row.Entry == nil || at.compare(from.Position) < 0 || at.compare(to.Position) > 0 {
		return 0, 0
	}
	first, last := row.words(look)
	if at == from.Position {
		first = max(first, from.x)
	}
	if at == to.Position {
		last = min(last, to.x+1)
	}
	x := 0
	for cluster, width := range text.Clusters(row.Line.String()) {
		if x <= first {
			left = x
		}
		if x += width; x > first && x-width < last && cluster != " " {
			right = x
		}
	}
	return left, max(left, right)
}

// words returns the cells of a row that are neither its rule nor the frame around code.
func (row Row) words(look Look) (first, last int) {
	if row.Code == nil {
		return row.Entry.shape(look).edge.Width(), math.MaxInt
	}
	line := row.Line
	if label := len(line) - 1; line[label].Style.FG == text.Muted && line[label].Text == row.Code.Language+" " {
		line = line[:label]
	}
	frame := slices.IndexFunc(line, func(span text.Span) bool { return span.Style.BG == text.Surface })
	return line[:max(frame, 0)].Width() + 1, line.Width()
}

// Highlighted returns a row of a window for each of its own, with a range marked.
func (t *Transcript) Highlighted(w Window, r Range, look Look) []text.Line {
	lines := make([]text.Line, len(w.Rows))
	from, to, ok := t.ends(r, look)
	for y, row := range w.Rows {
		if lines[y] = row.Line; !ok {
			continue
		}
		if left, right := covered(row, t.move(w.Top, y, look), from, to, look); left < right {
			marked := text.Plain(row.Line.Cut(left, right).String(), text.Style{Attr: text.Reverse})
			lines[y] = slices.Concat(row.Line.Cut(0, left), marked, row.Line.Cut(right, look.Width))
		}
	}
	return lines
}

// Text returns what Highlighted marks, in view or not, with a line for each row.
func (t *Transcript) Text(r Range, look Look) string {
	from, to, ok := t.ends(r, look)
	var lines []string
	for i := from.Entry; ok && i <= to.Entry; i++ {
		first, last := 0, t.height(i, look)
		if i == from.Entry {
			first = min(from.Row, last)
		}
		if i == to.Entry {
			last = min(to.Row+1, last)
		}
		var w Window
		t.draw(&w, i, look, first, last)
		for y, row := range w.Rows {
			lines = append(lines, row.Line.Cut(covered(row, Position{i, first + y}, from, to, look)).String())
		}
	}
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}
