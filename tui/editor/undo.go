package editor

// undoDepth is how many steps can always be undone. Up to twice as many are kept.
const undoDepth = 100

// stack is earlier contents, latest first. It is never changed, so copies of an editor may share it.
type stack struct {
	top   content
	below *stack
	depth int
}

func (s *stack) push(c content) *stack {
	if s == nil {
		return &stack{top: c, depth: 1}
	}
	if s.depth == 2*undoDepth {
		s = s.latest(undoDepth)
	}
	return &stack{c, s, s.depth + 1}
}

func (s *stack) latest(n int) *stack {
	if n == 0 {
		return nil
	}
	return s.below.latest(n - 1).push(s.top)
}

// step moves the present content to one stack and takes the top of the other.
func (e *Editor) step(from, to **stack) {
	if taken := *from; taken != nil {
		*to = (*to).push(e.content)
		e.content, *from = taken.top, taken.below
	}
}
