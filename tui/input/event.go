// Package input turns a terminal's bytes into events.
package input

// Event is one thing that the user or the terminal sent.
type Event interface{ event() }

// Key is a key press.
type Key struct {
	// Name is the key with its modifiers, in the order ctrl, alt, shift, super:
	// "a", "A", "space", "enter", "ctrl+c", "alt+left", "shift+tab", "super+b".
	// Other named keys are esc, backspace, delete, insert, up, down, right,
	// home, end, pgup, pgdown and f1 to f12. Name is empty for text that came
	// faster than anyone types, which must not trigger a binding or an answer.
	Name string
	// Text is what the key types; empty for a key that types nothing.
	Text string
}

// Paste is text that arrived at once, with LF line ends and no other controls but tabs.
type Paste struct{ Text string }

// MouseAction is what the mouse did.
type MouseAction int

// The mouse actions. Press, Drag and Release are the left button's.
const (
	Press MouseAction = iota
	Drag
	Release
	WheelUp
	WheelDown
)

// Mouse is a mouse action on a cell, counted from 0.
type Mouse struct {
	Action MouseAction
	X, Y   int
}

// Focus reports that the terminal's window gained or lost the focus.
type Focus struct{ Focused bool }

func (Key) event()   {}
func (Paste) event() {}
func (Mouse) event() {}
func (Focus) event() {}
