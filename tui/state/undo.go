package state

import (
	"slices"
	"strings"

	"kicode/agent"
	"kicode/agent/host"
	"kicode/sessions/checkpoint"
	"kicode/tools/plural"
	"kicode/tui/layout"
)

// listedFiles is how many files of one kind an undo names, where all have the same story.
const listedFiles = 30

func undo(s *State, reach string) {
	switch strings.ToLower(reach) {
	case "":
		s.revert(s.Tab(), (*host.Session).Undo)
	case "all":
		s.revert(s.Tab(), (*host.Session).UndoAll)
	default:
		s.Refuse("usage: /undo [all]")
	}
}

func redo(s *State, _ string) { s.revert(s.Tab(), (*host.Session).Redo) }

// revert runs an undo, a rewind or a redo, and shows the conversation that it leaves.
func (s *State) revert(tab *Tab, step func(*host.Session) (agent.Undone, error)) {
	key := tab.Key
	s.Do(Call{key, WorkFunc(func(env Env) Then {
		undone, err := step(env.Session)
		if err != nil {
			return failedIn(key, err)
		}
		page := ReadPage(env.Session, LoadPage{Tab: key})
		return inTab(key, func(s *State, tab *Tab) {
			if tab.Transcript = (layout.Transcript{}); !page.More {
				tab.title = ""
			}
			tab.Team.Open = nil
			page.apply(s)
			s.reverted(tab, undone)
		})
	})})
}

// reverted says what was undone, and swaps the prompt in the editor unless the user has worked on that.
func (s *State) reverted(tab *Tab, undone agent.Undone) {
	if tab.asReturned() {
		tab.Draft.SetText("")
	}
	heading := "redone"
	if tab.returned = ""; undone.Prompt.Text != "" || len(undone.Prompt.Media) > 0 {
		heading = "undone; /redo brings it back"
		s.GiveBack(tab, undone.Prompt)
	}
	var restored, merged, left []string
	for i, entry := range slices.Concat(undone.Files, undone.Folders) {
		name, changed := tab.relative(entry.Path), " "+layout.Changed(entry.Added, entry.Removed)
		if i >= len(undone.Files) {
			name += "/"
		}
		if entry.Added+entry.Removed == 0 {
			changed = ""
		}
		switch entry.Status {
		case checkpoint.Left:
			left = append(left, "left "+name+": "+entry.Why)
		case checkpoint.Merged:
			merged = append(merged, "merged "+name+changed+", keeping the later edits")
		default:
			restored = append(restored, string(entry.Status)+" "+name+changed)
		}
	}
	if len(undone.Unattributed) > 0 {
		var names []string
		for _, path := range undone.Unattributed {
			names = append(names, "left "+tab.relative(path))
		}
		left = slices.Concat(left, abridged(names), []string{"you or a background command changed these; /redo, then /undo all restores them"})
	}
	if len(restored)+len(merged)+len(left) == 0 {
		restored = []string{"no file was changed"}
	}
	tab.Note(strings.Join(slices.Concat([]string{heading}, abridged(restored), merged), "\n"))
	if len(left) > 0 {
		tab.Warn(strings.Join(left, "\n"))
	}
}

func abridged(lines []string) []string {
	if len(lines) <= listedFiles+1 {
		return lines
	}
	return append(lines[:listedFiles], "… "+plural.Count(len(lines)-listedFiles, "other"))
}
