package view_test

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"kicode/agent/host"
	"kicode/agent/host/hosttest"
	"kicode/providers/mock/script"
	"kicode/tui"
	"kicode/tui/state"
	"kicode/tui/uitest"
)

func liveUI(t *testing.T, steps ...script.Step) (*uitest.UI, *hosttest.Project) {
	p := hosttest.New(t, steps...)
	ui := uitest.Live(t, p.Host(host.Options{Approvals: true}), tui.Options{})
	ui.Width = 120
	return ui, p
}

func TestRealSubagentsFillTheRoster(t *testing.T) {
	ui, _ := liveUI(t, script.Func(func(r script.Request) script.Step {
		switch r.Messages[len(r.Messages)-1].Text {
		case "split the work":
			return script.Call("task", `{"name":"Lead","prompt":"plan it"}`, "task", `{"name":"Broken","prompt":"fail"}`)
		case "plan it":
			return script.Call("task", `{"name":"Scout","prompt":"look around"}`)
		case "look around":
			return script.Hang("three files so far")
		}
		return script.Error(401, "no such key")
	}))
	ui.Keys("<ctrl+r>split the work<enter>").Await("✗ Broken", "└─ ", "3 agents · 2 working · 1 idle", "task Scout: look around")
	ui.Keys("/agents lead<enter>").Await("↳ writing").Keys("<alt+down>").See("three files so far")
	ui.Keys("<esc><esc>").Settle().See("3 agents · 3 idle")
}

func TestARealCallGoesToTheBackgroundAndIsKilled(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the command is for a POSIX shell")
	}
	ui, _ := liveUI(t, script.Call("bash", `{"command":"echo $((6*7))up; sleep 60"}`), script.Say("left it running"), script.Say("it was killed"))
	ui.Keys("serve<enter>").Await("allow?").Wait(time.Second).Keys("y").Await("42up", "^b background").Keys("<ctrl+b>").Await("left it running").Settle().See("42up", "job j1")
	ui.Keys("<alt+j><ctrl+k>").Await("Back from the background", "it was killed").Miss("job running")
}

func TestTheUsersOwnCommandHasOneCard(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the command is for a POSIX shell")
	}
	ui, _ := liveUI(t)
	ui.Do(state.Call{Tab: ui.Tab().Key, Work: state.WorkFunc(func(env state.Env) state.Then {
		env.Session.Shell("seq 101 120")
		return nil
	})})
	ui.Wait(0).Await("✓ bash").Settle().See("│ 101", "│ 120").Miss("Back from", "stopped")
	if entries := ui.Tab().Transcript.Entries; len(entries) != 1 {
		t.Errorf("%d entries:\n%s", len(entries), ui.Screen())
	}
}

func TestARealScriptShowsItsSteps(t *testing.T) {
	ui, p := liveUI(t, script.Call("compose", fmt.Sprintf(`{"script":%q}`, "read(path='a.txt')\nprint(6*7, 'printed')")), script.Say("done"))
	p.Write("a.txt", "one\n")
	ui.Enter("go").See("↳ read a.txt").Miss("42 printed").Keys("<ctrl+o>").See("42 printed")
}
