package state

func clipboardCommands() []Command { return nil }

func clipboardActions() []Action { return nil }
