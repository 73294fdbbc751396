package state

import (
	"slices"
	"strings"

	"kicode/agent"
	"kicode/sessions"
	"kicode/tui/layout"
)

// Team is what works beside a tab's own turn: subagents and background calls.
type Team struct {
	// Shown is whether the roster is on the screen, and Top is its first line in view.
	Shown bool
	Top   int
	// Seeking keeps the row of the open subagent in view, whatever Top says.
	Seeking bool
	// Open is the subagent whose transcript takes the place of the tab's, or nil.
	Open *Member

	members    []*Member
	names      map[string]string // by id, even of those that have gone: a parent closes before its children do
	jobs       []*layout.Entry   // the cards of the calls in the background, oldest first
	detachable []*layout.Entry   // and of those that could be sent there
	selected   *layout.Entry
	oldTodos   []sessions.Todo // the list as the latest turn found it
}

func rosterCommands() []Command {
	return []Command{
		{Name: "agents", Args: "[name]", Help: "Show or hide the subagents, or read one", WhileBusy: true, Run: (*State).agents},
		{Name: "bg", Aliases: []string{"background"}, Help: "Send the running call to the background", WhileBusy: true,
			Run: func(s *State, _ string) { s.background() }},
		{Name: "jobs", Help: "Select the next background call", WhileBusy: true, Run: func(s *State, _ string) { s.NextJob() }},
	}
}

func rosterActions() []Action {
	return []Action{
		{Name: "agents", Keys: keys("ctrl+r"), Help: "Show or hide the subagents", Scope: InTab, Run: (*State).ToggleRoster},
		{Name: "next-agent", Keys: keys("alt+down"), Help: "Read the next subagent", Scope: InTab, Run: func(s *State) { s.cycleMembers(1) }},
		{Name: "previous-agent", Keys: keys("alt+up"), Help: "Read the previous subagent", Scope: InTab, Run: func(s *State) { s.cycleMembers(-1) }},
		{Name: "back", Keys: keys("esc"), Help: "Leave a subagent, or a selected call", Run: (*State).Back,
			When: func(s *State) bool { return s.Tab().Team.Open != nil || s.Tab().Team.Selected() != nil }},
		{Name: "background", Keys: keys("ctrl+b", "super+b"), Help: "Send the running call to the background", Run: (*State).background},
		{Name: "next-job", Keys: keys("alt+j"), Help: "Select the next background call", Run: (*State).NextJob},
		{Name: "kill", Keys: keys("ctrl+k"), Help: "Kill the selected background call", Run: (*State).kill,
			When: func(s *State) bool { return s.Tab().Team.Selected() != nil }},
	}
}

// ToggleRoster shows or hides the subagents of the tab in view.
func (s *State) ToggleRoster() { s.Tab().Team.Shown = !s.Tab().Team.Shown }

func (s *State) agents(name string) {
	team := &s.Tab().Team
	if name == "" {
		s.ToggleRoster()
		return
	}
	for _, row := range team.Rows(s.Now) {
		if strings.EqualFold(row.Name, name) && row.Phase != agent.Closed {
			team.Open, team.Seeking = row.Member, true
			return
		}
	}
	s.Refuse("no subagent is named " + name + "; /agents lists them")
}

// cycleMembers opens the subagent below or above the open one. Past either end lies the tab's own transcript.
func (s *State) cycleMembers(by int) {
	team := &s.Tab().Team
	stops := []*Member{nil}
	for _, row := range team.Rows(s.Now) {
		if row.Phase != agent.Closed {
			stops = append(stops, row.Member)
		}
	}
	if len(stops) == 1 {
		s.Say("there are no subagents")
	}
	team.Open, team.Seeking = stepFrom(stops, team.Open, by), true
}

// Back leaves the open subagent, and lets go of the selected call.
func (s *State) Back() {
	s.Tab().Team.Open = nil
	s.Tab().Team.Select(nil)
}

// viewed returns the transcript on the screen: the tab's own, or that of the open subagent.
func (t *Tab) viewed() *layout.Transcript {
	if t.Team.Open != nil {
		return &t.Team.Open.talk.Transcript
	}
	return &t.Transcript
}

// Active reports whether a background call or a subagent is at work.
func (t *Team) Active() bool { return len(t.jobs) > 0 || t.Working() > 0 }

// Todos returns the model's list. One that is all done is shown only until the turn that finished it ends.
func (t *Tab) Todos() []sessions.Todo {
	todos := t.Status.Todos
	open := slices.ContainsFunc(todos, func(todo sessions.Todo) bool { return todo.Status != "done" })
	if open || t.Turn.Running && !slices.Equal(todos, t.Team.oldTodos) {
		return todos
	}
	return nil
}
