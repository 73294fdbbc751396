package state

import (
	"slices"
	"testing"

	"kicode/agent/config"
	"kicode/tui/input"
)

func TestASecretCommandIsHiddenAndNeverRecorded(t *testing.T) {
	s, _ := New(Setup{Config: config.Defaults()})
	var got string
	s.commands = []Command{{Name: "hush", Secret: true, Run: func(_ *State, args string) { got = args }}}
	Update(s, Input{input.Paste{Text: "/hush  word"}})
	if shown := s.Shown().Text(); shown != "/hush  ••••" {
		t.Errorf("shown as %q", shown)
	}
	effects := Update(s, Input{input.Key{Name: "enter"}})
	Update(s, Input{input.Key{Name: "ctrl+_"}})
	if got != "word" || len(effects) > 0 || len(s.History) > 0 || !s.Tab().Draft.Empty() {
		t.Errorf("ran with %q; effects %v, history %q, draft %q", got, effects, s.History, s.Tab().Draft.Text())
	}
}

func TestNamesAreUniqueAndKeysAreSpeltAsTheyArrive(t *testing.T) {
	var names []string
	for _, command := range commandTable() {
		for _, name := range append(command.Aliases, command.Name) {
			names = append(names, "/"+name)
		}
	}
	for _, action := range actionTable() {
		names = append(names, action.Name)
		for _, name := range action.Keys {
			if key, err := input.ParseKey(name); err != nil || key.Name != name {
				t.Errorf("%s: %q arrives as %q (%v)", action.Name, name, key.Name, err)
			}
		}
	}
	slices.Sort(names)
	for i := 1; i < len(names); i++ {
		if names[i] == names[i-1] {
			t.Errorf("%s is there twice", names[i])
		}
	}
}
