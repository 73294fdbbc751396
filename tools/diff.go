package tools

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

const (
	diffContext = 3
	// exactLines is how many changed lines the library looks for before it settles for one large block.
	exactLines = 100
)

// Diff compares two texts by line. The result is unified, without file headers.
func Diff(before, after string) (unified string, added, removed int) {
	before, after, skipped := trimCommonLines(before, after)
	a, b := splitLines(before), splitLines(after)
	var out strings.Builder
	for changes := changedLines(a, b); len(changes) > 0; {
		n := 1
		for n < len(changes) && changes[n].Start-changes[n-1].End <= 2*diffContext {
			n++
		}
		first, last := changes[0], changes[n-1]
		lead, trail := min(diffContext, first.Start), min(diffContext, len(a)-last.End)
		fmt.Fprintf(&out, "@@ -%s +%s @@\n", hunkRange(skipped+first.Start-lead, skipped+last.End+trail),
			hunkRange(skipped+first.ReplStart-lead, skipped+last.ReplEnd+trail))
		at := first.Start - lead
		for _, change := range changes[:n] {
			writeMarked(&out, ' ', a[at:change.Start])
			writeMarked(&out, '-', a[change.Start:change.End])
			writeMarked(&out, '+', b[change.ReplStart:change.ReplEnd])
			removed += change.End - change.Start
			added += change.ReplEnd - change.ReplStart
			at = change.End
		}
		writeMarked(&out, ' ', a[at:at+trail])
		changes = changes[n:]
	}
	return out.String(), added, removed
}

// trimCommonLines drops what both texts start and end with, but for context,
// so that a small change to a huge file costs one comparison of bytes.
func trimCommonLines(a, b string) (restA, restB string, skipped int) {
	start, end, shorter := 0, 0, min(len(a), len(b))
	for start < shorter && a[start] == b[start] {
		start++
	}
	for end < shorter-start && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	// A change may slide over equal lines, so there is more to spare than is shown.
	tail := a[len(a)-end:]
	for range 2*diffContext + 1 {
		start = max(strings.LastIndexByte(a[:start], '\n'), 0)
		_, tail, _ = strings.Cut(tail, "\n")
	}
	if start > 0 {
		start++
	}
	return a[start : len(a)-len(tail)], b[start : len(b)-len(tail)], strings.Count(a[:start], "\n")
}

// splitLines keeps each line's end.
func splitLines(text string) []string {
	return slices.AppendSeq(make([]string, 0, strings.Count(text, "\n")+1), strings.Lines(text))
}

func hunkRange(from, to int) string {
	switch to - from {
	case 0:
		return fmt.Sprintf("%d,0", from)
	case 1:
		return fmt.Sprint(to)
	}
	return fmt.Sprintf("%d,%d", from+1, to-from)
}

func writeMarked(out *strings.Builder, mark byte, lines []string) {
	for _, line := range lines {
		out.WriteByte(mark)
		out.WriteString(line)
		if !strings.HasSuffix(line, "\n") {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}

// changedLines returns the blocks in which a and b differ. Many changes are
// first split at the lines that occur once in each, which keeps them apart.
func changedLines(a, b []string) []lcs.Diff {
	changes, size := lcs.DiffLines(a, b), 0
	for _, change := range changes {
		size += change.End - change.Start + change.ReplEnd - change.ReplStart
	}
	if size <= exactLines {
		return changes
	}
	changes = nil
	var from linePair
	for _, to := range append(anchors(a, b), linePair{len(a), len(b)}) {
		if gapA, gapB := a[from.a:to.a], b[from.b:to.b]; !slices.Equal(gapA, gapB) {
			for _, c := range lcs.DiffLines(gapA, gapB) {
				changes = append(changes, lcs.Diff{
					Start: from.a + c.Start, End: from.a + c.End, ReplStart: from.b + c.ReplStart, ReplEnd: from.b + c.ReplEnd,
				})
			}
		}
		from = linePair{to.a + 1, to.b + 1}
	}
	return changes
}

type linePair struct{ a, b int }

// anchors returns the longest run, in order on both sides, of lines that occur once in each.
func anchors(a, b []string) []linePair {
	const absent, repeated = -1, -2
	index := make(map[string]int, len(a))
	inB := slices.Repeat([]int{absent}, len(a))
	for i, line := range a {
		if first, seen := index[line]; seen {
			inB[first] = repeated
		} else {
			index[line] = i
		}
	}
	for j, line := range b {
		if i, seen := index[line]; seen && inB[i] == absent {
			inB[i] = j
		} else if seen {
			inB[i] = repeated
		}
	}
	var ends []int // ends[n] is the line of a that best ends a run of n+1
	previous := make([]int, len(a))
	for i, j := range inB {
		if j < 0 {
			continue
		}
		n := sort.Search(len(ends), func(n int) bool { return inB[ends[n]] > j })
		if n > 0 {
			previous[i] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, i)
		}
		ends[n] = i
	}
	run := make([]linePair, len(ends))
	for n := range slices.Backward(ends) {
		if n < len(ends)-1 {
			ends[n] = previous[ends[n+1]]
		}
		run[n] = linePair{ends[n], inB[ends[n]]}
	}
	return run
}
