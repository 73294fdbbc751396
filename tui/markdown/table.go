package markdown

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	gfm "github.com/yuin/goldmark/v2/extension/ast"

	"kicode/tui/text"
)

const (
	columnGap = " │ "
	minColumn = 6
)

type cell struct {
	lines []text.Line
	align gfm.Alignment
}

// table lays out columns, wrapping the widest until they fit. Where even that fails, each row becomes a list.
func (r *renderer) table(table *gfm.Table, width int, style text.Style) []Row {
	grid := r.cells(nil, table, style)
	widths := make([]int, len(grid[0]))
	for _, cells := range grid {
		for i, c := range cells {
			for _, line := range c.lines {
				widths[i] = max(widths[i], line.Width(), 1)
			}
		}
	}
	over := text.Width(columnGap)*(len(widths)-1) - width
	for _, w := range widths {
		over += w
	}
	for ; over > 0; over-- {
		widest := slices.Index(widths, slices.Max(widths))
		if widths[widest] <= minColumn {
			return records(grid, width)
		}
		widths[widest]--
	}

	rules := make([]string, len(widths))
	for i, w := range widths {
		rules[i] = strings.Repeat("─", w)
	}
	rows := append(tableRow(grid[0], widths), Row{Line: text.Line{border(strings.Join(rules, "─┼─"))}})
	for _, cells := range grid[1:] {
		rows = append(rows, tableRow(cells, widths)...)
	}
	return rows
}

// cells adds the rows under parent to grid, the header first.
func (r *renderer) cells(grid [][]cell, parent ast.Node, style text.Style) [][]cell {
	if _, header := parent.(*gfm.TableHeader); header {
		style.Attr |= text.Bold
	}
	var row []cell
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		if c, ok := node.(*gfm.TableCell); ok {
			row = append(row, cell{r.inlines([]text.Line{nil}, c, style), c.Alignment})
		} else {
			grid = r.cells(grid, node, style)
		}
	}
	if row != nil {
		grid = append(grid, row)
	}
	return grid
}

func tableRow(cells []cell, widths []int) []Row {
	columns, height := make([][]Row, len(cells)), 1
	for i, c := range cells {
		columns[i] = wrap(c.lines, widths[i])
		height = max(height, len(columns[i]))
	}
	rows := make([]Row, height)
	for y := range rows {
		var line text.Line
		for i, column := range columns {
			var words text.Line
			if y < len(column) {
				words = column[y].Line
			}
			if i > 0 {
				line = append(line, border(columnGap))
			}
			line = append(line, aligned(words, widths[i], cells[i].align)...)
		}
		rows[y].Line = line
	}
	return rows
}

func aligned(words text.Line, width int, align gfm.Alignment) text.Line {
	before := 0
	switch spare := max(width-words.Width(), 0); align {
	case gfm.AlignRight:
		before = spare
	case gfm.AlignCenter:
		before = spare / 2
	}
	return append(text.Line{{Text: strings.Repeat(" ", before)}}, words...).Pad(width, text.Style{})
}

// records shows each row as lines of "header: value".
func records(grid [][]cell, width int) []Row {
	var rows []Row
	if len(grid) == 1 {
		grid = append(grid, slices.Repeat([]cell{{lines: []text.Line{nil}}}, len(grid[0])))
	}
	for n, cells := range grid[1:] {
		if n > 0 {
			rows = append(rows, Row{})
		}
		for i, c := range cells {
			first := slices.Concat(grid[0][i].lines[0], text.Line{{Text: ": "}}, c.lines[0])
			rows = append(rows, wrap(append([]text.Line{first}, c.lines[1:]...), width)...)
		}
	}
	return rows
}

// isTableRule reports whether a line is the one under a table's header.
func isTableRule(line string) bool {
	return strings.Trim(line, "|-: \t\r\n") == "" && strings.Contains(line, "|") && strings.Contains(line, "-")
}

// keepCells escapes the bars that would give a table's row more cells than its
// header, since those cells would be dropped: first bars in code, then the last.
func keepCells(prose string) string {
	if !strings.Contains(prose, "|") {
		return prose
	}
	var out strings.Builder
	inner := func(line string) int {
		return strings.Count(strings.Trim(line, "| \t\r\n"), "|") - strings.Count(line, `\|`)
	}
	allowed := -1 // bars between cells; negative outside a table
	for line := range strings.Lines(prose) {
		switch {
		case !strings.Contains(line, "|"):
			allowed = -1
		case allowed < 0 && isTableRule(line):
			allowed = inner(line)
		case allowed >= 0 && inner(line) > allowed:
			line = escapeBars(line, allowed)
		}
		out.WriteString(line)
	}
	return out.String()
}

func escapeBars(line string, allowed int) string {
	var out strings.Builder
	first, end := len(line)-len(strings.TrimLeft(line, "| \t")), len(strings.TrimRight(line, "| \t\r\n"))
	inCode := false
	for i, b := range []byte(line) {
		switch {
		case b == '`':
			inCode = !inCode
		case b != '|', i < first, i >= end, line[i-1] == '\\':
		case inCode, allowed == 0:
			out.WriteByte('\\')
		default:
			allowed--
		}
		out.WriteByte(b)
	}
	return out.String()
}
