package state

import (
	"time"

	"kicode/agent"
	"kicode/tui/input"
	"kicode/tui/layout"
)

// Event is something that changes the state.
type Event interface{ apply(*State) }

// Update applies an event and returns what must be done because of it.
func Update(s *State, event Event) []Effect {
	event.apply(s)
	return s.takeEffects()
}

// Then is an event made of a function: how an effect hands back its result.
type Then func(*State)

func (then Then) apply(s *State) {
	if then != nil {
		then(s)
		s.settle()
	}
}

// Tick gives the time. The loop sends one before any other events.
type Tick struct{ Now time.Time }

func (t Tick) apply(s *State) {
	s.Now = t.Now
	if due := s.intake.burst.due(); !due.IsZero() && !t.Now.Before(due) {
		s.endBurst()
	}
	if s.watched != nil && t.Now.Sub(s.watched.guard().quietSince) >= armDelay {
		s.watched.guard().Armed = true
	}
}

// Input is what came from the terminal.
type Input struct{ input.Event }

func (in Input) apply(s *State) {
	switch event := in.Event.(type) {
	case input.Key:
		s.press(event)
	case input.Paste:
		if event.Text == "" {
			s.pasteClipboard() // some terminals report a picture so
		}
		s.Paste(event.Text)
	case input.Mouse:
		s.mouse(event)
	case input.Focus:
		// A card that came while the user was away has not been read.
		s.blurred, s.watched = !event.Focused, nil
	case input.Capabilities:
		s.Terminal = event
	}
	s.settle()
}

// settle brings what depends on a text field up to date with it.
func (s *State) settle() {
	if list, ok := s.Panel.(*List); ok {
		list.searched(s)
	}
	s.resumeDraft()
	s.complete()
	if s.watched != s.Card() || s.Panel != nil {
		s.watched = nil
	}
}

// FromAgent is an event of a tab's session.
type FromAgent struct {
	Tab   int
	Event agent.Event
}

func (from FromAgent) apply(s *State) {
	if tab := s.TabByKey(from.Tab); tab != nil {
		s.hear(tab, from.Event)
	}
	if _, ended := from.Event.(agent.TurnEnded); ended {
		s.files.made = time.Time{}
	}
}

// Drawn reports a frame that has reached the screen.
type Drawn struct {
	// Transcript is the column that Window was laid out in.
	Transcript layout.Rect
	Window     layout.Window
	// Editor is the width that the draft was wrapped to.
	Editor int
	// Body is the part that scrolls of the panel, or else of the card. ListTop is a list's first line in it.
	Body    layout.Rect
	ListTop int
	// Targets are what answers to the mouse. A later one lies over an earlier one.
	Targets []Target
}

func (d Drawn) apply(s *State) {
	s.Drawn = d
	if d.Transcript.H > 0 {
		s.Viewed().Held = !d.Window.AtEnd || s.Selection.Dragging
		if s.Selection.Dragging {
			s.Viewed().Top = d.Window.Top
		}
		s.preparePictures()
		if tab := s.Tab(); s.Viewed() == &tab.Transcript {
			s.loadOlder(tab)
		}
	}
	for _, excerpt := range d.Window.Excerpts {
		for _, job := range excerpt.Doc.Unhighlighted(excerpt.Width, excerpt.From, excerpt.To) {
			s.Do(Highlight{excerpt.Doc, job})
		}
	}
	if list, ok := s.Panel.(*List); ok {
		list.Top = d.ListTop
	}
	// The time to read a card runs from when it came into view.
	if card := s.Card(); card != s.watched && s.Panel == nil {
		if s.watched = card; card != nil {
			card.guard().disarm(s.Now)
		}
	}
}
