package tools

import (
	"fmt"
	"strings"
)

// noteRoom is kept free in a result for the notes at its end.
const noteRoom = 400

// listing builds a result from whole lines, for as long as they fit.
type listing struct {
	text  strings.Builder
	room  int
	lines int
	full  bool
}

func newListing(limit int) *listing {
	return &listing{room: max(limit-noteRoom, limit/2)}
}

// add reports whether the line fitted. The first always does.
func (l *listing) add(line string) bool {
	if l.full = l.full || l.lines > 0 && l.text.Len()+len(line) >= l.room; l.full {
		return false
	}
	l.text.WriteString(line)
	l.text.WriteByte('\n')
	l.lines++
	return true
}

// note adds a remark that is not part of what is listed.
func (l *listing) note(format string, args ...any) {
	fmt.Fprintf(&l.text, "["+format+"]\n", args...)
}

func (l *listing) String() string {
	return strings.TrimSuffix(l.text.String(), "\n")
}
