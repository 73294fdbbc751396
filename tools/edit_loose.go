package tools

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"kicode/providers/secrets"
)

const (
	// maxQuoted is how many lines of a file an edit's answer quotes, and quotedBytes how much of each.
	maxQuoted   = 30
	quotedBytes = 300
	// maxCompared bounds the lines that are compared one by one in the hunt for a near match.
	maxCompared = 200_000
)

// editLoosely applies an edit whose whole lines match in one place but for white space.
func (w *Workspace) editLoosely(text, view string, args editArgs) (revision, error) {
	old, replacement := args.Old, args.New
	for strings.HasPrefix(old, "\n") && strings.HasPrefix(replacement, "\n") {
		old, replacement = old[1:], replacement[1:]
	}
	if strings.TrimSpace(old) == "" {
		return revision{}, errors.New("old_string was not found; include a line that is not blank")
	}
	lines := splitLines(view)
	have, want := "\n"+squeeze(view)+"\n", "\n"+squeeze(strings.TrimSuffix(old, "\n"))+"\n"
	count := strings.Count(want, "\n") - 1
	var spans []span
	first := 0
	for at := 0; len(spans) <= maxPlaces; at++ {
		ahead := strings.Index(have[at:], want)
		if ahead < 0 {
			break
		}
		at += ahead
		if line := strings.Count(have[:at], "\n"); line+count <= len(lines) {
			first = line
			spans = append(spans, span{totalLength(lines[:line]), totalLength(lines[:line+count])})
		}
	}
	if len(spans) == 0 {
		return revision{}, w.notFound(lines, strings.Split(have, "\n")[1:len(lines)+1], args)
	}
	if len(spans) > 1 {
		return revision{}, fmt.Errorf("old_string matches only with other white space, at lines %s; copy it exactly from the file", places(view, spans))
	}
	found := &spans[0]
	if !strings.HasSuffix(old, "\n") && view[found.end-1] == '\n' {
		found.end--
	} else if view[found.end-1] != '\n' {
		replacement = strings.TrimSuffix(replacement, "\n")
	}
	replacement = reindent(splitLines(old), splitLines(replacement), lines[first:first+count], indentUnit(lines))
	if replacement == view[found.start:found.end] {
		return revision{}, errors.New("old_string was not found, and the file already has new_string but for white space")
	}
	remark := "old_string matched only with other white space, so the file's own was used:\n" + w.quote(splitLines(replacement), first)
	return revision{text: splice(text, spans, replacement), remark: remark}, nil
}

// squeeze drops all white space but line ends.
func squeeze(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && unicode.IsSpace(r) {
			return -1
		}
		return r
	}, text)
}

func totalLength(lines []string) (n int) {
	for _, line := range lines {
		n += len(line)
	}
	return n
}

// notFound shows the part of the file that old_string most resembles.
func (w *Workspace) notFound(lines, squeezed []string, args editArgs) error {
	problem := "old_string was not found"
	switch {
	case len(lines) == 0:
		return errors.New("the file is empty; use write")
	case len(lines) == 1 && strings.Contains(lines[0], "\r") && strings.Contains(args.Old, "\n"):
		return errors.New(`its lines end in a bare CR; write each line end as \r in old_string and new_string`)
	case strings.Contains(args.Old, secrets.Placeholder):
		problem += ": " + secrets.Placeholder + " stands for a key, so match only the text beside it"
	case strings.ContainsRune(args.Old, utf8.RuneError):
		problem += ": \ufffd stands for bytes that are not UTF-8, so match only the text beside it"
	case len(strings.TrimSpace(args.New)) > 20 && strings.Contains(strings.Join(lines, ""), args.New):
		problem += ", but new_string is there: the change may have been made already"
	}
	wanted := strings.Split(squeeze(strings.TrimSuffix(args.Old, "\n")), "\n")
	start, ok := nearest(squeezed, wanted)
	if !ok {
		return errors.New(problem + ". Nothing in the file is like it; read the file again")
	}
	// A long passage is shown from just before the place where it stops agreeing.
	end, agree := min(start+len(wanted), len(lines)), 0
	for start+agree < end-1 && squeezed[start+agree] == wanted[agree] {
		agree++
	}
	from := start + min(max(len(wanted)-maxQuoted, 0), max(agree-diffContext, 0))
	return fmt.Errorf("%s. The nearest text, which first differs at line %d:\n%s", problem, start+agree+1, w.quote(lines[from:end], from))
}

// nearest returns where in lines the wanted ones fit best.
func nearest(lines, wanted []string) (start int, ok bool) {
	scores := make([]float64, len(lines))
	offsets := make(map[string]int, len(wanted))
	for i, line := range wanted {
		offsets[line] = i
	}
	longest := slices.MaxFunc(wanted, func(a, b string) int { return len(a) - len(b) })
	for i, line := range lines {
		// Lines count by their length, so that a closing brace decides little.
		if offset, same := offsets[line]; same {
			scores[max(i-offset, 0)] += float64(len(line))
		} else if i < maxCompared {
			if alike := similarity(longest, line); alike >= 0.4 {
				scores[max(i-offsets[longest], 0)] += alike * float64(len(longest))
			}
		}
	}
	best := slices.Max(scores)
	return slices.Index(scores, best), best >= 0.3*float64(len(longest))
}

// quote numbers lines as read does. The first has index from in its file.
func (w *Workspace) quote(lines []string, from int) string {
	var quoted []string
	for i, line := range lines[:min(len(lines), maxQuoted)] {
		quoted = append(quoted, fmt.Sprintf("%d\t%s", from+i+1, w.excerpt(line, 0, quotedBytes)))
	}
	return strings.Join(quoted, "\n")
}
