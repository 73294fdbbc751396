package markdown

import (
	"slices"
	"strings"

	"kicode/tui/text"
)

// block is a run of prose, or a listing: lines shown as they are.
type block struct {
	gap    bool // a blank row goes before it
	indent int  // cells, for what continues a list item

	start int // where it begins in the source

	header string // of the table that prose continues
	prose  string
	rows   []Row
	width  int // that it was last laid out at

	listing *listing
}

// draft returns a copy that a line may be tried on.
func (b *block) draft() *block {
	draft := *b
	if b.listing != nil {
		draft.listing = &listing{code: b.listing.code, labelled: b.listing.labelled, original: b.listing,
			lines: slices.Clip(b.listing.lines), cells: slices.Clip(b.listing.cells)}
	}
	return &draft
}

// inset is the indent, or as much of it as leaves room for words.
func (b *block) inset(width int) int { return min(b.indent, width/4) }

func (b *block) gapRows() int {
	if b.gap {
		return 1
	}
	return 0
}

func (b *block) height(width int) int {
	room, stale := width-b.inset(width), b.width != width
	if b.width = width; b.listing != nil {
		return b.gapRows() + b.listing.height(room)
	}
	if stale {
		b.rows = render(b.header+b.prose, b.indent, room)
	}
	return b.gapRows() + len(b.rows)
}

// estimate is about the height, at almost no cost.
func (b *block) estimate(width int) int {
	rows := b.gapRows()
	for line := range strings.Lines(b.prose) {
		rows += (len(line) + width - 1) / width
	}
	if b.listing != nil {
		for _, cells := range b.listing.cells {
			rows += cells/width + 1
		}
	}
	return rows
}

func (b *block) appendRows(rows []Row, width, from, to int) []Row {
	if b.gap {
		if from == 0 && to > 0 {
			rows = append(rows, Row{})
		}
		from, to = max(from-1, 0), to-1
	}
	if from >= to {
		return rows
	}
	inset, first := b.inset(width), len(rows)
	if b.listing != nil {
		rows = b.listing.appendRows(rows, width-inset, from, to)
	} else {
		rows = append(rows, b.rows[from:to]...)
	}
	if inset > 0 {
		margin := text.Span{Text: strings.Repeat(" ", inset)}
		prefix(rows[first:], margin, margin)
	}
	return rows
}
