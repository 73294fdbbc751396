// Package markdown lays out an answer while it streams. The text is split into
// blocks as it arrives, so that a new token redoes only the last of them.
package markdown

import (
	"sort"
	"strings"
	"unicode/utf8"

	"kicode/tui/text"
)

const (
	// maxLine is the longest line that is read as Markdown. A longer one is shown as it is, in pieces.
	maxLine = 16 << 10
	// Of a text longer than maxExact only the tail is always laid out. The
	// height of what comes before is an estimate until it is looked at.
	maxExact, exactTail = 32 << 10, 6 << 10
)

// Row is one row of a laid-out document.
type Row struct {
	Line text.Line
	Code *Code // the code block that the row belongs to, if any
}

// Code is a code block, without its fences.
type Code struct{ Language, Text string }

// Doc is a growing Markdown text. The zero value is empty. It must not be copied.
type Doc struct {
	source  buffer
	scanned int // how much of source the splitter has taken
	split   splitter

	// blocks is the splitter's, with the unfinished last line tried on top.
	blocks []*block
	fresh  bool

	width int
	ends  []int // the row after each block, for as many as are laid out at width
}

// Append adds text to the end.
func (d *Doc) Append(more string) {
	d.source.append(more)
	d.fresh = false
}

// Source returns all the text so far.
func (d *Doc) Source() string { return d.source.String() }

// Height is the number of rows at a width. For a very long text it may change as Rows are read.
func (d *Doc) Height(width int) int {
	d.layOut(width)
	return d.top(len(d.blocks))
}

// Rows returns the rows from from up to to, as far as they exist.
func (d *Doc) Rows(width, from, to int) []Row {
	var rows []Row
	d.visit(width, from, to, func(b *block, from, to int) { rows = b.appendRows(rows, d.width, from, to) })
	return rows
}

// visit calls each for the blocks that hold rows from from up to to, with their own part of that range.
func (d *Doc) visit(width, from, to int, each func(b *block, from, to int)) {
	d.layOut(width)
	for i := sort.SearchInts(d.ends, from+1); i < len(d.blocks) && d.top(i) < to; i++ {
		if d.blocks[i].width != d.width {
			grown := d.top(i) + d.blocks[i].height(d.width) - d.ends[i]
			for later := i; later < len(d.ends); later++ {
				d.ends[later] += grown
			}
		}
		if from < d.ends[i] {
			each(d.blocks[i], max(from-d.top(i), 0), min(to, d.ends[i])-d.top(i))
		}
	}
}

func (d *Doc) top(block int) int {
	if block == 0 {
		return 0
	}
	return d.ends[block-1]
}

func (d *Doc) layOut(width int) {
	if !d.fresh {
		d.scan()
	}
	if width = max(width, 1); width != d.width {
		d.width, d.ends = width, d.ends[:0]
	}
	for i := len(d.ends); i < len(d.blocks); i++ {
		b := d.blocks[i]
		height := b.height
		if size := d.source.Len(); b.width != d.width && size > maxExact && i+1 < len(d.blocks) && d.blocks[i+1].start < size-exactTail {
			height = b.estimate
		}
		d.ends = append(d.ends, d.top(i)+height(d.width))
	}
}

func (d *Doc) scan() {
	closed := max(len(d.split.blocks)-1, 0)
	source := d.source.String()
	for {
		end, whole := lineEnd(source[d.scanned:])
		if end == 0 {
			break
		}
		d.split.take(source, d.scanned, d.scanned+end, whole)
		d.scanned += end
	}

	d.ends = d.ends[:min(closed, len(d.ends))]
	d.blocks = append(d.blocks[:closed], d.split.blocks[closed:]...)
	if d.scanned < len(source) {
		trial := d.split
		trial.blocks = nil
		if last := len(d.blocks) - 1; last >= 0 {
			trial.blocks, d.blocks = []*block{d.blocks[last].draft()}, d.blocks[:last]
		}
		trial.take(source, d.scanned, len(source), true)
		d.blocks = append(d.blocks, trial.blocks...)
	}
	d.fresh = true
}

// lineEnd finds where the next line, or the next piece of an overlong one, ends. It is 0 when neither has.
func lineEnd(rest string) (end int, whole bool) {
	head := rest[:min(len(rest), maxLine)]
	if i := strings.IndexByte(head, '\n'); i >= 0 {
		return i + 1, true
	}
	if len(rest) <= maxLine {
		return 0, false
	}
	end = maxLine
	for end > maxLine-utf8.UTFMax && !utf8.RuneStart(rest[end]) {
		end--
	}
	return end, false
}
