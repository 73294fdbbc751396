package layout

import (
	"math"

	"kicode/tui/markdown"
	"kicode/tui/text"
)

// Stack is a Body made of others, each under the one before.
type Stack []Body

// Height implements Body.
func (s Stack) Height(width, limit int) int {
	height := 0
	for i := 0; i < len(s) && height < limit; i++ {
		height += s[i].Height(width, limit-height)
	}
	return height
}

// Rows implements Body.
func (s Stack) Rows(width, from, to int) []text.Line {
	var rows []text.Line
	for i := 0; i < len(s) && to > 0; i++ {
		height := s[i].Height(width, to)
		if from < height {
			rows = append(rows, s[i].Rows(width, max(from, 0), height)...)
		}
		from, to = from-height, to-height
	}
	return rows
}

// PartAt returns the first row of the part that holds a row, and the row after that part.
func (s Stack) PartAt(width, row int) (start, end int) {
	for _, part := range s {
		if start, end = end, end+part.Height(width, math.MaxInt32); end > row {
			break
		}
	}
	return start, end
}

// Markdown makes a Body of a document.
type Markdown struct{ Doc *markdown.Doc }

// Height implements Body.
func (m Markdown) Height(width, limit int) int { return min(m.Doc.Height(width), limit) }

// Rows implements Body.
func (m Markdown) Rows(width, from, to int) []text.Line {
	var lines []text.Line
	for _, row := range m.Doc.Rows(width, from, to) {
		lines = append(lines, row.Line)
	}
	return lines
}
