package state

// The tables, for the tests that drive the whole UI.
var (
	CommandTable = commandTable
	ActionTable  = actionTable
)
