package state

import (
	"math"

	"kicode/tui/editor"
	"kicode/tui/input"
	"kicode/tui/layout"
)

// Panel lies over the screen and has the keyboard: a *List or a *Pager.
type Panel interface {
	// key reports whether the panel used a key. Any other edits its field.
	key(*State, input.Key) bool
	field() *editor.Editor
	closed(*State)
}

// ClosePanel leaves the panel without choosing anything.
func (s *State) ClosePanel() {
	if panel := s.Panel; panel != nil {
		s.Panel = nil
		panel.closed(s)
	}
}

// Pager is a panel of text to scroll through.
type Pager struct {
	Title   string
	Body    layout.Body
	Top     int // the first row in view
	OnClose Then
	// Keys are extra keys, by name.
	Keys map[string]func(*State)
}

func (p *Pager) field() *editor.Editor { return nil }

func (p *Pager) closed(s *State) { p.OnClose.apply(s) }

func (p *Pager) key(s *State, key input.Key) bool {
	if run := p.Keys[key.Name]; run != nil {
		run(s)
		return true
	}
	switch key.Name {
	case "esc", "enter":
		s.ClosePanel()
	case "home":
		p.Top = 0
	case "end":
		ScrollBody(&p.Top, p.Body, s.Drawn.Body, math.MaxInt32/2)
	case "space":
		scrollBody(&p.Top, p.Body, s.Drawn.Body, "pgdown")
	default:
		if key.Text != "" {
			s.ClosePanel() // the user has gone on to the next prompt
		}
		return scrollBody(&p.Top, p.Body, s.Drawn.Body, key.Name)
	}
	return true
}

// rowsFor returns how far a key moves in an area of some height, and 0 for a key that does not.
func rowsFor(key string, height int) int {
	switch key {
	case "up":
		return -1
	case "down":
		return 1
	case "pgup":
		return -max(height-1, 1)
	case "pgdown":
		return max(height-1, 1)
	}
	return 0
}

func scrollBody(top *int, body layout.Body, area layout.Rect, key string) bool {
	rows := rowsFor(key, area.H)
	if rows != 0 {
		ScrollBody(top, body, area, rows)
	}
	return rows != 0
}

// ScrollBody moves the first row in view of a body, and keeps the area that shows it full.
func ScrollBody(top *int, body layout.Body, area layout.Rect, rows int) {
	*top = layout.ClampTop(body, area, layout.ClampTop(body, area, *top)+rows)
}
