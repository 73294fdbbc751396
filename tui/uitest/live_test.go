package uitest_test

import (
	"testing"

	"kicode/agent/host"
	"kicode/agent/host/hosttest"
	"kicode/providers/mock/script"
	"kicode/tui"
	"kicode/tui/uitest"
)

func TestLiveRunsTurns(t *testing.T) {
	p := hosttest.New(t, script.Say("an answer"), script.Hang("half"))
	ui := uitest.Live(t, p.Host(host.Options{}), tui.Options{})
	ui.Enter("hello").See("an answer")
	ui.Keys("again<enter>").Await("half").Keys("<esc>").Settle()
}
