package layout

import (
	"slices"

	"kicode/tui/markdown"
	"kicode/tui/text"
)

// Position is a row of an entry, counted from the first row of the gap above it.
type Position struct{ Entry, Row int }

// Transcript is a list of entries and the place that the user is looking at.
type Transcript struct {
	Entries []*Entry
	// Held is set while the view stays at Top. Otherwise it follows the end.
	Held bool
	Top  Position
}

// Hold keeps the view at a position, however the conversation goes on.
func (t *Transcript) Hold(top Position) { t.Held, t.Top = true, top }

// Prepend adds older entries, and leaves the view where it was.
func (t *Transcript) Prepend(older []*Entry) {
	t.Entries = slices.Concat(older, t.Entries)
	t.Top.Entry += len(older)
}

// Remove drops an entry that is near the end.
func (t *Transcript) Remove(e *Entry) {
	for i, other := range slices.Backward(t.Entries) {
		if other == e {
			t.Entries = slices.Delete(t.Entries, i, i+1)
			return
		}
	}
}

// gap is the number of rows above an entry, and whether the rule of a run of calls goes through them.
func (t *Transcript) gap(i int, look Look) (rows int, ruled bool) {
	e := t.Entries[i]
	for _, above := range slices.Backward(t.Entries[:i]) {
		switch {
		case above.hidden(look):
			continue
		case e.Kind == Call && above.Kind == Call && look.ToolGrouping != "off":
			if above.shape(look).height() > 1 {
				return min(look.Spacing.Entry, 1), true
			}
			return 0, false
		case e.Kind == Request || above.Kind == Request:
			return look.Spacing.Entry + look.Spacing.Turn, false
		}
		return look.Spacing.Entry, false
	}
	return 0, false
}

func (t *Transcript) height(i int, look Look) int {
	if t.Entries[i].hidden(look) {
		return 0
	}
	gap, _ := t.gap(i, look)
	return gap + t.Entries[i].shape(look).height()
}

// move returns the position some rows down or up, stopping at either end.
func (t *Transcript) move(p Position, rows int, look Look) Position {
	for p.Row += rows; p.Row < 0; p.Row += t.height(p.Entry, look) {
		if p.Entry--; p.Entry < 0 {
			return Position{}
		}
	}
	for ; p.Entry < len(t.Entries); p.Entry++ {
		height := t.height(p.Entry, look)
		if p.Row < height {
			return p
		}
		p.Row -= height
	}
	return Position{Entry: len(t.Entries)}
}

// top is the first row in a view of some height, and whether the view reaches the end.
func (t *Transcript) top(look Look, height int) (top Position, atEnd bool) {
	if t.Held && t.Top.Entry < len(t.Entries) {
		// The entry may have shrunk since, with a fold or a wider screen.
		top = Position{t.Top.Entry, min(t.Top.Row, max(t.height(t.Top.Entry, look)-1, 0))}
		if t.move(top, height, look).Entry < len(t.Entries) {
			return top, false
		}
	}
	return t.move(Position{Entry: len(t.Entries)}, -height, look), true
}

// Scroll moves a view of some height down or up by rows. At the end it follows again.
func (t *Transcript) Scroll(rows int, look Look, height int) {
	top, _ := t.top(look, height)
	t.Hold(t.move(top, rows, look))
	_, atEnd := t.top(look, height)
	t.Held = !atEnd
}

// Row is one row of a Window.
type Row struct {
	markdown.Row
	Entry *Entry // nil in a gap
}

// Excerpt is the rows of an answer that are in view.
type Excerpt struct {
	Doc             *markdown.Doc
	Width, From, To int
}

// Window is the part of a transcript that is in view.
type Window struct {
	Rows     []Row
	Top      Position
	AtEnd    bool
	Excerpts []Excerpt
	// Above and Below count the rows out of view. They are estimates beyond the nearest entries.
	Above, Below int
}

// Window lays out at most height rows.
func (t *Transcript) Window(look Look, height int) Window {
	var w Window
	if len(t.Entries) > 0 {
		w.Rows = make([]Row, 0, max(height, 0))
	}
	w.Top, w.AtEnd = t.top(look, height)
	i, from := w.Top.Entry, w.Top.Row
	for ; i < len(t.Entries) && len(w.Rows) < height; i, from = i+1, 0 {
		if !t.Entries[i].hidden(look) {
			w.Below = t.draw(&w, i, look, from, from+height-len(w.Rows))
		}
	}
	w.Above = w.Top.Row + t.estimate(w.Top.Entry-1, -1, look)
	w.Below += t.estimate(i, 1, look)
	return w
}

// draw adds an entry's rows from from up to to, and returns how many it has after those.
func (t *Transcript) draw(w *Window, i int, look Look, from, to int) int {
	e := t.Entries[i]
	gap, ruled := t.gap(i, look)
	for range min(gap, to) - from {
		var row Row
		if ruled {
			row.Line = text.Line{Space(2), callRule()}
		}
		w.Rows = append(w.Rows, row)
	}
	s := e.shape(look)
	first, last := max(from-gap, 0), max(to-gap, 0)
	for _, row := range s.rows(look.Width, first, last) {
		w.Rows = append(w.Rows, Row{row, e})
	}
	if s.doc != nil && first < min(last, s.body) {
		w.Excerpts = append(w.Excerpts, Excerpt{s.doc, s.width, first, min(last, s.body)})
	}
	return max(gap+s.height()-to, 0)
}

// estimate counts the rows from an entry to one end of the transcript.
func (t *Transcript) estimate(i, step int, look Look) int {
	const measured, typicalHeight = 6, 6
	rows := 0
	for n := 0; i >= 0 && i < len(t.Entries); i, n = i+step, n+1 {
		if n == measured {
			if step < 0 {
				return rows + (i+1)*typicalHeight
			}
			return rows + (len(t.Entries)-i)*typicalHeight
		}
		rows += t.height(i, look)
	}
	return rows
}
