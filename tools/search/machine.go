package search

import (
	"context"
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// A state is named by the offset of its row in the table. Row 0 is never used, so 0 can mean unknown.
const (
	rowSize   = 256
	unknown   = 0
	matched   = -1
	lineStart = rowSize

	maxStates    = 4096
	maxWideSteps = 1 << 16
)

// machine tells whether a line matches, at one table look-up a byte. It is a DFA, built as it
// runs from the program that package regexp compiles and would interpret some fifty times slower.
type machine struct {
	prog   *syntax.Prog
	checks syntax.EmptyOp // the assertions that the program makes

	table  []int32            // steps on ASCII
	wide   map[wideStep]int32 // steps on all else
	states []state
	ids    map[state]int32
}

type wideStep struct {
	from int32
	on   rune
}

type state struct {
	threads string // program counters, four bytes each
	after   rune   // stands for the previous character, as far as assertions can tell
}

func newMachine(prog *syntax.Prog) *machine {
	m := &machine{prog: prog}
	for _, inst := range prog.Inst {
		if inst.Op == syntax.InstEmptyWidth {
			m.checks |= syntax.EmptyOp(inst.Arg)
		}
	}
	m.reset()
	return m
}

func (m *machine) reset() {
	m.table, m.states = append(m.table[:0], make([]int32, rowSize)...), make([]state, 1)
	m.wide, m.ids = map[wideStep]int32{}, map[state]int32{}
	m.intern(state{after: m.kind(-1)})
}

func (m *machine) kind(previous rune) rune {
	switch {
	case previous < 0 && m.checks&(syntax.EmptyBeginLine|syntax.EmptyBeginText) != 0:
		return -1
	case syntax.IsWordChar(previous) && m.checks&(syntax.EmptyWordBoundary|syntax.EmptyNoWordBoundary) != 0:
		return 'a'
	}
	return ' '
}

func (m *machine) intern(s state) int32 {
	id, ok := m.ids[s]
	if !ok {
		id = int32(len(m.table))
		m.ids[s], m.states = id, append(m.states, s)
		m.table = append(m.table, make([]int32, rowSize)...)
	}
	return id
}

// find returns where the first match in some whole lines ends, or -1.
func (m *machine) find(ctx context.Context, lines []byte) int {
	now := int32(lineStart)
	for i := 0; i < len(lines); {
		var run int
		run, now = follow(m.table, now, lines[i:])
		if i += run; i == len(lines) {
			break
		}
		r, size := utf8.DecodeRune(lines[i:])
		if now = m.step(now, r); now == matched {
			return i
		}
		// A pattern with more states than the table holds is slow enough to be worth stopping.
		if ctx.Err() != nil {
			return -1
		}
		i += size
	}
	if len(lines) > 0 && lines[len(lines)-1] != '\n' && m.step(now, '\n') == matched {
		return len(lines) - 1
	}
	return -1
}

// follow takes steps for as long as the table knows them.
func follow(table []int32, now int32, text []byte) (int, int32) {
	for i, b := range text {
		next := table[now+int32(b)]
		if next <= unknown {
			return i, now
		}
		now = next
	}
	return len(text), now
}

func (m *machine) step(from int32, on rune) int32 {
	if len(m.states) > maxStates || len(m.wide) > maxWideSteps {
		kept := m.states[from/rowSize]
		m.reset()
		from = m.intern(kept)
	}
	if on < utf8.RuneSelf {
		if m.table[from+on] == unknown {
			next := m.advance(m.states[from/rowSize], on)
			m.table[from+on] = next
		}
		return m.table[from+on]
	}
	next, ok := m.wide[wideStep{from, on}]
	if !ok {
		next = m.advance(m.states[from/rowSize], on)
		m.wide[wideStep{from, on}] = next
	}
	return next
}

func (m *machine) advance(from state, on rune) int32 {
	// A line also ends before its CR, so that $ works in files from Windows.
	if on == '\n' || on == '\r' {
		if _, found := m.closure(from, -1); found {
			return matched
		}
		if on == '\n' {
			return lineStart
		}
	}
	waiting, found := m.closure(from, on)
	if found {
		return matched
	}
	var next []uint32
	for _, inst := range waiting {
		if inst.MatchRune(on) {
			next = append(next, inst.Out)
		}
	}
	slices.Sort(next)
	var threads []byte
	for _, pc := range slices.Compact(next) {
		threads = binary.LittleEndian.AppendUint32(threads, pc)
	}
	return m.intern(state{threads: string(threads), after: m.kind(on)})
}

// closure runs every thread, and a new one, until each needs a character or one has matched.
func (m *machine) closure(from state, before rune) (waiting []*syntax.Inst, found bool) {
	stack := []uint32{uint32(m.prog.Start)}
	for pc := range slices.Chunk([]byte(from.threads), 4) {
		stack = append(stack, binary.LittleEndian.Uint32(pc))
	}
	seen := make([]bool, len(m.prog.Inst))
	for len(stack) > 0 {
		pc := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; seen[pc] {
			continue
		}
		seen[pc] = true
		switch inst := &m.prog.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return nil, true
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			stack = append(stack, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			stack = append(stack, inst.Out)
		case syntax.InstEmptyWidth:
			if inst.MatchEmptyWidth(from.after, before) {
				stack = append(stack, inst.Out)
			}
		default:
			waiting = append(waiting, inst)
		}
	}
	return waiting, false
}
