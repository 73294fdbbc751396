package state_test

import (
	"fmt"
	"strings"
	"testing"

	"kicode/tui/state"
	"kicode/tui/uitest"
)

const (
	commandsPreface = `# Commands and keys

<!-- Made from the tables in tui/state by: go test ./tui/state -update -->

Type ~/~ or press Ctrl+P to list the commands. [interface.md](interface.md) describes the screen.

## Commands

| Command | Also | Does | During a turn |
|---|---|---|---|
`
	keysPreface = `
## Keys

Where actions share a key, the first that applies is run. ~"keys"~ in ~kicode.json~ rebinds an action by its name:
~{"keys": {"send": ["ctrl+s"], "newline": ["enter"], "close-tab": []}}~. An empty list unbinds it.

| Keys | Action | Does |
|---|---|---|
`
)

func TestTheManualFollowsTheTables(t *testing.T) {
	code := func(prefix string, words ...string) string {
		var spans []string
		for _, word := range words {
			spans = append(spans, "`"+prefix+strings.ReplaceAll(word, "|", `\|`)+"`")
		}
		return strings.Join(spans, ", ")
	}
	var page strings.Builder
	page.WriteString(strings.ReplaceAll(commandsPreface, "~", "`"))
	for _, c := range state.CommandTable() {
		fmt.Fprintf(&page, "| %s | %s | %s | %s |\n", code("", c.Usage()), code("/", c.Aliases...), c.Help, map[bool]string{true: "yes", false: "no"}[c.WhileBusy])
	}
	page.WriteString(strings.ReplaceAll(keysPreface, "~", "`"))
	for _, action := range state.ActionTable() {
		if action.Help != "" {
			fmt.Fprintf(&page, "| %s | %s | %s |\n", code("", action.Keys...), code("", action.Name), action.Help)
		}
	}
	uitest.GoldenFile(t, "../../docs/commands.md", page.String())
}
