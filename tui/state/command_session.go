package state

func sessionCommands() []Command { return nil }
