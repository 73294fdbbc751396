package config

import (
	"errors"
	"fmt"
	"slices"
)

// Theme names a colour scheme. The colours themselves belong to the UI.
type Theme = struct {
	Name string
	Dark bool
}

// terminalTheme takes the terminal's own colours, so it suits either mode.
const terminalTheme = "terminal"

// Themes lists the colour schemes, the default first.
func Themes() []Theme {
	return []Theme{
		{"opencode", true}, {"dark", true}, {"light", false}, {"tokyo-night", true}, {"gruvbox", true},
		{"nord", true}, {"dracula", true}, {"catppuccin", true}, {"catppuccin-latte", false},
		{"github-light", false}, {"solarized-dark", true}, {"solarized-light", false},
		{"mono", true}, {"contrast", true}, {terminalTheme, true},
	}
}

// Setting is a row of the settings panel.
type Setting struct {
	Key, Label, Group, Help string
	Values                  []string
}

// Settings lists the rows of the settings panel, in order.
func Settings() []Setting {
	var rows []Setting
	for _, k := range root().fields {
		if k.label != "" {
			rows = append(rows, Setting{k.name, k.label, k.group, k.help, slices.Clone(k.values)})
		}
	}
	return rows
}

// Values lists the words that a top-level key accepts, such as those of "variant".
func Values(name string) []string {
	if k := root().field(name); k != nil {
		return slices.Clone(k.values)
	}
	return nil
}

// displayWord finds a display setting and its place in c.
func displayWord(c *Config, name string) (*key, *string) {
	if k := root().field(name); k != nil && k.kind == word && k.trust == anyValue {
		place, _ := k.at(c).(*string)
		return k, place
	}
	return nil, nil
}

// Get returns a setting's word, or "" for a key that is not a setting.
func (d Display) Get(name string) string {
	if _, place := displayWord(&Config{Display: d}, name); place != nil {
		return *place
	}
	return ""
}

// Set changes a setting. The theme and the colour mode follow each other.
func (d *Display) Set(name, value string) error {
	c := Config{Display: *d}
	k, place := displayWord(&c, name)
	if k == nil {
		return errors.New(dotted([]string{name}) + " is not a display setting" + suggest(root(), fold(name)))
	}
	value, err := k.word(value)
	if err != nil {
		return fmt.Errorf("%s %w", name, err)
	}
	*place = value
	*d = c.Display
	switch name {
	case "theme":
		d.followTheme()
	case "colorMode":
		d.followMode()
	}
	return nil
}

func (d *Display) followTheme() {
	switch {
	case d.Theme == terminalTheme:
	case slices.Contains(Themes(), Theme{d.Theme, true}):
		d.ColorMode = "dark"
	default:
		d.ColorMode = "light"
	}
}

// followMode moves to the theme's twin in the other mode, or else to that mode's default.
func (d *Display) followMode() {
	dark := d.ColorMode == "dark"
	if d.Theme == terminalTheme || slices.Contains(Themes(), Theme{d.Theme, dark}) {
		return
	}
	twins := [2]string{"opencode", "light"}
	for _, pair := range [][2]string{{"catppuccin", "catppuccin-latte"}, {"solarized-dark", "solarized-light"}} {
		if slices.Contains(pair[:], d.Theme) {
			twins = pair
		}
	}
	d.Theme = twins[1]
	if dark {
		d.Theme = twins[0]
	}
}
