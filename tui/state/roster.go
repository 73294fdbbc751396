package state

import (
	"time"

	"kicode/tui/layout"
)

// Team is what works beside a tab's own turn: subagents and background calls.
type Team struct{ selected *layout.Entry }

// Select makes a card the one that keys act on.
func (t *Team) Select(entry *layout.Entry) { t.selected = entry }

// viewed returns the transcript on the screen: the tab's own, or that of the open subagent.
func (t *Tab) viewed() *layout.Transcript { return &t.Transcript }

// wake returns when the tab's team next needs a Tick, or zero for never.
func (t *Tab) wake(time.Time, bool) time.Time { return time.Time{} }

func rosterCommands() []Command { return nil }

func rosterActions() []Action { return nil }
