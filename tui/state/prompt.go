package state

import (
	"cmp"
	"slices"
	"strings"

	"kicode/agent"
	"kicode/agent/gate"
	"kicode/tui/editor"
	"kicode/tui/layout"
)

// submit runs the draft as a command, or sends it.
func (s *State) submit() {
	tab := s.Tab()
	draft := tab.Draft.Draft()
	if strings.TrimSpace(draft.Shown()) == "" || s.dispatch(draft) {
		return
	}
	s.takeDraft(true)
	s.Send(Send{Prompt: agent.Prompt{Text: draft.Expanded()}, Draft: draft})
}

// takeDraft empties the editor, and keeps its line in the history if it may be recorded.
func (s *State) takeDraft(record bool) {
	tab := s.Tab()
	line := tab.Draft.Draft().Expanded()
	tab.Draft, tab.recall = editor.Editor{}, editor.Recall{}
	if record && (len(s.History) == 0 || s.History[len(s.History)-1] != line) {
		s.History = append(s.History, line)
		s.Do(Record{line})
	}
}

// Recalled brings the prompts of earlier runs, oldest first.
type Recalled struct{ Prompts []string }

func (r Recalled) apply(s *State) { s.History = slices.Concat(r.Prompts, s.History) }

// Send hands a message to the session in view. During a turn it steers, unless it is queued.
func (s *State) Send(send Send) {
	tab := s.Tab()
	send.tab = tab.Key
	if !tab.Busy() {
		tab.Turn = Turn{Requested: true, Since: s.Now}
	}
	s.ToEnd()
	s.Do(Call{tab.Key, send})
}

// failed says why a message was not taken, and gives it back to the editor.
func (send Send) failed(s *State, err error) {
	tab := s.TabByKey(send.tab)
	if tab == nil {
		return
	}
	if tab.Warn(err.Error()); !tab.Turn.Running {
		tab.Turn = Turn{}
	}
	if send.Draft.Shown() != "" && tab.Draft.Empty() {
		tab.Draft.Restore(send.Draft)
	} else {
		tab.GiveBack(send.Prompt)
	}
}

// GiveBack puts a prompt in the editor, on a line after whatever is there.
func (t *Tab) GiveBack(prompt agent.Prompt) {
	if end := len(t.Draft.Text()); end > 0 {
		t.Draft.Replace(end, end, "\n")
	}
	t.Draft.Paste(cmp.Or(prompt.Shown, prompt.Text))
}

// SetMode says what the session in view may do.
func (s *State) SetMode(mode gate.Mode) {
	tab := s.Tab()
	tab.Status.Mode = string(mode)
	s.Do(Call{tab.Key, SetMode{mode}})
	name, _ := layout.Mode(tab.Status.Mode)
	s.Say(name + " mode: " + modeHelp(mode))
}

func modeHelp(mode gate.Mode) string {
	if mode == gate.Plan {
		return "reads, but changes nothing"
	}
	return "edits files and runs commands"
}

// ToggleMode switches between build and plan.
func (s *State) ToggleMode() {
	if s.Tab().Status.Mode == string(gate.Plan) {
		s.SetMode(gate.Build)
	} else {
		s.SetMode(gate.Plan)
	}
}
