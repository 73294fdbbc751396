package markdown

import (
	"strings"
)

const (
	// maxProse bounds what one token can cause to be parsed again.
	maxProse = 32 << 10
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
}

// fence is an open code fence.
type fence struct {
	marker string // empty outside one
	indent int
	code   *Code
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

	switch {
	case s.fence.marker != "":
		closes := strings.HasPrefix(words, s.fence.marker) && strings.Trim(words, s.fence.marker[:1]+" \t") == ""
		if closes && indent < s.fence.indent+4 && !overlong {
			s.fence.code.Text = dedent(strings.TrimRight(source[s.fence.start:from], "\r\n"), s.fence.indent)
			s.fence, s.blank = fence{}, true
			return
		}
		s.fence.code.Text = source[s.fence.start : from+len(line)]
		if n := len(last.listing.lines); n >= maxListing || n >= longListing && last.listing.cells[n-1] == 0 && indent <= s.fence.indent {
			last = s.open(&block{indent: last.indent, listing: &listing{code: s.fence.code}})
		}
		last.listing.add(line[min(indent, s.fence.indent):])
	case overlong:
		s.open(&block{listing: &listing{}}).listing.add(line)
	case words == "":
		s.blank = true
	case fenceMarker(words) != "":
		marker := fenceMarker(words)
		language, _, _ := strings.Cut(strings.TrimSpace(words[len(marker):]), " ")
		s.fence, s.blank = fence{marker: marker, indent: indent, code: &Code{Language: language}, start: to}, true
		s.open(&block{indent: indent, listing: &listing{code: s.fence.code, labelled: true}})
	case last != nil && last.listing == nil && indent >= last.indent && len(last.prose) < maxProse &&
		(!s.blank || indent > last.indent):
		last.prose, last.width, s.blank = source[last.start:to], 0, false
	default:
		next := &block{prose: source[from:to], start: from}
		if last != nil {
			next.indent = min(indent, last.indent)
		}
		s.open(next)
	}
}

func (s *splitter) last() *block {
	if len(s.blocks) == 0 {
		return nil
	}
	return s.blocks[len(s.blocks)-1]
}

func (s *splitter) open(b *block) *block {
	b.gap, s.blank = s.blank && len(s.blocks) > 0, false
	s.blocks = append(s.blocks, b)
	return b
}

// fenceMarker returns the backticks or tildes with which a line opens a code block, if it does.
func fenceMarker(words string) string {
	info := strings.TrimLeft(words, words[:1])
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
