package state

import (
	"slices"

	"kicode/tui/input"
	"kicode/tui/layout"
)

// wheelRows is how far one notch of the wheel scrolls.
const wheelRows = 3

// Target is an area of a frame that answers to the mouse. The view makes them as it draws.
type Target struct {
	Area  layout.Rect
	Click func(*State)
	// Wheel scrolls down by some rows, or up by fewer than none.
	Wheel func(s *State, rows int)
	// Selects is set on the transcript, where a press may become a click or a drag.
	Selects bool
}

func (s *State) mouse(mouse input.Mouse) {
	if s.Display.Mouse == "off" {
		return
	}
	switch mouse.Action {
	case input.Press:
		s.Selection, s.intake.burst = Selection{}, burst{}
	case input.Drag, input.Release:
		if s.Selection.pressed {
			s.drag(mouse)
		}
	}
	for _, target := range slices.Backward(s.Drawn.Targets) {
		switch {
		case !target.Area.Contains(mouse.X, mouse.Y):
			continue
		case mouse.Action == input.Press && target.Click != nil:
			// The targets describe a frame that this click is about to change.
			s.Flash, s.Drawn.Targets = Flash{}, nil
			target.Click(s)
		case mouse.Action == input.Press && target.Selects:
			s.Flash = Flash{}
			s.beginSelection(mouse.X, mouse.Y)
		case mouse.Action == input.WheelUp && target.Wheel != nil:
			target.Wheel(s, -wheelRows)
		case mouse.Action == input.WheelDown && target.Wheel != nil:
			target.Wheel(s, wheelRows)
		default:
			continue
		}
		return
	}
}

// Viewed returns the transcript that the main area shows.
func (s *State) Viewed() *layout.Transcript { return s.Tab().viewed() }

// Scroll moves the transcript down by some rows, or up by fewer than none.
func (s *State) Scroll(rows int) {
	if area := s.Drawn.Transcript; area.H > 0 {
		s.Tab().seekingStart = false
		s.Viewed().Scroll(rows, s.Look(area.W), area.H)
	}
}

// fold shows more of an entry or less, and leaves what is above it where it is.
func (s *State) fold(entry *layout.Entry) {
	entry.Toggled = !entry.Toggled
	s.Tab().Team.Select(entry)
	s.Viewed().Hold(s.Drawn.Window.Top)
}
