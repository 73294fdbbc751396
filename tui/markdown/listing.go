package markdown

import "kicode/tui/text"

// listing is lines that are shown as they are: code, a formula, or a line too hard to parse.
type listing struct {
	code     *Code // nil unless it is code
	labelled bool  // its first row names the language
	lines    []text.Line
	// cells is the width of each line. Most heights are then arithmetic, and only rows on screen are built.
	cells []int

	original *listing // what this is a draft of
	coloured int      // how many lines are highlighted
	restart  int      // the first line that more text may colour differently
	pieced   bool     // it was coloured in parts, each without what came before
	awaited  bool     // a Job is out
}

func (l *listing) add(line string) {
	line = text.Clean(line)
	l.lines = append(l.lines, text.Line{{Text: line}})
	l.cells = append(l.cells, text.Width(line))
}

// padding is the margin on each side of code.
func (l *listing) padding(width int) int {
	if l.code == nil || width < 8 {
		return 0
	}
	return 1
}

func (l *listing) lineHeight(i, room int) int {
	if l.cells[i] > room && l.cells[i] != len(l.lines[i].String()) {
		return max(len(text.Chop(l.lines[i], room)), 1)
	}
	return max((l.cells[i]+room-1)/room, 1)
}

func (l *listing) height(width int) int {
	rows, room := 0, width-2*l.padding(width)
	for i := range l.lines {
		rows += l.lineHeight(i, room)
	}
	return rows
}

func (l *listing) appendRows(rows []Row, width, from, to int) []Row {
	room := width - 2*l.padding(width)
	for i, top := 0, 0; i < len(l.lines) && top < to; i++ {
		height := l.lineHeight(i, room)
		if top+height > from {
			pieces := append(text.Chop(l.lines[i], room), nil) // an empty line still has a row
			for n := max(from-top, 0); n < min(to-top, height); n++ {
				rows = append(rows, l.frame(pieces[n], width, top+n == 0))
			}
		}
		top += height
	}
	return rows
}

// frame sets a row of code on its background.
func (l *listing) frame(line text.Line, width int, first bool) Row {
	if l.code == nil {
		return Row{Line: line}
	}
	if l.padding(width) > 0 {
		line = append(text.Line{{Text: " "}}, line...)
	}
	if first && l.labelled && l.code.Language != "" {
		label := text.Span{Text: text.Clean(l.code.Language) + " ", Style: text.Style{FG: text.Muted}}
		if before := width - text.Width(label.Text); line.Width()+2 <= before {
			line = append(line.Pad(before, text.Style{}), label)
		}
	}
	return Row{Line: line.Pad(width, text.Style{}).On(text.Surface), Code: l.code}
}
