package state

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kicode/agent/config"
	"kicode/agent/gate"
)

func setupCommands() []Command {
	commands := []Command{
		{Name: "models", Aliases: []string{"model"}, Args: "[free|name]", Help: "Choose the model", Run: chooseModel},
		{Name: "variants", Aliases: []string{"effort", "thinking"}, Args: "[effort]", Help: "Choose how hard the model reasons", Run: chooseVariant},
		{Name: "connect", Args: "[service|url]", Help: "Add a service or a local server", Run: chooseService},
		{Name: "key", Args: "[key]", Help: "Use an API key until kicode exits", Secret: true, Run: takeKey},
		{Name: "themes", Aliases: []string{"theme"}, Args: "[name]", Help: "Try the colour schemes and keep one", Run: chooseTheme},
		{Name: "settings", Args: "[key] [value]", Help: "Change how kicode looks and asks", Run: changeSettings},
		{Name: "approve", Args: "[ask|edits|auto]", Help: "Choose what runs without a question", Run: chooseApproval},
		{Name: "permissions", Help: "List the permission rules, and remove one", Run: listPermissions},
		{Name: "mcps", Aliases: []string{"mcp"}, Help: "List the MCP servers, and reconnect one", Run: listServers},
		{Name: "reload", Help: "Read kicode.json and AGENTS.md again", Run: reload},
		{Name: "budget", Args: "[tokens]", Help: "Show or set the session's token ceiling", Run: budget},
		{Name: "routes", Help: "Show how each model and endpoint has fared", Run: showRoutes},
		{Name: "status", Help: "Show what this session is using", Run: showStatus},
		{Name: "stats", Help: "Show tokens, cache hits and cost", Run: showStats},
		{Name: "context", Help: "Show what fills the model's window", Run: showContext},
		{Name: "log", Help: "Show this tab's turns, notices and errors", Run: showLog},
		{Name: "debug", Help: "Show the facts for a bug report", Run: showDebug},
	}
	// A running turn takes up a new setup at its next request.
	for i := range commands {
		commands[i].WhileBusy = true
	}
	return commands
}

// chooseWord sets a value for the session, from an argument or a list in which Ctrl+S also saves it.
func (s *State) chooseWord(title, key, arg, current string, details map[string]string, set func(s *State, value string)) {
	values := config.Values(key)
	if arg = strings.ToLower(arg); slices.Contains(values, arg) {
		set(s, arg)
		return
	}
	var rows []Row
	for _, value := range values {
		rows = append(rows, Row{ID: value, Label: value, Detail: details[value], Current: value == current})
	}
	if arg != "" {
		s.Refuse("choose from " + strings.Join(values, ", "))
		return
	}
	keep := func(s *State, row Row) {
		if row.ID == "" {
			return
		}
		s.Panel = nil
		set(s, row.ID)
		s.inSession(func(env Env) Then {
			stored := row.ID
			if stored == defaultVariant {
				stored = ""
			}
			err := env.Host.Save(key, stored)
			return reloaded(env, savedAs(env, err, key+" "+row.ID, key))
		})
	}
	s.Choose(&List{Title: title, Keys: []ListKey{{"ctrl+s", "set default", keep}}, OnChoose: func(s *State, row Row) { set(s, row.ID) }}, rows)
}

const defaultVariant = "default"

func chooseVariant(s *State, name string) {
	details := map[string]string{defaultVariant: "left to the endpoint", "none": "no reasoning", "xhigh": "few models take it", "max": "few models take it"}
	s.chooseWord("Reasoning effort", "variant", name, cmp.Or(s.Tab().Status.Variant, defaultVariant), details, func(s *State, variant string) {
		s.inSession(func(env Env) Then { return saying(env.Session.SetVariant(variant), "reasoning effort: "+variant) })
	})
}

func chooseApproval(s *State, name string) {
	details := map[string]string{
		string(gate.Ask):   "asks before edits and commands",
		string(gate.Edits): "edits in the project run unasked",
		string(gate.Auto):  "sandboxed commands run unasked too",
	}
	s.chooseWord("Approval", approveKey, name, s.setting(approveKey), details, func(s *State, level string) {
		s.inSession(func(env Env) Then { return saying(setApproval(env, gate.Approval(level)), details[level]) })
	})
}

func setApproval(env Env, level gate.Approval) error {
	if err := env.Session.SetApproval(level); err != nil || level != gate.Auto {
		return err
	}
	if err := env.Session.Sandbox(); err != nil {
		return fmt.Errorf("commands will still ask: %w", err)
	}
	return nil
}
