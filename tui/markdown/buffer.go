package markdown

import "strings"

// quickToCopy is the most text that is moved to a larger store in one step.
const quickToCopy = 256 << 10

// buffer is a text that grows without a pause. Copying megabytes would hold up
// a key, so it moves to its next store bit by bit as the last quarter fills.
type buffer struct {
	stores  [2]strings.Builder
	current int
}

func (s *buffer) String() string { return s.stores[s.current].String() }

func (s *buffer) Len() int { return s.stores[s.current].Len() }

func (s *buffer) append(more string) {
	now, next := &s.stores[s.current], &s.stores[1-s.current]
	room := now.Cap() - now.Len() - len(more)
	if due := now.Len() - 3*room; now.Len() > quickToCopy && due > next.Len() {
		if next.Cap() == 0 {
			next.Grow(2 * now.Cap())
		}
		next.WriteString(now.String()[next.Len():min(due, now.Len())])
		if room < 0 {
			now.Reset()
			now, s.current = next, 1-s.current
		}
	}
	now.Grow(len(more)) // doubles, which matters since blocks keep the smaller stores alive
	now.WriteString(more)
}
