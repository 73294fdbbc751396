// Package theme holds the palettes that fill the colour slots of styled text.
package theme

import "kicode/tui/text"

// Default names the theme in use until the user chooses one.
const Default = "opencode"

// RGB is a colour as 0xRRGGBB.
type RGB uint32

// Parts returns the red, green and blue of the colour.
func (c RGB) Parts() (r, g, b int) { return int(c >> 16), int(c >> 8 & 0xff), int(c & 0xff) }

// Theme is a named palette. Treat it as read-only.
type Theme struct {
	Name        string
	Description string
	Dark        bool
	// Inherit marks the theme that has no colours of its own: the terminal's
	// text, background and ANSI palette fill the slots.
	Inherit    bool
	Background RGB
	// Slots holds a colour for each slot; that of text.Default is the text's.
	Slots [text.Colors]RGB
}

// All returns every theme, in the order in which they are listed.
func All() []*Theme {
	all := make([]*Theme, len(themes))
	for i := range themes {
		all[i] = &themes[i]
	}
	return all
}

// Named returns the theme with that name, or the default one if there is none.
func Named(name string) *Theme {
	for i := range themes {
		if themes[i].Name == name {
			return &themes[i]
		}
	}
	return Named(Default)
}
