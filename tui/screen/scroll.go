package screen

import (
	"slices"

	"kicode/tui/text"
)

const (
	// barColumns at the right edge are left out of a row's fingerprint, since a
	// scrollbar there does not move with the text.
	barColumns = 2
	// scrollCost is about the bytes of the codes that scroll.
	scrollCost = 32
)

// fingerprint tells which rows look alike. It only guides scrolling: cells are
// still compared afterwards, so a false match costs bytes, not correctness.
type fingerprint struct {
	hash   uint64
	weight int // about the bytes that drawing the row takes
}

func fingerprintOf(cells []cell) fingerprint {
	const prime = 1099511628211
	f := fingerprint{hash: 1, weight: 1}
	for _, c := range cells[:max(0, len(cells)-barColumns)] {
		f.hash = (f.hash ^ uint64(uint32(c.glyph)) ^ uint64(c.pen.fg)<<32 ^ uint64(c.pen.bg)<<40) * prime
		if c.glyph != ' ' {
			f.weight++
		}
	}
	return f
}

// shift is a region whose rows move up by n, or down if n is negative.
type shift struct{ top, bottom, n, saving int }

// scroll moves rows on the terminal if that saves drawing them again.
func (p *Painter) scroll() {
	best := shift{saving: scrollCost}
	for n := 1; n < len(p.want); n++ {
		for _, s := range [...]shift{p.bestShift(n), p.bestShift(-n)} {
			if s.saving > best.saving {
				best = s
			}
		}
	}
	if best.n == 0 {
		return
	}
	// Deleting and inserting lines works on more terminals than SU and SD.
	region, n := p.shown[best.top:best.bottom+1], max(best.n, -best.n)
	kept, final, fresh := n, byte('M'), region[len(region)-n:]
	if best.n < 0 {
		kept, final, fresh = len(region)-n, 'L', region[:n]
	}
	p.out.setFill(text.Default)
	p.out.csi2(best.top+1, best.bottom+1, 'r')
	p.out.csi(best.top+1, 'H')
	p.out.csi(n, final)
	p.out.raw("\x1b[r")
	p.out.forgetCursor()

	slices.Reverse(region[:kept])
	slices.Reverse(region[kept:])
	slices.Reverse(region)
	for i := range fresh {
		fresh[i].known = false // not every terminal fills them with our background
	}
	for y := best.top; y <= best.bottom; y++ {
		p.changed[y] = true
	}
}

// saved returns the weight of wanted row y if shown row from looks like it.
func (p *Painter) saved(y, from int) int {
	if p.shown[from].known && p.shown[from].hash == p.want[y].hash {
		return p.want[y].weight
	}
	return 0
}

// bestShift finds the region that saves most when moved by n, as a largest
// sum of consecutive rows, less what the rows that it empties had right.
func (p *Painter) bestShift(n int) shift {
	h, distance := len(p.want), max(n, -n)
	at := func(i int) int { // walks against the movement, so both ways are one case
		if n < 0 {
			return h - 1 - i
		}
		return i
	}
	emptied := 0
	for i := range distance {
		emptied += p.saved(at(i), at(i))
	}
	best, start, sum := shift{}, 0, 0
	for i := 0; i+distance < h; i++ {
		if sum <= 0 {
			start, sum = i, 0
		}
		y, from := at(i), at(i+distance)
		inPlace := p.saved(y, y)
		sum += p.saved(y, from) - inPlace
		emptied += p.saved(from, from) - inPlace
		if sum-emptied > best.saving {
			best = shift{min(at(start), from), max(at(start), from), n, sum - emptied}
		}
	}
	return best
}
