package state

import (
	"time"

	"kicode/tui/layout"
)

// Wake returns when the state next needs a Tick. It is zero while nothing depends on the time.
func (s *State) Wake() (due time.Time) {
	by := func(at time.Time) {
		if due.IsZero() || at.Before(due) {
			due = at
		}
	}
	every := func(step time.Duration) {
		if s.Look(0).Animated() {
			by(s.Now.Truncate(step).Add(step))
		}
	}
	due = s.intake.burst.due()
	if s.watched != nil && !s.watched.guard().Armed {
		by(s.watched.guard().quietSince.Add(armDelay))
	}
	team := &s.Tab().Team
	if s.Tab().Busy() && s.Card() == nil || team.Shown && team.Working() > 0 || team.Open != nil && team.Open.Active() {
		every(layout.SpinnerStep)
	}
	if team.Jobs() > 0 {
		every(layout.BackgroundStep)
	}
	for _, m := range team.members {
		if team.Shown && m.Marked(s.Now) {
			by(m.Finished.Add(failureMark))
		}
	}
	return due
}
