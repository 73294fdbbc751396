package state

import (
	"kicode/tui/input"
	"kicode/tui/layout"
)

// Selection is what the pointer has marked in the transcript.
type Selection struct {
	layout.Range
	// Dragging is set from when the pointer leaves the cell that it pressed until the release.
	Dragging bool

	pressed bool
	x, y    int        // of the press
	row     layout.Row // under the press
}

// beginSelection notes a press, which only the release will show to be a click or a drag.
func (s *State) beginSelection(x, y int) {
	area, rows := s.Drawn.Transcript, s.Drawn.Window.Rows
	if len(rows) == 0 {
		return
	}
	cell := s.cellAt(x, y)
	s.Selection = Selection{Anchor: cell, Head: cell, Width: area.W, pressed: true, x: x, y: y}
	if area.Contains(x, y) && y-area.Y < len(rows) {
		s.Selection.row = rows[y-area.Y]
	}
}

func (s *State) cellAt(x, y int) layout.Cell {
	area := s.Drawn.Transcript
	return s.Viewed().CellAt(s.Drawn.Window, s.Look(area.W), x-area.X, y-area.Y)
}

// drag follows the pointer after a press in the transcript, wherever it goes.
func (s *State) drag(mouse input.Mouse) {
	selection, area := &s.Selection, s.Drawn.Transcript
	if !selection.Dragging && (mouse.X != selection.x || mouse.Y != selection.y) {
		// Streaming text must not move under the pointer.
		s.Viewed().Hold(s.Drawn.Window.Top)
		selection.Dragging = true
	}
	if selection.Dragging {
		selection.Head = s.cellAt(mouse.X, mouse.Y)
	}
	switch {
	case mouse.Action == input.Release:
		s.release()
	case mouse.Y < area.Y:
		s.Scroll(-1)
	case mouse.Y >= area.Y+area.H:
		s.Scroll(1)
	}
}

func (s *State) release() {
	was := s.Selection
	s.Selection = Selection{Range: was.Range}
	switch {
	case was.Dragging:
		s.Viewed().Held = !s.Drawn.Window.AtEnd
		if words := s.Viewed().Text(was.Range, s.Look(s.Drawn.Transcript.W)); words != "" {
			s.Copy(words)
		}
	case was.row.Code != nil:
		s.Copy(was.row.Code.Text)
	case was.row.Entry != nil && was.row.Entry.Foldable():
		s.fold(was.row.Entry)
	}
}
