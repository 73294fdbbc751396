package text

// Wrap cleans a line and breaks it into rows of at most w cells: at line feeds,
// between words, beside wide characters, and inside a word only if it is longer
// than a row. Spaces at a break are dropped. There is always at least one row.
func Wrap(line Line, w int) []Line { return split(line, w, true) }

// Chop is Wrap for code: it fills every row and drops no spaces.
func Chop(line Line, w int) []Line { return split(line, w, false) }

// position is a byte of a line.
type position struct{ span, offset int }

func split(line Line, w int, byWord bool) []Line {
	w = max(w, 1)
	clean := make(Line, 0, len(line))
	for _, span := range line {
		if span.Text = Clean(span.Text); span.Text != "" {
			clean = append(clean, span)
		}
	}
	var rows []Line
	for start, more := (position{}), true; more; {
		var end, next position
		end, next, more = clean.rowEnd(start, w, byWord)
		row := clean.between(start, end)
		if w == 1 && row.Width() > 1 {
			row = row.Truncate(1)
		}
		rows, start = append(rows, row), next
	}
	return rows
}

// rowEnd finds where the row that begins at start ends, and where the next
// one begins if there is more.
func (l Line) rowEnd(start position, w int, byWord bool) (end, next position, more bool) {
	wordEnd, used := start, 0
	afterWord, afterWide := false, false
	for at := start; at.span < len(l); {
		cluster, width := First(l[at.span].Text[at.offset:])
		if cluster == "\n" {
			return at, l.advance(at, 1), true
		}
		if afterWord && (cluster == " " || width > 1 || afterWide) {
			wordEnd = at
		}
		if used > 0 && width > 0 && used+width > w {
			if !byWord {
				return at, at, true
			}
			if wordEnd != start {
				at = wordEnd
			}
			next, more = l.skipGap(at)
			return at, next, more
		}
		afterWord, afterWide = cluster != " ", width > 1
		used += width
		at = l.advance(at, len(cluster))
	}
	return position{span: len(l)}, position{}, false
}

// skipGap passes the spaces at a break, and a line feed that ends them.
func (l Line) skipGap(at position) (next position, more bool) {
	for ; at.span < len(l); at = l.advance(at, 1) {
		switch cluster, _ := First(l[at.span].Text[at.offset:]); cluster {
		case " ":
		case "\n":
			return l.advance(at, 1), true
		default:
			return at, true
		}
	}
	return at, false
}

func (l Line) advance(at position, size int) position {
	if at.offset += size; at.offset == len(l[at.span].Text) {
		return position{span: at.span + 1}
	}
	return at
}

func (l Line) between(start, end position) Line {
	if start == end {
		return nil
	}
	last := end.span
	if end.offset > 0 {
		last++
	}
	row := make(Line, last-start.span)
	copy(row, l[start.span:])
	if end.offset > 0 {
		row[len(row)-1].Text = row[len(row)-1].Text[:end.offset]
	}
	row[0].Text = row[0].Text[start.offset:]
	return row
}
