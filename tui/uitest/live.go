package uitest

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"kicode/agent/host"
	"kicode/tui"
	"kicode/tui/state"
)

// patience is how long a live UI waits before it fails the test.
const patience = 20 * time.Second

// Live returns a UI whose effects the real loop carries out on a host, such as
// one from hosttest. Their results are applied only in Until, Await and Settle.
// Effects that need a terminal are only kept.
func Live(t testing.TB, h *host.Host, opts tui.Options) *UI {
	t.Helper()
	// As over SSH, the clipboard and the dialogs of whoever runs the test are out of reach.
	t.Setenv("SSH_TTY", "test")
	t.Setenv("TMUX", "")
	ctx, cancel := context.WithCancel(context.Background())
	loop, s, effects := tui.NewHeadless(ctx, h, opts)
	t.Cleanup(func() {
		cancel()
		loop.Close()
	})
	s.Now = time.Now()
	ui := &UI{State: s, Width: 100, Height: 40, t: t, loop: &loop}
	ui.carryOut(effects)
	return ui.Update().Settle()
}

// Until applies what comes from the host until a condition holds.
func (ui *UI) Until(holds func() bool) *UI {
	ui.t.Helper()
	timeout := time.After(patience)
	for {
		events := ui.loop.Take()
		if ui.Update(events...); holds() {
			return ui
		}
		if len(events) > 0 {
			continue
		}
		select {
		case <-ui.loop.Ready():
		case <-timeout:
			ui.t.Fatalf("gave up waiting at:\n%s", ui.Screen())
		}
	}
}

// Await waits until every label is on the screen.
func (ui *UI) Await(labels ...string) *UI {
	ui.t.Helper()
	return ui.Until(func() bool {
		screen := ui.Screen()
		return !slices.ContainsFunc(labels, func(label string) bool { return !strings.Contains(screen, label) })
	})
}

// Settle waits until all Work and every turn has ended, and applies the results.
// For something that waits on the user or hangs, use Await.
func (ui *UI) Settle() *UI {
	ui.t.Helper()
	for {
		ui.Until(func() bool { return !slices.ContainsFunc(ui.Tabs, (*state.Tab).Busy) })
		ended := make(chan struct{})
		go func() {
			ui.loop.Wait()
			close(ended)
		}()
		select {
		case <-ended:
		case <-time.After(patience):
			ui.t.Fatalf("work has not ended at:\n%s", ui.Screen())
		}
		events := ui.loop.Take()
		if len(events) == 0 {
			return ui
		}
		ui.Update(events...)
	}
}

// Enter types a line, presses Enter and settles.
func (ui *UI) Enter(line string) *UI {
	ui.t.Helper()
	return ui.Keys(line + "<enter>").Settle()
}
