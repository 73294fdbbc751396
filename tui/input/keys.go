package input

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// modifiers has the bits of the kitty keyboard protocol.
type modifiers int

const (
	shift modifiers = 1 << iota
	alt
	ctrl
	super
	hyper
	meta
	capsLock
)

var modifierNames = [...]struct {
	bit  modifiers
	name string
}{{ctrl, "ctrl+"}, {alt, "alt+"}, {shift, "shift+"}, {super, "super+"}}

var keyNames = [...]string{
	"enter", "tab", "space", "esc", "backspace", "delete", "insert",
	"up", "down", "left", "right", "home", "end", "pgup", "pgdown",
	"f1", "f2", "f3", "f4", "f5", "f6", "f7", "f8", "f9", "f10", "f11", "f12",
}

func named(name string, mods modifiers) Key {
	var spelt strings.Builder
	for _, m := range modifierNames {
		if mods&m.bit != 0 {
			spelt.WriteString(m.name)
		}
	}
	return Key{Name: spelt.String() + name}
}

// character returns the key for a character or control code, or nil.
func character(r rune, mods modifiers) Event {
	chord := mods&(ctrl|alt|super) != 0
	switch {
	case r == '\r':
		return named("enter", mods)
	case r == '\t':
		return named("tab", mods)
	case r == esc:
		return named("esc", mods)
	case r == 0x7f, r == '\b':
		return named("backspace", mods)
	case r == 0:
		return named("space", mods|ctrl)
	case r < ' ':
		return named(string(unicode.ToLower(r+'@')), mods|ctrl)
	case r == ' ' && chord:
		return named("space", mods)
	case r == ' ':
		return Key{Name: "space", Text: " "}
	case unicode.IsControl(r), r == utf8.RuneError, !utf8.ValidRune(r):
		return nil
	case chord && unicode.IsUpper(r):
		return named(string(unicode.ToLower(r)), mods|shift)
	case chord && unicode.IsLetter(r):
		return named(string(r), mods)
	case chord: // Shift is already in the symbol: ctrl+_ is not ctrl+shift+_
		return named(string(r), mods&^shift)
	case mods&shift != 0:
		r = unicode.ToUpper(r)
	}
	typed := string(r)
	return Key{Name: typed, Text: typed}
}

// ParseKey returns the key that a name such as "Shift+Ctrl+P" stands for. Its
// Name is spelt as the parser spells it, so a binding can be stored under it.
func ParseKey(name string) (Key, error) {
	rest, mods := name, modifiers(0)
	for {
		prefix, after, _ := strings.Cut(rest, "+")
		if after == "" {
			break
		}
		switch strings.ToLower(prefix) {
		case "ctrl", "control":
			mods |= ctrl
		case "alt", "option", "meta":
			mods |= alt
		case "shift":
			mods |= shift
		case "super", "cmd", "command":
			mods |= super
		default:
			return Key{}, fmt.Errorf("unknown modifier %q in key %q: use ctrl, alt, shift or super", prefix, name)
		}
		rest = after
	}
	base := strings.ToLower(rest)
	switch base {
	case "space":
		base, rest = " ", " "
	case "escape":
		base = "esc"
	case "return":
		base = "enter"
	case "pageup":
		base = "pgup"
	case "pagedown", "pgdn":
		base = "pgdown"
	}
	if slices.Contains(keyNames[:], base) {
		return named(base, mods), nil
	}
	if mods != 0 {
		rest = base // Ctrl+P is how people write ctrl+p
	}
	if r, size := utf8.DecodeRuneInString(rest); size == len(rest) {
		if key, ok := character(r, mods).(Key); ok {
			return key, nil
		}
	}
	return Key{}, fmt.Errorf("unknown key %q: use one character, f1 to f12, or one of %s",
		name, strings.Join(keyNames[:len(keyNames)-12], ", "))
}
