package tui

import (
	"testing"

	"kicode/tui/state"
)

func TestFarewellNamesAConversationAndAnyOtherRoot(t *testing.T) {
	s := &state.State{Root: "/my app", Tabs: []*state.Tab{{ID: "blank"}}}
	if got := farewell(s, "/my app"); got != "" {
		t.Errorf("with no conversation: %q", got)
	}
	s.Tabs = append(s.Tabs, &state.Tab{ID: "talk", Begun: true})
	for here, want := range map[string]string{"/my app": "kicode --session talk", "/": "kicode --session talk --root '/my app'"} {
		if got := farewell(s, here); got != "To resume this session: "+want+"\n" {
			t.Errorf("in %s: %q", here, got)
		}
	}
}
