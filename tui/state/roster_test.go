package state

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"kicode/agent"
	"kicode/agent/config"
	"kicode/sessions"
)

func teamState() (*State, *Tab) {
	s, _ := New(Setup{Config: config.Defaults()})
	s.Now = time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	return s, s.Tab()
}

func TestATeamWakesOnlyForWhatChanges(t *testing.T) {
	s, tab := teamState()
	expect := func(when string, animated bool, want time.Duration) {
		t.Helper()
		if s.Display.Animations = "off"; animated {
			s.Display.Animations = "on"
		}
		if due := s.Wake(); due.IsZero() != (want == 0) || want != 0 && due.Sub(s.Now) != want {
			t.Errorf("%s: wakes at %v, want after %v", when, due, want)
		}
	}
	s.hear(tab, agent.Subagent{ID: "/1", Phase: agent.Working})
	expect("hidden roster", true, 0)
	s.ToggleRoster()
	expect("working", true, 100*time.Millisecond)
	expect("without animation", false, 0)
	s.hear(tab, agent.Subagent{ID: "/1", Phase: agent.Idle, Failed: true, Finished: s.Now})
	expect("marked", false, 4*time.Second)
	s.Now = s.Now.Add(4 * time.Second)
	expect("idle", true, 0)
	s.hear(tab, agent.Job{ID: "j1", CallID: "1", Running: true})
	expect("job", true, time.Second)
	s.hear(tab, agent.Job{ID: "j1", CallID: "1"})
	expect("ended job", true, 0)
}

func TestClosedSubagentsAreForgotten(t *testing.T) {
	s, tab := teamState()
	for i := range 100 {
		id := fmt.Sprint("/", i)
		s.hear(tab, agent.Subagent{ID: id, Phase: agent.Working})
		s.hear(tab, agent.Subagent{ID: id, Phase: agent.Closed, Failed: true, Finished: s.Now})
		s.hear(tab, agent.FromSubagent{ID: id, Event: agent.Text{Text: "late"}})
		s.Now = s.Now.Add(failureMark)
	}
	if members := tab.Team.members; len(members) != 1 || members[0].talk != nil {
		t.Errorf("%d members are held, the last being %+v", len(members), members[len(members)-1])
	}
}

func TestTheLogKeepsTheLatestLines(t *testing.T) {
	s, tab := teamState()
	for range 2 * maxLogLines {
		s.hear(tab, agent.TurnStarted{})
	}
	for _, event := range []agent.Event{
		agent.Text{Text: "not logged"}, agent.Activity{Text: "rate limited", Until: s.Now.Add(9 * time.Second)},
		agent.Subagent{ID: "/1", Name: "Scout", Phase: agent.Working}, agent.Subagent{ID: "/1", Name: "Scout", Phase: agent.Working},
		agent.Added{Item: &sessions.Item{Kind: sessions.Result, Card: &sessions.Card{Tool: "bash", Title: "a\nb", Outcome: "exit 2", Failed: true}}},
		agent.TurnEnded{Stop: agent.StopTokenBudget},
	} {
		s.hear(tab, event)
	}
	want := []LogLine{{s.Now, "turn started", false}, {s.Now, "rate limited · 9s", true}, {s.Now, "subagent Scout is working", false},
		{s.Now, "failed bash a b · exit 2", true}, {s.Now, "turn ended: token budget", true}}
	if got := tab.Log[maxLogLines-len(want):]; !slices.Equal(got, want) {
		t.Errorf("the log ends with %v", got)
	}
}
