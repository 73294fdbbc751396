package state

import "kicode/tui/local"

// Indexed is the arrival of a folder's index.
func Indexed(dir string, paths *local.Paths) Then {
	return func(s *State) { s.files = fileIndex{dir: dir, paths: paths, made: s.Now} }
}

// Browsed is the arrival of a folder's listing.
var Browsed = browsed

// The tables, for the tests that drive the whole UI.
var (
	CommandTable = commandTable
	ActionTable  = actionTable
)
