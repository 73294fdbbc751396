//go:build unix

package checkpoint

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"kicode/sessions"
)

// scribbler makes random edits. Every line that it writes is unique, and signed.
type scribbler struct {
	*project
	random *rand.Rand
	lines  int
}

func (s *scribbler) pick() string {
	return filepath.Join(s.dir, []string{"a", "b", "d/c", "d/e/f"}[s.random.IntN(4)])
}

// edit changes a file. Only the user removes the user's lines, so that any loss is a revert's.
func (s *scribbler) edit(path, author string) {
	data, _ := os.ReadFile(path)
	lines := slices.Collect(strings.Lines(string(data)))
	mayRemove := func(text string) bool { return author == "user" || !strings.Contains(text, "user") }
	at := s.random.IntN(len(lines) + 1)
	switch n := s.random.IntN(10); {
	case n == 0 && mayRemove(string(data)):
		_ = os.Remove(path)
		return
	case n == 1:
		_ = os.Chmod(path, []os.FileMode{0o600, 0o755}[s.random.IntN(2)])
		return
	case n < 4 && at < len(lines) && mayRemove(lines[at]):
		lines = slices.Delete(lines, at, at+1)
	default:
		for range 1 + s.random.IntN(4) {
			s.lines++
			lines = slices.Insert(lines, at, fmt.Sprintln(author, s.lines))
		}
	}
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, []byte(strings.Join(lines, "")), 0o644))
}

// turn makes a few calls, between which the user may save too. It reports whether the user did.
func (s *scribbler) turn() (changes []sessions.FileChange, interrupted bool) {
	for range 1 + s.random.IntN(3) {
		path := s.pick()
		span := s.begin([][]string{nil, {path}}[s.random.IntN(2)]...)
		s.edit(path, "turn")
		changes = append(changes, must(span.End())...)
		if s.random.IntN(4) == 0 {
			s.edit(s.pick(), "user")
			interrupted = true
		}
	}
	return changes, interrupted
}

func userLines(picture map[string]string) (lines []string) {
	for name, content := range picture {
		for line := range strings.Lines(content) {
			if strings.HasPrefix(line, "user") {
				lines = append(lines, name+": "+line)
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func TestUndoAndRedoNeverLoseWhatTheUserWrote(t *testing.T) {
	// reversible is something to revert, and the folder on both sides of it if the user kept out.
	type reversible struct {
		changes       []sessions.FileChange
		before, after map[string]string
	}
	for seed := range uint64(12) {
		s := &scribbler{project: newProject(t, "seq 20 >a; seq 20 >b"), random: rand.New(rand.NewPCG(seed, 0))}
		var done, undone []reversible
		reverse := func(from, to *[]reversible) {
			if len(*from) == 0 {
				return
			}
			last, before := (*from)[len(*from)-1], s.picture()
			applied := must(s.Revert(last.changes)).Applied
			after := s.picture()
			if maps.Equal(before, last.after) {
				s.expectPicture(last.before)
			}
			if was, is := userLines(before), userLines(after); !slices.Equal(was, is) {
				t.Fatalf("seed %d: the user's lines went from %q to %q", seed, was, is)
			}
			*from, *to = (*from)[:len(*from)-1], append(*to, reversible{applied, before, after})
		}
		for range 50 {
			switch n := s.random.IntN(10); {
			case n < 3:
				turn := reversible{before: s.picture()}
				var interrupted bool
				if turn.changes, interrupted = s.turn(); !interrupted {
					turn.after = s.picture()
				}
				done, undone = append(done, turn), nil
			case n < 5:
				s.edit(s.pick(), "user")
			case n < 7:
				reverse(&done, &undone)
			case n < 9:
				reverse(&undone, &done)
			default:
				s.restart()
			}
		}
	}
}

func FuzzMergeWithAnUnchangedSide(f *testing.F) {
	f.Add("a\nb\nc", "a\nB\nc\n")
	f.Add(strings.Repeat("x\n", 30)+"end", "\n"+strings.Repeat("x\n", 20)+"@@ -1\n\\ y\n"+strings.Repeat("x\n", 10))
	f.Add("", "new\r\n")
	f.Fuzz(func(t *testing.T, base, changed string) {
		for _, other := range []string{base, changed} {
			if got, err := mergeLines(base, changed, other); err != nil || string(got) != changed {
				t.Errorf("merged to %q, %v", got, err)
			}
		}
	})
}
