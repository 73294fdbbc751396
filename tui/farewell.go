package tui

import (
	"fmt"
	"slices"

	"kicode/tools/shell"
	"kicode/tui/state"
)

// farewell says how to come back to the conversation in view, or else to the newest that was open.
func farewell(s *state.State, workingFolder string) string {
	tabs := slices.Insert(slices.Clone(s.Tabs), 0, s.Tab())
	i := slices.IndexFunc(tabs, func(tab *state.Tab) bool { return tab.Begun && tab.ID != "" })
	if i < 0 {
		return ""
	}
	root := ""
	if s.Root != workingFolder {
		root = " --root " + shell.Quote(s.Root)
	}
	return fmt.Sprintf("To resume this session: kicode --session %s%s\n", tabs[i].ID, root)
}
