package state

import (
	"slices"
	"time"

	"kicode/tui/layout"
)

// Wake returns when the state next needs a Tick. It is zero while nothing depends on the time.
func (s *State) Wake() time.Time {
	own, team := s.ownWake(), s.Tab().wake(s.Now, s.Look(0).Animated())
	if own.IsZero() || !team.IsZero() && team.Before(own) {
		return team
	}
	return own
}

func (s *State) ownWake() time.Time {
	if due := s.intake.burst.due(); !due.IsZero() {
		return due
	}
	if s.watched != nil && !s.watched.guard().Armed {
		return s.watched.guard().quietSince.Add(armDelay)
	}
	if s.Tab().Busy() && s.Card() == nil && s.Look(0).Animated() {
		return s.Now.Truncate(layout.SpinnerStep).Add(layout.SpinnerStep)
	}
	return time.Time{}
}

// wake returns when the tab's team next needs a Tick, or zero for never.
func (t *Tab) wake(now time.Time, animated bool) time.Time {
	team := &t.Team
	var due []time.Time
	if animated && len(team.jobs) > 0 {
		due = append(due, now.Truncate(layout.BackgroundStep).Add(layout.BackgroundStep))
	}
	if animated && (team.Shown && team.Working() > 0 || team.Open != nil && team.Open.Active()) {
		due = append(due, now.Truncate(layout.SpinnerStep).Add(layout.SpinnerStep))
	}
	for _, m := range team.members {
		if team.Shown && m.Marked(now) {
			due = append(due, m.Finished.Add(failureMark))
		}
	}
	if len(due) == 0 {
		return time.Time{}
	}
	return slices.MinFunc(due, time.Time.Compare)
}
