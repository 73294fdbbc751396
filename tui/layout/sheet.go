package layout

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"kicode/tui/text"
)

// maxPiece is the most bytes that are wrapped at once. A longer line is broken into pieces.
const maxPiece = 4 << 10

// Body is text that can be scrolled through at any width.
type Body interface {
	// Height is the number of rows, counted no further than limit.
	Height(width, limit int) int
	// Rows returns the rows from from up to to, as far as they exist.
	Rows(width, from, to int) []text.Line
}

// Sheet is a Body of lines that are wrapped only when they are looked at.
type Sheet struct {
	pieces []piece
	style  text.Style
	chop   bool // rows are filled to the last cell, as code is
	reveal bool // hidden characters are spelt out
	// open is the unfinished line at the end, which is also the last piece unless it is empty.
	open string

	width int
	ends  []int // the row after each piece, for as many as have been measured at width
}

type piece struct {
	gutter text.Span // before the first row; blank before the others
	line   text.Line
	fill   text.Color
	term   bool // the gutter may take a row of its own
}

// Prose returns a sheet that wraps by word.
func Prose(words string, style text.Style) *Sheet {
	s := &Sheet{style: style}
	s.Append(words)
	return s
}

// Code returns a sheet that keeps every space.
func Code(code string, style text.Style) *Sheet {
	s := &Sheet{style: style, chop: true}
	s.Append(code)
	return s
}

// Lines returns a sheet of styled lines that wrap by word.
func Lines(lines ...text.Line) *Sheet {
	s := &Sheet{}
	s.Add(lines...)
	return s
}

// Add puts styled lines at the end of a sheet that Lines made.
func (s *Sheet) Add(lines ...text.Line) {
	for _, line := range lines {
		s.pieces = append(s.pieces, piece{line: line})
	}
}

// AddTerm adds a row of a two-column table, whose meaning starts at a column.
// Where that leaves too little room, the meaning goes under the term.
func (s *Sheet) AddTerm(term text.Span, column int, meaning text.Line) {
	term.Text += Space(max(column-text.Width(term.Text), 1)).Text
	s.pieces = append(s.pieces, piece{gutter: term, line: meaning, term: true})
}

// Revealed makes a new sheet spell out hidden characters, for text that the user must judge.
func (s *Sheet) Revealed() *Sheet {
	s.reveal = true
	return s
}

// Append adds text to the end. The result is the same however the text was split.
func (s *Sheet) Append(more string) {
	if s.open != "" {
		s.pieces = s.pieces[:len(s.pieces)-1]
		s.ends = s.ends[:min(len(s.ends), len(s.pieces))]
	}
	rest := s.open + more
	for s.open = ""; rest != ""; {
		line, after, closed := nextPiece(rest)
		if !closed {
			s.open = line
		}
		s.pieces = append(s.pieces, piece{line: text.Plain(line, s.style)})
		rest = after
	}
}

// nextPiece cuts off a line, or as much of one as makes a piece.
func nextPiece(s string) (line, rest string, closed bool) {
	head := s[:min(len(s), maxPiece+1)]
	if end := strings.IndexByte(head, '\n'); end >= 0 {
		return s[:end], s[end+1:], true
	}
	if len(s) <= maxPiece {
		return s, "", false
	}
	end := strings.LastIndexByte(s[:maxPiece], ' ') + 1
	if end < maxPiece/2 {
		for end = maxPiece; end > maxPiece-utf8.UTFMax && !utf8.RuneStart(s[end]); {
			end--
		}
	}
	return s[:end], s[end:], true
}

// Height implements Body.
func (s *Sheet) Height(width, limit int) int {
	if width != s.width {
		s.width, s.ends = width, s.ends[:0]
	}
	for i := len(s.ends); i < len(s.pieces) && s.top(i) < limit; i++ {
		s.ends = append(s.ends, s.top(i)+s.measure(s.pieces[i], width))
	}
	return min(s.top(len(s.ends)), limit)
}

func (s *Sheet) top(piece int) int {
	if piece == 0 {
		return 0
	}
	return s.ends[piece-1]
}

// Rows implements Body.
func (s *Sheet) Rows(width, from, to int) []text.Line {
	s.Height(width, to)
	var rows []text.Line
	for i := sort.SearchInts(s.ends, from+1); i < len(s.ends) && s.top(i) < to && from < to; i++ {
		rows = append(rows, s.wrap(s.pieces[i], width)[max(from-s.top(i), 0):min(to, s.ends[i])-s.top(i)]...)
	}
	return rows
}

// LinesFrom counts the lines that are not wholly above a row.
func (s *Sheet) LinesFrom(width, row int) int {
	s.Height(width, row+1)
	return len(s.pieces) - sort.SearchInts(s.ends, row+1)
}

// Tail returns the last n rows, and counts the lines that are not wholly in them.
func (s *Sheet) Tail(width, n int) (rows []text.Line, before int) {
	for before = len(s.pieces); before > 0 && len(rows) < n; before-- {
		rows = append(s.wrap(s.pieces[before-1], width), rows...)
	}
	if len(rows) > n {
		return rows[len(rows)-n:], before + 1
	}
	return rows, before
}

func (s *Sheet) measure(p piece, width int) int {
	room := max(width-text.Width(p.gutter.Text), 1)
	// Printable ASCII needs no wrapping to be counted, which is most of any huge text.
	if len(p.line) == 1 && !p.term {
		line := p.line[0].Text
		unbroken := s.chop || len(line) <= room || !strings.Contains(line, " ")
		if unbroken && !strings.ContainsFunc(line, func(r rune) bool { return r < ' ' || r > '~' }) {
			return max((len(line)+room-1)/room, 1)
		}
	}
	return len(s.wrap(p, width))
}

func (s *Sheet) wrap(p piece, width int) []text.Line {
	line, split, indent := p.line, text.Wrap, text.Width(p.gutter.Text)
	if p.term && indent > width/2 {
		return append([]text.Line{{p.gutter}}, s.wrap(piece{gutter: Space(2), line: line}, width)...)
	}
	if s.reveal {
		line = slices.Clone(line)
		for i := range line {
			line[i].Text = text.Reveal(line[i].Text)
		}
	}
	if s.chop {
		split = text.Chop
	}
	rows := split(line, width-indent)
	if indent == 0 {
		return rows
	}
	for i, gutter := 0, p.gutter; i < len(rows); i, gutter = i+1, Space(indent) {
		rows[i] = append(text.Line{gutter}, rows[i]...)
		if p.fill != text.Default {
			rows[i] = rows[i].Pad(width, text.Style{}).On(p.fill)
		}
	}
	return rows
}

// ClampTop returns the row nearest to top from which a body fills an area.
func ClampTop(body Body, area Rect, top int) int {
	return max(body.Height(area.W, max(top, 0)+area.H)-area.H, 0)
}
