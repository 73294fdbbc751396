package state

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"kicode/agent"
	"kicode/sessions"
	"kicode/tui/layout"
)

// Jobs returns how many calls are running in the background.
func (t *Team) Jobs() int { return len(t.jobs) }

// Select makes a card the one that the kill key acts on, if its call is in the background. Any other clears the choice.
func (t *Team) Select(entry *layout.Entry) {
	if t.selected != nil {
		t.selected.Selected = false
	}
	if t.selected = nil; slices.Contains(t.jobs, entry) {
		t.selected, entry.Selected = entry, true
	}
}

// Selected returns the card of the chosen background call, or nil.
func (t *Team) Selected() *layout.Entry { return t.selected }

// NextJob selects the background calls in turn, from the newest, and brings each into view.
func (s *State) NextJob() {
	tab := s.Tab()
	team := &tab.Team
	if len(team.jobs) == 0 {
		s.Say("nothing is running in the background")
		return
	}
	card := stepFrom(team.jobs, team.selected, -1)
	team.Open = nil
	team.Select(card)
	if i := slices.Index(tab.Transcript.Entries, card); i >= 0 {
		tab.Transcript.Hold(layout.Position{Entry: i})
	}
}

// Detach is Work that sends a session's newest running call to the background.
type Detach struct{ failed func(*State, error) }

// Do implements Work.
func (d Detach) Do(env Env) Then {
	if err := env.Session.Background(); err != nil {
		return func(s *State) { d.failed(s, err) }
	}
	return nil
}

// relink puts the cards of running jobs in the place of what was stored of them, in a page that was read back.
func (t *Team) relink(entries []*layout.Entry) {
	for _, job := range t.jobs {
		if i := slices.IndexFunc(entries, func(e *layout.Entry) bool { return e.CallID == job.CallID }); i >= 0 {
			entries[i] = job
		}
	}
}

// StopJob is Work that kills a background call.
type StopJob struct{ ID string }

// Do implements Work.
func (stop StopJob) Do(env Env) Then {
	env.Session.StopJob(stop.ID)
	return nil
}

// background detaches the newest call. A card shows while its call still waits
// for a checkpoint, so a refusal is tried again for as long as that may take.
func (s *State) background() {
	const pause, mostTries = 50 * time.Millisecond, 40
	tab, tries := s.Tab(), 0
	meant := tab.Team.nextDetached()
	var detach Detach
	detach.failed = func(s *State, err error) {
		if tries++; meant == nil || meant.Waiting || tries > mostTries {
			s.Refuse(err.Error())
			return
		}
		s.Do(Task{Work: WorkFunc(func(Env) Then {
			time.Sleep(pause)
			return func(s *State) {
				if tab.Team.nextDetached() == meant {
					s.Do(Call{tab.Key, detach})
				}
			}
		})})
	}
	s.Do(Call{tab.Key, detach})
}

// nextDetached returns the card of the call that would go to the background, or nil.
func (t *Team) nextDetached() *layout.Entry {
	if len(t.detachable) == 0 {
		return nil
	}
	return t.detachable[len(t.detachable)-1]
}

func (s *State) kill() {
	s.Do(Call{s.Tab().Key, StopJob{s.Tab().Team.selected.Job}})
	s.ToEnd() // where its report will be
}

// running returns the card of a call that has not ended, in the foreground or not, or nil.
func (t *Tab) running(callID string) *layout.Entry {
	return cmp.Or(first(t.Team.jobs, func(e *layout.Entry) bool { return e.CallID == callID }), t.calls[callID])
}

// follow keeps a call's card running for as long as the call is in the background.
func (t *Tab) follow(job agent.Job, now time.Time) {
	team, call := &t.Team, t.running(job.CallID)
	if job.Running {
		if call == nil {
			call = t.add(&layout.Entry{Kind: layout.Call, CallID: job.CallID, Started: now, Card: sessions.Card{Tool: job.Tool, Title: job.Title}})
		}
		if call.Job == "" {
			call.Job, team.jobs = job.ID, append(team.jobs, call)
		}
		return
	}
	if call == nil {
		return
	}
	if team.selected == call {
		team.Select(nil)
	}
	team.jobs = slices.DeleteFunc(team.jobs, func(e *layout.Entry) bool { return e == call })
	// The card becomes what was stored of it, unless the job was so quick that this is still to come.
	if call.Job = ""; t.calls[job.CallID] != call {
		call.Toggled = false // the click that selected it; its output is now in the report
		conclude(call, call.Item)
	}
}

// hintKeys names on each running card the key that acts on it. Only the session's own calls have any.
func (s *State) hintKeys(tab *Tab, event agent.Event) {
	team := &tab.Team
	switch event := event.(type) {
	case agent.CallStarted:
		if event.Detachable {
			team.detachable = append(team.detachable, tab.calls[event.ID])
		}
	case agent.Job, agent.Subagent, agent.Added, agent.TurnEnded:
	default:
		return
	}
	for _, call := range team.detachable {
		call.Hint = ""
	}
	team.detachable = slices.DeleteFunc(team.detachable, func(e *layout.Entry) bool { return !e.Running() || e.Job != "" })
	if call := team.nextDetached(); call != nil {
		call.Hint = s.shortHint("background", "background")
	}
	for _, call := range team.jobs {
		call.Hint = s.shortHint("kill", "kill")
	}
}

func (s *State) shortHint(action, label string) string {
	return strings.Replace(s.Hint(action, label), "ctrl+", "^", 1)
}
