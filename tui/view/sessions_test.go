package view_test

import (
	"testing"
	"time"

	"kicode/agent/host"
	"kicode/providers"
	"kicode/sessions"
	"kicode/sessions/checkpoint"
	"kicode/tools/git"
	"kicode/tui/state"
	"kicode/tui/uitest"
)

func storedSessions(ui *uitest.UI) {
	ui.Keys("/sessions<enter>")
	ui.Update(ui.Work[state.ListSessions]()[0].Show([]sessions.Info{
		{ID: "k3f5x2ab7q", Title: "Fix the lexer's handling of nested comments", Preview: "All 14 tests pass.", Updated: ui.Now.Add(-3 * time.Minute)},
		{ID: ui.Tab().ID, Title: "What does parser.go do?", Preview: "It builds the tree.", Updated: ui.Now.Add(-5 * time.Hour)},
		{ID: "m2p9w4zt1c", Title: "Release notes", Preview: "Done.", Updated: ui.Now.Add(-90 * 24 * time.Hour)},
	}, nil))
}

func listedWorktrees(ui *uitest.UI) {
	ui.Keys("/worktrees<enter>")
	ui.Update(ui.Work[state.ListWorktrees]()[0].Show(git.Repo{Top: "/srv/parser"}, []git.Worktree{
		{Path: "/srv/parser", Branch: "main", Main: true},
		{Path: "/srv/parser-fix-lexer", Branch: "fix/lexer"},
		{Path: "/srv/bisect"},
		{Path: "/srv/parser-old", Branch: "old", Missing: true},
	}, nil))
}

func TestGoldenFramesOfSessions(t *testing.T) {
	uitest.Golden(t, "../../testdata/frames/sessions", []uitest.Scene{
		{Name: "sessions", Play: storedSessions},
		{Name: "sessions-delete", Play: func(ui *uitest.UI) { storedSessions(ui); ui.Keys("<ctrl+d>") }},
		{Name: "worktrees", Play: listedWorktrees},
		{Name: "worktrees-create", Play: func(ui *uitest.UI) { listedWorktrees(ui); ui.Keys("fix") }},
		{Name: "btw", Play: func(ui *uitest.UI) { ui.Keys("/btw which file has the grammar?<enter>") }},
		{Name: "timeline", Play: func(ui *uitest.UI) {
			var prompts []*sessions.Item
			for i, words := range []string{"What does parser.go do?", "Add a test\nfor empty input", "Now make it pass"} {
				prompts = append(prompts, &sessions.Item{At: ui.Now.Add(time.Duration(i-2) * time.Hour), Message: &providers.Message{Text: words}})
			}
			ui.Keys("/timeline<enter>").Update(ui.Work[state.ListPrompts]()[0].Show(prompts, nil))
		}},
		{Name: "diff", Play: func(ui *uitest.UI) {
			ui.Keys("/diff<enter>").Update(ui.Work[state.ReadDiff]()[0].Show([]checkpoint.FileDiff{
				{Path: "/srv/parser/calc.go", Status: checkpoint.Modified, Added: 1, Removed: 2,
					Unified: "@@ -9,4 +9,3 @@\n func add(a, b int) int {\n-\tsum := a - b\n-\treturn sum\n+\treturn a + b\n }\n"},
				{Path: "/srv/parser/logo.png", Status: checkpoint.Added, Why: "binary"},
			}, nil))
		}},
		{Name: "own-commands", Play: func(ui *uitest.UI) {
			ui.Keys("/git").Update(state.OwnCommands{Tab: ui.Tab().Key, Dir: ui.Root, Commands: []host.Command{
				{Name: "git:commit", Description: "Commit what is staged", Hint: "[message]"},
				{Name: "git:pr_v2", Description: "Open a pull request"},
			}})
		}},
	})
}
