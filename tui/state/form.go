package state

import (
	"slices"
	"strings"

	"kicode/agent"
	"kicode/tui/editor"
	"kicode/tui/input"
)

// Form puts the model's questions, one at a time.
type Form struct {
	Guard
	Questions []agent.Question
	Answers   []string // empty where there is none yet
	Current   int
	// Cursor is an option of the current question, or one past them for the user's own words.
	Cursor int
	// Own is set while the user types an answer.
	Own *editor.Editor
	// Written is what was last typed for each question, whether or not it was given as the answer.
	Written []string

	tab int
}

func newForm(tab *Tab, need agent.AnswersNeeded) *Form {
	n := len(need.Questions)
	return &Form{id: need.ID, Questions: need.Questions, Answers: make([]string, n), Written: make([]string, n), tab: tab.Key}
}

func (f *Form) field() *editor.Editor { return f.Own }

func (f *Form) options() []agent.Option { return f.Questions[f.Current].Options }

func (f *Form) key(s *State, key input.Key) bool {
	if f.Own != nil {
		if key.Name != "enter" && key.Name != "esc" {
			return false
		}
		words := strings.TrimSpace(f.Own.Draft().Expanded())
		if f.Own, f.Written[f.Current] = nil, words; key.Name == "enter" && words != "" {
			f.answer(s, words)
		}
		return true
	}
	rows := len(f.options()) + 1
	switch n := digit(key); {
	case key.Name == "up":
		f.Cursor = circular(f.Cursor-1, rows)
	case key.Name == "down":
		f.Cursor = circular(f.Cursor+1, rows)
	case key.Name == "tab" && len(f.Questions) > 1, key.Name == "right":
		f.visit(circular(f.Current+1, len(f.Questions)))
	case key.Name == "shift+tab", key.Name == "left":
		f.visit(circular(f.Current-1, len(f.Questions)))
	case !s.Armed():
		return false
	case key.Name == "enter":
		f.Pick(s, f.Cursor)
	case key.Name == "esc":
		f.refuse(s)
	case n > 0 && n <= rows:
		f.Pick(s, n-1)
	default:
		return false
	}
	return true
}

// digit returns the number from 1 to 9 that a key types, or else 0.
func digit(key input.Key) int {
	if len(key.Name) == 1 {
		return strings.Index("123456789", key.Name) + 1
	}
	return 0
}

// visit goes to a question, with the cursor on the answer that it has.
func (f *Form) visit(question int) {
	f.Current, f.Cursor, f.Own = question, 0, nil
	if answer := f.Answers[question]; answer != "" {
		f.Cursor = slices.IndexFunc(f.options(), func(o agent.Option) bool { return o.Label == answer })
		if f.Cursor < 0 {
			f.Cursor = len(f.options())
		}
	}
}

// Pick moves the cursor to a row and takes it, once the form is armed.
func (f *Form) Pick(s *State, row int) {
	switch f.Cursor = row; {
	case !s.Armed():
	case row < len(f.options()):
		f.answer(s, f.options()[row].Label)
	default:
		f.Own = &editor.Editor{}
		f.Own.SetText(f.Written[f.Current])
	}
}

func (f *Form) answer(s *State, words string) {
	f.Answers[f.Current] = words
	for step := range f.Answers {
		if next := circular(f.Current+step, len(f.Answers)); f.Answers[next] == "" {
			f.visit(next)
			return
		}
	}
	f.submit(s)
}

// refuse sends the answers so far. The model is told that the rest were dismissed.
func (f *Form) refuse(s *State) { f.submit(s) }

func (f *Form) submit(s *State) {
	s.dismiss(f)
	s.Do(Call{f.tab, Answer{f.id, f.Answers}})
}
