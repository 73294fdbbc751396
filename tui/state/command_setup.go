package state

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
