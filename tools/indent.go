package tools

import (
	"cmp"
	"slices"
	"strings"
)

// reindent writes the model's fresh lines as the file would. The model quoted
// the file's actual lines as old, and the file indents by unit.
func reindent(old, fresh, actual []string, unit string) string {
	bare := func(lines []string) []string {
		lines = slices.Clone(lines)
		for i := range lines {
			lines[i] = strings.TrimSuffix(lines[i], "\n")
		}
		return lines
	}
	oldBare, freshBare, actual := bare(old), bare(fresh), bare(actual)
	step := len(cmp.Or(strings.Trim(indentUnit(slices.Concat(old, fresh)), "\t"), "    "))
	depth := func(line string) int {
		indent := indentOf(line)
		return len(indent) + (step-1)*strings.Count(indent, "\t")
	}
	unit = cmp.Or(unit, strings.Repeat(" ", step))
	var out strings.Builder
	for i, from := range counterparts(oldBare, freshBare) {
		line := freshBare[i]
		switch {
		case line == oldBare[from]:
			out.WriteString(actual[from])
		case strings.TrimSpace(line) != "":
			// The nearest quoted line at the same depth shows what that depth is in the file.
			guide, best := from, -1
			for j := max(from-maxQuoted, 0); j < min(from+maxQuoted, len(old)); j++ {
				distance := 2*maxQuoted*abs(depth(old[j])-depth(line)) + abs(j-from)
				if strings.TrimSpace(old[j]) != "" && (best < 0 || distance < best) {
					guide, best = j, distance
				}
			}
			out.WriteString(shift(indentOf(actual[guide]), unit, depth(line)-depth(old[guide]), step))
			out.WriteString(line[len(indentOf(line)):])
		}
		out.WriteString(fresh[i][len(line):])
	}
	return out.String()
}

// shift moves an indent by some columns, of which each step is one unit.
func shift(indent, unit string, columns, step int) string {
	if columns >= 0 {
		return indent + strings.Repeat(unit, columns/step) + strings.Repeat(" ", columns%step)
	}
	return indent[:max(len(indent)-(-columns/step)*len(unit)+columns%step, 0)]
}

// indentUnit returns what most often is added to the indent from one line to the next, if anything.
func indentUnit(lines []string) string {
	counts, best, previous := map[string]int{}, "", ""
	for _, line := range lines {
		if strings.TrimSpace(line) == "" {
			continue
		}
		indent := indentOf(line)
		// One space more is alignment, as in a block comment.
		if added, deeper := strings.CutPrefix(indent, previous); deeper && added != "" && added != " " {
			if added[0] == '\t' {
				added = "\t"
			}
			counts[added]++
			if counts[added] > counts[best] || counts[added] == counts[best] && len(added) < len(best) {
				best = added
			}
		}
		previous = indent
	}
	return best
}

func indentOf(line string) string {
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func abs(n int) int { return max(n, -n) }
