// Package state is everything that the full-screen UI knows, and how events
// change it. It does no I/O and reads no clock: Update returns effects, and the
// time arrives in a Tick.
package state

import (
	"time"

	"kicode/agent/config"
	"kicode/providers"
	"kicode/tui/editor"
	"kicode/tui/input"
	"kicode/tui/layout"
)

// Setup is what is known before the first frame.
type Setup struct {
	Config  *config.Config
	Version string
	// Root is the project's folder. UserHome is the user's, which paths are shortened by.
	Root, UserHome string
	// Route is what a new session will use. Without one, Problem says why.
	Route   providers.Route
	Problem string
	// Session names the session to begin in; Continue asks for the latest.
	Session  string
	Continue bool
}

// State is the whole UI. One goroutine owns it.
type State struct {
	Setup
	// Display starts as the Config's, and is what the screen follows.
	Display config.Display
	Now     time.Time
	// Terminal is what the terminal has said that it can do.
	Terminal input.Capabilities

	Tabs   []*Tab // newest first, and never empty
	Active int

	// Panel lies over everything and has the keyboard.
	Panel Panel
	// Trust asks about the project's settings, in whichever tab is in view.
	Trust      *Confirm
	Completion Completion
	// Flash is a remark on the state row that the next key takes away.
	Flash    Flash
	Unfolded bool
	// History is the prompts of this run and earlier ones, oldest first.
	History []string
	// Drawn is where things were in the last frame, which is what the user acts on.
	Drawn     Drawn
	Selection Selection

	actions  []Action
	commands []Command
	effects  []Effect
	intake   intake
	files    fileIndex

	saving    int             // settings that are on their way to the disk
	connected string          // the base URL that /connect added, until a model of it is chosen
	older     map[string]bool // the ids of the sessions that were left off the bar
	lastTab   int
	blurred   bool
	warned    bool // that quitting would stop a turn
	watched   Card // the card that the last frame showed
	lastKey   string
	lastKeyAt time.Time
}

// Flash is a passing remark.
type Flash struct {
	Text    string
	Warning bool
}

// New returns the state of the first frame, and the effects that load the rest.
func New(setup Setup) (*State, []Effect) {
	s := &State{Setup: setup, Display: setup.Config.Display, commands: commandTable()}
	tab := s.addTab(setup.Session)
	s.open(tab, setup.Continue)
	var warnings []string
	s.actions, warnings = bind(actionTable(), s.Display.Keys)
	s.raise(tab, s.Config, warnings)
	return s, s.takeEffects()
}

// Tab returns the tab in view.
func (s *State) Tab() *Tab { return s.Tabs[s.Active] }

// Look returns how transcript entries are drawn in a column of some width.
func (s *State) Look(width int) layout.Look {
	return layout.Look{Width: width, Display: &s.Display, Unfolded: s.Unfolded, Now: s.Now}
}

// focused returns the text field that typing goes to, or nil if there is none.
func (s *State) focused() *editor.Editor {
	if s.Panel != nil {
		return s.Panel.field()
	}
	if card := s.Card(); card != nil && card.field() != nil {
		return card.field()
	}
	return &s.Tab().Draft
}

// Say shows a passing remark.
func (s *State) Say(remark string) { s.Flash = Flash{Text: remark} }

// Refuse shows, in passing, why something was not done.
func (s *State) Refuse(reason string) { s.Flash = Flash{Text: reason, Warning: true} }
