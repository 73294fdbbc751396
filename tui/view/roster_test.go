package view_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"kicode/agent"
	"kicode/sessions"
	"kicode/tui/input"
	"kicode/tui/state"
	"kicode/tui/uitest"
)

// subagent describes a child that began some seconds ago. Its id gives its parent.
func subagent(ui *uitest.UI, id, name string, phase agent.Phase, seconds int) agent.Subagent {
	parent, _, _ := strings.CutLast(id, "/")
	info := agent.Subagent{ID: id, Parent: parent, Name: name, Phase: phase,
		Task: "Look into the " + strings.ToLower(name) + "'s share of the new syntax tree", Started: ui.Now.Add(-time.Duration(seconds) * time.Second)}
	if phase == agent.Idle {
		info.Finished = ui.Now
	}
	return info
}

func delegated(ui *uitest.UI) {
	failed := subagent(ui, "/1/2", "Tester", agent.Idle, 9)
	failed.Failed = true
	ui.Hear(agent.TurnStarted{}, uitest.Prompt("port the parser"),
		agent.CallStarted{ID: "1", Tool: "task", Title: "Porter: port the lexer", Detachable: true},
		subagent(ui, "/2", "Reviewer", agent.Idle, 80), subagent(ui, "/1", "Porter", agent.Working, 65),
		agent.CallOutput{ID: "1", Text: "Porter is working\n"},
		failed, subagent(ui, "/1/1", "Scout", agent.Working, 12), subagent(ui, "/1/1/1", "Indexer", agent.Starting, 0),
		agent.FromSubagent{ID: "/1", Event: uitest.Prompt("port the lexer")},
		agent.FromSubagent{ID: "/1", Event: agent.CallStarted{ID: "1", Tool: "bash", Title: "go vet ./lex"}},
		agent.FromSubagent{ID: "/1", Event: agent.CallOutput{ID: "1", Text: "checking lex\n"}},
	).Wait(1200 * time.Millisecond)
}

func detached(ui *uitest.UI) {
	ui.Hear(agent.TurnStarted{}, uitest.Prompt("start the server"), agent.CallStarted{ID: "1", Tool: "bash", Title: "make serve", Detachable: true},
		agent.Job{ID: "j1", CallID: "1", Running: true},
		uitest.Result("1", sessions.Card{Tool: "bash", Title: "make serve", Outcome: "in the background as j1"}, "Running in the background"),
		uitest.Reply("It is starting."), agent.TurnEnded{}, agent.CallOutput{ID: "1", Text: "listening on :8080\n"}).Wait(7 * time.Second)
}

func report(call string, card sessions.Card, output string) agent.Added {
	card.Call = call
	return agent.Added{Item: &sessions.Item{Kind: sessions.Report, Card: &card, Shown: output}}
}

func todos(ui *uitest.UI, statuses ...string) agent.Status {
	status := ui.Tab().Status
	status.Todos = nil
	for i, s := range statuses {
		status.Todos = append(status.Todos, sessions.Todo{Text: fmt.Sprint("Port stage ", i+1), Status: s})
	}
	return status
}

func rosterScenes() []uitest.Scene {
	return []uitest.Scene{
		{Name: "roster", Play: func(ui *uitest.UI) { delegated(ui); ui.Keys("<ctrl+r>") }},
		{Name: "child", Play: func(ui *uitest.UI) { delegated(ui); ui.Keys("<ctrl+r><alt+down>") }},
		{Name: "job", Play: func(ui *uitest.UI) { detached(ui); ui.Keys("<alt+j>") }},
		{Name: "script", Play: func(ui *uitest.UI) {
			ui.Hear(agent.TurnStarted{}, uitest.Prompt("count the lines"), report("1", sessions.Card{Tool: "bash", Title: "make"}, "built"),
				uitest.Result("2", sessions.Card{Tool: "compose", Title: "for name in names:", Outcome: "2 calls",
					Steps: []string{"read lex.go · 90 lines", "read parse.go · Error: parse.go does not exist"}}, "90 in all"),
				todos(ui, "done", "done", "done", "doing", "pending", "pending", "pending"))
		}},
	}
}

func TestRosterGoldenFrames(t *testing.T) {
	uitest.Golden(t, "../../testdata/frames/roster", rosterScenes(), [2]int{107, 36}, [2]int{108, 36})
}

func TestTeamFitsAnySize(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	scripts := strings.Fields(`<ctrl+r> <alt+down> <alt+up> <alt+j> <ctrl+k> <ctrl+b> <esc> <ctrl+o> <pgup> <ctrl+home> <ctrl+end> go<enter>`)
	hostile := "\x1b[2J\t漢字 👍🏽\r\n" + strings.Repeat("wide漢", 30) + "\xff"
	phases := []agent.Phase{agent.Starting, agent.Working, agent.Idle, agent.Closed}
	for _, scene := range rosterScenes() {
		ui := scene.At(t, 80, 24)
		for range 400 {
			resize(ui, random)
			id := []string{"/1", "/2", "/1/1", "/1/2", "/3/1"}[random.IntN(5)]
			info := subagent(ui, id, hostile, phases[random.IntN(4)], 3)
			info.Failed = random.IntN(2) == 0
			events := []agent.Event{info, info, info, agent.TurnEnded{}, agent.Text{Text: hostile}, agent.Activity{Text: hostile},
				agent.CallStarted{ID: "1", Tool: "task", Title: hostile, Detachable: true}, agent.CallOutput{ID: "1", Text: hostile},
				agent.Job{ID: "j1", CallID: "1", Running: random.IntN(2) == 0}, report("1", sessions.Card{}, hostile),
				uitest.Result("1", sessions.Card{Steps: []string{hostile}}, hostile),
				agent.Status{Todos: []sessions.Todo{{Text: hostile}, {Text: hostile, Status: "doing"}}}}
			switch event := events[random.IntN(len(events))]; random.IntN(4) {
			case 0:
				ui.Hear(event)
			case 1:
				ui.Hear(agent.FromSubagent{ID: id, Event: event})
			case 2:
				poke(ui, random)
			default:
				ui.Keys(scripts[random.IntN(len(scripts))]).Wait(700 * time.Millisecond)
			}
			mustFit(t, scene.Name, ui)
		}
	}
}

func TestSiblingsAreOrderedAndOrphansReparented(t *testing.T) {
	ui := uitest.New(t, 120, 40).Keys("/agents<enter>").See("0 agents")
	orphan := subagent(ui, "/1/1", "Scout", agent.Working, 1)
	ui.Hear(orphan).See("Scout · via another agent")
	parent := subagent(ui, "/1", "Lead", agent.Idle, 50)
	ui.Hear(parent, subagent(ui, "/10", "Tenth", agent.Working, 5), subagent(ui, "/9", "Ninth", agent.Working, 5),
		subagent(ui, "/11", "Older", agent.Working, 6), subagent(ui, "/12", "Newest", agent.Starting, 0)).Miss("via")
	var names []string
	for _, row := range ui.Tab().Team.Rows(ui.Now) {
		names = append(names, row.Name)
	}
	if got := strings.Join(names, " "); got != "Newest Older Ninth Tenth Lead Scout" {
		t.Errorf("order is %s", got)
	}
	ui.See("6 agents · 1 starting · 4 working · 1 idle")
	parent.Phase = agent.Closed
	ui.Hear(parent).See("Scout · via Lead", "5 agents · 1 starting · 4 working")
	ui.Hear(subagent(ui, "/1/2", "Latecomer", agent.Starting, 0)).See("Latecomer · via Lead")
}

func TestDurationsTickFreezeAndRestart(t *testing.T) {
	ui := uitest.New(t, 120, 30).Keys("<ctrl+r>")
	info := subagent(ui, "/1", "Scout", agent.Working, 0)
	ui.Hear(info).Wait(13 * time.Second).See("… 13s")
	info.Phase, info.Finished = agent.Idle, ui.Now
	ui.Hear(info).Wait(time.Minute).See("○ Scout", "… 13s")
	ui.Hear(subagent(ui, "/1", "Scout", agent.Working, 0)).Wait(2 * time.Second).See("… 2s")
}

func TestAFailureIsMarkedForFourSeconds(t *testing.T) {
	ui := uitest.New(t, 120, 30).Keys("<ctrl+r>")
	kept, closed := subagent(ui, "/1", "Kept", agent.Idle, 3), subagent(ui, "/2", "Gone", agent.Idle, 3)
	kept.Failed, closed.Failed = true, true
	ui.Hear(kept, closed).Wait(time.Second)
	closed.Phase = agent.Closed
	ui.Hear(closed).Wait(2999*time.Millisecond).See("✗ Kept", "✗ Gone", "1 agent · 1 idle")
	ui.Wait(time.Millisecond).See("○ Kept", "1 agent · 1 idle").Miss("Gone")
}

func TestTheRosterKeepsItsOwnScroll(t *testing.T) {
	ui := uitest.New(t, 80, 24).Keys("<ctrl+r>")
	for i := range 12 {
		ui.Hear(subagent(ui, fmt.Sprint("/", i), fmt.Sprintf("Worker-%02d", i), agent.Idle, 1))
	}
	x, y := ui.Find("Worker-00")
	wheel := state.Input{Event: input.Mouse{Action: input.WheelDown, X: x, Y: y}}
	ui.Update(wheel, wheel).Keys("<ctrl+r><ctrl+r>").See("Worker-02", "12 agents").Miss("Worker-01")
	ui.Keys("<alt+up>").See("○ Worker-11")
}

func TestAChildsTranscriptOpensAndCloses(t *testing.T) {
	ui := uitest.New(t, 120, 30)
	delegated(ui)
	ui.See("↳ ", "bash go vet ./lex", "3 agents working").Miss("checking lex")
	ui.Keys("<ctrl+r>").Click("Look into the porter").See("checking lex").Miss("port the parser")
	ui.Keys("<esc>").See("port the parser")
	if stops := ui.Work[state.Stop](); len(stops) > 0 {
		t.Error("going back stopped the turn")
	}
	ui.Keys("/agents porter<enter>").Hear(subagent(ui, "/1", "Porter", agent.Closed, 1)).See("Porter · closed", "checking lex")
	ui.Click("‹ back").See("port the parser").Keys("/agents porter<enter>").See("no subagent is named porter")
}

func TestATaskCardEndsWithItsChild(t *testing.T) {
	ui := uitest.New(t, 100, 30)
	delegated(ui)
	ui.See("^b background").Hear(subagent(ui, "/1", "Porter", agent.Idle, 8)).Wait(time.Minute)
	ui.See("✓ task Porter: port the lexer · 8.0s").Miss("↳", "^b background")
}

func TestAChildsApprovalMarksItsOwnCall(t *testing.T) {
	ui := uitest.New(t, 100, 30)
	delegated(ui)
	ui.Hear(agent.ApprovalNeeded{ID: 1, CallID: "1", From: "Porter", Tool: "bash", Title: "go vet ./lex"})
	ui.See("Porter · bash", "↳ ? bash").Miss("? task")
}

func TestABackgroundCardRunsUntilItsJobEnds(t *testing.T) {
	ui := uitest.New(t, 80, 30)
	detached(ui)
	ui.See("make serve job j1 · 7s", "listening on :8080", "1 job running").Miss("^k kill")
	ui.Keys("abc<left><ctrl+k>").Miss("abc")
	ui.Keys("<left><alt+j>").See("7s · ^k kill").Keys("<ctrl+k>").See("] ab")
	if got := ui.Work[state.StopJob](); len(got) != 1 || got[0].ID != "j1" {
		t.Errorf("stopped %v", got)
	}
	ui.Hear(agent.Job{ID: "j1", CallID: "1"}).See("in the background as j1").Miss("^k kill", "job running")
	ui.Hear(agent.TurnStarted{}, report("1", sessions.Card{Tool: "bash", Title: "make serve", Outcome: "stopped", Failed: true}, "bye"))
	ui.See("Back from the background", "✗ bash make serve stopped", "bye")
}

func TestATabWithAJobIsMarked(t *testing.T) {
	ui := uitest.New(t, 80, 30)
	detached(ui)
	ui.Keys("/new<enter>").See("◌ start the server")
}

func TestAFinishedTodoListGoesWithItsTurn(t *testing.T) {
	ui := uitest.New(t, 80, 30)
	ui.Hear(agent.TurnStarted{}, todos(ui, "done", "doing"), agent.TurnEnded{}).See("▸ Port stage 2", "1 of 2 done")
	ui.Hear(agent.TurnStarted{}, todos(ui, "done", "done")).See("2 of 2 done")
	ui.Hear(agent.TurnEnded{}).Miss("Port stage").Hear(agent.TurnStarted{}).Miss("Port stage")
}
