package markdown

import (
	"strings"
)

const (
	// Prose is bounded, since one token causes it to be parsed again. A long
	// run is split before an item or a row if possible.
	longProse, maxProse = 6 << 10, 12 << 10
	// maxNesting is the most list and quote markers on a line that is read as Markdown.
	maxNesting = 32
	// maxColumns bounds a table, whose every row is filled out to the width of its header.
	maxColumns = 100
	// A listing is highlighted whole, so a long one is split: between two
	// top-level declarations if possible, since a lexer starts afresh in each part.
	longListing, maxListing = 40, 160
)

// splitter sorts lines into blocks. Only the last block ever changes.
type splitter struct {
	blocks   []*block
	blank    bool // a blank line came since the last block grew
	overlong bool // the line before was cut, and goes on
	fence    fence
	formula  bool   // the lines are a displayed formula
	previous int    // where the line before began
	header   string // the first two lines of the table that the line before is in
}

// fence is an open code fence.
type fence struct {
	marker string // empty outside one
	indent int
	code   *Code
	inner  int // fences open inside it, when it quotes Markdown
	start  int // where its text begins in the source
}

// take adds source[from:to], which is a line or, unless whole, a piece of one.
func (s *splitter) take(source string, from, to int, whole bool) {
	line := strings.TrimRight(source[from:to], "\r\n")
	words := strings.TrimLeft(line, " \t")
	indent := len(line) - len(words)
	overlong := s.overlong || !whole
	s.overlong = !whole
	last := s.last()
	markers, depth := leadingMarkers(words)

	switch {
	case s.fence.marker != "":
		s.takeCode(source, from, line, overlong)
	case overlong, depth > maxNesting, strings.Count(words, "|") > maxColumns:
		s.open(&block{start: from, listing: &listing{}}).listing.add(line)
	case words == "":
		s.blank, s.formula = true, false
	case s.formula && len(last.listing.lines) < maxListing:
		last.listing.add(line)
		s.formula = !strings.HasSuffix(words, "$$") && !strings.HasSuffix(words, `\]`)
	case words == "$$", words == `\[`:
		s.open(&block{start: from, listing: &listing{}}).listing.add(line)
		s.formula = true
	case fenceMarker(words[len(markers):]) != "" && !strings.Contains(markers, ">"):
		if markers != "" { // the code is all there is on an item's first line
			s.takeProse(source, from, from+indent+len(markers), indent)
		}
		s.openFence(words[len(markers):], indent+len(markers), to)
	default:
		s.takeProse(source, from, to, indent)
	}
	if !strings.Contains(words, "|") {
		s.header = ""
	} else if s.header == "" && isTableRule(words) {
		s.header = source[s.previous:to]
	}
	s.previous = from
}

func (s *splitter) openFence(words string, indent, start int) {
	marker := fenceMarker(words)
	language, _, _ := strings.Cut(strings.TrimSpace(words[len(marker):]), " ")
	s.fence, s.blank = fence{marker: marker, indent: indent, code: &Code{Language: language}, start: start}, true
	s.open(&block{start: start, indent: indent, listing: &listing{code: s.fence.code, labelled: true}})
}

func (s *splitter) takeCode(source string, from int, line string, overlong bool) {
	words := strings.TrimLeft(line, " \t")
	indent, last := len(line)-len(words), s.last()
	closes := strings.HasPrefix(words, s.fence.marker) && strings.Trim(words, s.fence.marker[:1]+" \t") == ""
	quotesMarkdown := s.fence.code.Language == "markdown" || s.fence.code.Language == "md"
	switch {
	case quotesMarkdown && !closes && fenceMarker(words) == s.fence.marker:
		s.fence.inner++ // models seldom lengthen the outer fence
	case closes && s.fence.inner > 0:
		s.fence.inner--
	case closes && indent < s.fence.indent+4 && !overlong:
		s.fence.code.Text = dedent(strings.TrimRight(source[s.fence.start:from], "\r\n"), s.fence.indent)
		s.fence, s.blank = fence{}, true
		return
	}
	s.fence.code.Text = source[s.fence.start : from+len(line)]
	n := len(last.listing.lines)
	if n >= maxListing || from-last.start >= maxLine || n >= longListing && last.listing.cells[n-1] == 0 && indent <= s.fence.indent {
		last = s.open(&block{start: from, indent: last.indent, listing: &listing{code: s.fence.code}})
	}
	last.listing.add(line[min(indent, s.fence.indent):])
}

func (s *splitter) takeProse(source string, from, to, indent int) {
	last := s.last()
	// The dash of an item that is still arriving would underline the line above, and flash it as a heading.
	dash := source[from+indent:to] == "-"
	if last != nil && last.listing == nil && !dash && indent >= last.indent && (!s.blank || indent > last.indent) &&
		(len(last.prose) < longProse || len(last.prose) < maxProse && indent > last.indent) {
		last.prose, last.width, s.blank = source[last.start:to], 0, false
		return
	}
	next := &block{prose: source[from:to], start: from}
	if last != nil {
		next.indent = min(indent, last.indent)
	}
	if dash {
		next.indent = indent
	}
	if s.header != "" && strings.Contains(next.prose, "|") {
		next.header, s.blank = s.header, true
	}
	s.open(next)
}

// leadingMarkers returns the list and quote markers that start a line, and their number.
func leadingMarkers(words string) (markers string, count int) {
	for rest := words; ; count++ {
		after := strings.TrimLeft(rest, "0123456789")
		bullets := "-*+"
		if after != rest {
			bullets = ".)"
		}
		switch {
		case strings.HasPrefix(rest, ">"):
		case len(after) > 1 && strings.Contains(bullets, after[:1]) && (after[1] == ' ' || after[1] == '\t'):
		default:
			return words[:len(words)-len(rest)], count
		}
		rest = strings.TrimLeft(after[1:], " \t")
	}
}

func (s *splitter) last() *block {
	if len(s.blocks) == 0 {
		return nil
	}
	return s.blocks[len(s.blocks)-1]
}

func (s *splitter) open(b *block) *block {
	b.gap, s.blank, s.formula = s.blank && len(s.blocks) > 0, false, false
	s.blocks = append(s.blocks, b)
	return b
}

// fenceMarker returns the backticks or tildes with which a line opens a code block, if it does.
func fenceMarker(words string) string {
	info := strings.TrimLeft(words, words[:min(len(words), 1)])
	marker := words[:len(words)-len(info)]
	if strings.HasPrefix(marker, "~~~") || strings.HasPrefix(marker, "```") && !strings.Contains(info, "`") {
		return marker
	}
	return ""
}

// dedent takes up to n spaces or tabs from the start of each line.
func dedent(lines string, n int) string {
	if n == 0 {
		return lines
	}
	var out strings.Builder
	for line := range strings.Lines(lines) {
		out.WriteString(line[min(n, len(line)-len(strings.TrimLeft(line, " \t"))):])
	}
	return out.String()
}
