package state

import (
	"strings"

	"kicode/agent/gate"
	"kicode/tui/editor"
	"kicode/tui/layout"
)

// submit runs the draft as a command, or sends it.
func (s *State) submit() {
	draft := s.Tab().Draft.Draft()
	s.intake.submitted = draft
	defer func() { s.intake.submitted = editor.Draft{} }()
	switch line := strings.TrimSpace(draft.Shown()); {
	case line == "" || s.dispatch(draft):
	case line == "!" && isShell(draft.Shown()):
		s.Refuse("usage: !<command>")
	default:
		s.Tab().takeDraft()
		s.remember(draft, true)
		s.sendDraft(draft, false)
	}
}

// argument is what follows the name of the command being run, with its placeholders.
func (s *State) argument() editor.Draft { return s.intake.submitted.AfterWord() }

// sendDraft is the one way from what the user wrote to the session in view.
func (s *State) sendDraft(draft editor.Draft, queued bool) {
	if isShell(draft.Shown()) {
		s.startTurn(Shell{strings.TrimSpace(draft.Expanded()[1:])})
	} else {
		s.Send(Send{Prompt: promptOf(draft), Queued: queued, Draft: draft})
	}
}

// isShell reports whether a draft is a command for the shell. "![" starts a Markdown picture.
func isShell(draft string) bool {
	return strings.HasPrefix(draft, "!") && (!strings.HasPrefix(draft, "![") || strings.HasPrefix(draft, "![Pasted "))
}

// RunsInShell reports whether sending the draft would run it as a command.
func (t *Tab) RunsInShell() bool { return isShell(t.Draft.Text()) }

// Shell is Work that runs the user's own command, after any running turn.
type Shell struct{ Command string }

// Do implements Work.
func (sh Shell) Do(env Env) Then {
	env.Session.Shell(sh.Command)
	return nil
}

// Send hands a message to the session in view. During a turn it steers, unless it is queued.
func (s *State) Send(send Send) {
	send.tab = s.Tab().Key
	s.startTurn(send)
}

func (s *State) startTurn(work Work) {
	tab := s.Tab()
	if !tab.Busy() {
		tab.Turn = Turn{Requested: true, Since: s.Now}
	}
	s.ToEnd()
	s.Do(Call{tab.Key, work})
}

// failed says why a message was not taken, and gives it back to the editor.
func (send Send) failed(s *State, tab *Tab, err error) {
	if tab.Warn(Advice(err.Error())); !tab.Turn.Running {
		tab.Turn = Turn{}
	}
	if send.Draft.Shown() == "" {
		s.GiveBack(tab, send.Prompt)
	} else {
		tab.giveBack(func() { tab.Draft.InsertDraft(send.Draft) })
	}
}

// setMode says what the session in view may do.
func (s *State) setMode(mode gate.Mode) {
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
		s.setMode(gate.Build)
	} else {
		s.setMode(gate.Plan)
	}
}
