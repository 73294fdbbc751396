package screen

import (
	"fmt"
	"slices"

	"kicode/tui/text"
)

const (
	beginFrame = "\x1b[?2026h"
	endFrame   = "\x1b[?2026l"

	maxTable   = 1 << 14 // links and clusters remembered before starting afresh
	fewStrokes = 4       // a change too small for the cursor's travels to show
)

// Painter remembers what a terminal shows and writes only what changes. It
// expects a raw terminal with wrapping off. The zero value paints in true colour.
type Painter struct {
	Depth Depth

	out         writer
	width       int
	lines       []text.Line // the last frame
	want, shown []row
	changed     []bool
	strokes     []stroke
	pictures    []Picture // on the screen
	loaded      []Picture // of the last frame, whose images the terminal holds
	cursorShown bool
}

// row is one row of cells.
type row struct {
	cells []cell
	known bool // the terminal shows these cells
	fingerprint
}

// Reset forgets what the terminal shows, so that the next Paint draws it all.
func (p *Painter) Reset() { p.width = 0 }

// Paint returns one write that turns the last frame into this one, or nothing
// if they look the same. The bytes are valid until the next call.
func (p *Painter) Paint(frame Frame, w, h int) []byte {
	if w <= 0 || h <= 0 {
		p.Reset()
		return nil
	}
	p.out.buf = append(p.out.buf[:0], beginFrame...)
	if w != p.width || h != len(p.want) || frame.Theme != p.out.palette.theme || p.Depth != p.out.palette.depth ||
		len(p.out.table.strings) > maxTable {
		p.restart(frame, w, h)
	}
	changes := p.rasterChanges(frame.Rows)
	pictures := p.visible(frame.Pictures)
	p.removePictures(pictures)
	if changes > 1 && len(p.pictures) == 0 {
		p.scroll()
	}
	p.strokes = p.strokes[:0]
	for y, changed := range p.changed {
		if changed {
			p.planRow(y)
		}
	}
	if len(p.strokes) > fewStrokes { // for terminals without synchronized output
		p.showCursor(false)
	}
	p.drawStrokes()
	p.drawPictures(pictures)
	if frame.Cursor.Visible {
		p.out.moveTo(min(max(frame.Cursor.X, 0), w-1), min(max(frame.Cursor.Y, 0), h-1))
	}
	p.showCursor(frame.Cursor.Visible)
	if len(p.out.buf) == len(beginFrame) {
		return nil
	}
	p.out.raw(endFrame)
	return p.out.buf
}

func (p *Painter) restart(frame Frame, w, h int) {
	p.out = writer{buf: p.out.buf, palette: newPalette(frame.Theme, p.Depth), y: -1}
	p.width, p.lines, p.changed = w, make([]text.Line, h), make([]bool, h)
	p.want, p.shown = newRows(w, h), newRows(w, h)
	p.pictures = nil
	p.removePictures(nil)
	p.out.raw("\x1b[?25l")
	p.cursorShown = false
	// The terminal's own cursor colour may be invisible on our background.
	if t := frame.Theme; t != nil && !p.out.palette.inherit {
		p.out.buf = fmt.Appendf(p.out.buf, "\x1b]12;#%06x\a", t.Slots[text.Accent])
	} else {
		p.out.raw("\x1b]112\a")
	}
}

func newRows(w, h int) []row {
	rows, cells := make([]row, h), make([]cell, w*h)
	for y := range rows {
		rows[y].cells = cells[y*w : (y+1)*w]
	}
	return rows
}

// rasterChanges turns into cells only the lines that differ from the last
// frame's, and counts them.
func (p *Painter) rasterChanges(lines []text.Line) (changes int) {
	for y := range p.want {
		var line text.Line
		if y < len(lines) {
			line = lines[y]
		}
		if p.changed[y] = !p.shown[y].known || !slices.Equal(line, p.lines[y]); p.changed[y] {
			p.lines[y] = append(p.lines[y][:0], line...)
			p.out.raster(p.want[y].cells, line)
			p.want[y].fingerprint = fingerprintOf(p.want[y].cells)
			changes++
		}
	}
	return changes
}

func (p *Painter) showCursor(show bool) {
	switch {
	case show == p.cursorShown:
	case show:
		p.out.raw("\x1b[?25h")
	default:
		p.out.raw("\x1b[?25l")
	}
	p.cursorShown = show
}
