package state_test

import (
	"testing"

	"kicode/agent"
	"kicode/agent/host/hosttest"
	"kicode/providers/mock/script"
	"kicode/tools/verify"
	"kicode/tui/state"
)

func TestAnEarlierJobsCardRunsOnAfterAnUndo(t *testing.T) {
	p := hosttest.New(t, script.Call("bash", `{"command": "sleep 60", "background": true}`), script.Say("started"))
	ui := working(t, p).Enter("serve").Enter("more").See("job j1")
	ui.Enter("/undo").See("undone", "sleep 60 job j1")
	ui.Keys("<alt+j>").See("^k kill").Keys("<ctrl+k>").Await("in the background as j1").Miss("You will be told")
}

func TestBackgroundWaitsForACallThatIsAboutToRun(t *testing.T) {
	ui := working(t, hosttest.New(t)).Hear(agent.CallStarted{ID: "1", Tool: "bash", Detachable: true})
	ui.Keys("<ctrl+b>").Until(func() bool { return len(ui.Work[state.Detach]()) > 1 })
	verify.Equal(t, ui.Hear(agent.TurnEnded{}).Settle().Flash.Text, "")
	ui.Keys("<ctrl+b>").Await("the model is running no command or subagent")
}

func TestUndoNamesWhatChangedBetweenCallsAndUndoAllRestoresIt(t *testing.T) {
	p := hosttest.New(t, script.Call("bash", `{"command": "sleep 60", "background": true}`), script.Say("started"))
	p.Write("notes", "old\n")
	ui := working(t, p).Enter("serve")
	p.Write("notes", "new\n")

	ui.Enter("/undo").See("left notes", "/redo, then /undo all").Miss("no file was changed")
	verify.Equal(t, p.Read("notes"), "new\n")
	ui.Enter("<ctrl+p>/redo").Enter("/undo all").See("M notes").Miss("left notes")
	verify.Equal(t, p.Read("notes"), "old\n")
	ui.Enter("<ctrl+u>/undo everything").See("usage: /undo [all]")
}
