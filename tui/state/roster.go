package state

// Team is what works beside a tab's own turn: subagents and background calls.
type Team struct{}

func rosterCommands() []Command { return nil }

func rosterActions() []Action { return nil }
