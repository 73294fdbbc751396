package layout

import (
	"fmt"
	"strings"

	"kicode/tui/text"
)

// Diff returns a sheet of a unified diff's lines, numbered and coloured.
func Diff(unified string) *Sheet {
	// Where every line ends in CRLF, the CR tells nothing.
	headers := strings.Count("\n"+unified, "\n@@") + strings.Count(unified, "\n\\")
	if strings.Count(unified, "\r\n")+headers == strings.Count(unified, "\n") {
		unified = strings.ReplaceAll(unified, "\r\n", "\n")
	}
	s := &Sheet{chop: true}
	digits := numberWidth(unified)
	var before, after int
	for line := range strings.Lines(unified) {
		p, number, sign := piece{}, after, Ink(text.Muted, " ")
		switch line[0] {
		case '@':
			if before, after = hunkStart(line); len(s.pieces) > 0 {
				s.pieces = append(s.pieces, piece{line: text.Line{Space(digits - 1), Ink(text.Muted, "⋮")}})
			}
			continue
		case '\\':
			s.pieces = append(s.pieces, piece{gutter: Space(digits + 3), line: text.Line{Ink(text.Muted, "(no line end)")}})
			continue
		case '+':
			p.fill, sign = text.AddedLine, Ink(text.Success, "+")
			after++
		case '-':
			p.fill, sign, number = text.RemovedLine, Ink(text.Danger, "-"), before
			before++
		default:
			before, after = before+1, after+1
		}
		p.gutter = Ink(sign.Style.FG, fmt.Sprintf("%*d %s ", digits, number, sign.Text))
		for rest, first := line[1:], true; first || rest != ""; first = false {
			var part string
			part, rest, _ = nextPiece(rest)
			p.line = text.Plain(part, text.Style{})
			s.pieces = append(s.pieces, p)
			p.gutter = Space(digits + 3)
		}
	}
	return s
}

// hunkStart reads the first old and new line numbers of "@@ -1,3 +1,4 @@".
func hunkStart(header string) (before, after int) {
	_, added, _ := strings.Cut(header, "+")
	_, _ = fmt.Sscanf(header, "@@ -%d", &before) // a number that is missing stays zero
	_, _ = fmt.Sscanf(added, "%d", &after)
	return before, after
}

// numberWidth is the room that a diff's highest line number needs.
func numberWidth(unified string) int {
	last := unified[strings.LastIndex(unified, "\n@@")+1:]
	header, _, _ := strings.Cut(last, "\n")
	before, after := hunkStart(header)
	return max(len(fmt.Sprint(max(before, after)+strings.Count(last, "\n"))), 3)
}
