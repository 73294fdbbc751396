package state

func setupCommands() []Command { return nil }
