package input

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// params holds a sequence's parameters, each perhaps with parts after colons.
type params []string

// part returns a part of a parameter, or 0 if it is missing or no number.
func (p params) part(index, part int) int {
	if index >= len(p) {
		return 0
	}
	parts := strings.Split(p[index], ":")
	if part >= len(parts) {
		return 0
	}
	n, err := strconv.ParseUint(parts[part], 10, 24)
	if err != nil {
		return 0
	}
	return int(n)
}

func (p params) at(index int) int { return p.part(index, 0) }

// decodeControl decodes a whole CSI or SS3 sequence, given without its ESC.
// It returns nil for one that means nothing to us.
func decodeControl(sequence string, mods modifiers) Event {
	body, final := sequence[1:len(sequence)-1], sequence[len(sequence)-1]
	switch {
	case sequence[0] == 'O':
		return ss3Key(final, mods|modifiers(max(params{body}.at(0)-1, 0)))
	case sequence == "[I", sequence == "[O":
		return Focus{final == 'I'}
	case body == "[" && final >= 'A' && final <= 'E':
		return named("f"+string(final-'A'+'1'), mods)
	case strings.HasPrefix(body, "?"):
		return decodeReply(strings.Split(strings.TrimSuffix(body[1:], "$"), ";"), final)
	case strings.HasPrefix(body, "<") && (final == 'M' || final == 'm'):
		p := params(strings.Split(body[1:], ";"))
		return mouse(p.at(0), p.at(1), p.at(2), final == 'm')
	case strings.Trim(body, "0123456789;:") != "":
		return nil
	}
	p := params(strings.Split(body, ";"))
	if final == 't' && p.at(0) == 6 {
		return CellReply{Width: p.at(2), Height: p.at(1)}
	}
	return csiKey(p, final, mods)
}

func csiKey(p params, final byte, mods modifiers) Event {
	const released = 3
	if mods |= modifiers(max(p.at(1)-1, 0)); mods&(meta|hyper) != 0 {
		mods |= alt
	}
	switch {
	case p.part(1, 1) == released:
		return nil
	case final == 'u':
		return kittyKey(rune(p.at(0)), rune(p.part(0, 1)), rune(p.part(0, 2)), mods)
	case final == '~' && p.at(0) == 27: // xterm's modifyOtherKeys
		return kittyKey(rune(p.at(2)), 0, 0, mods)
	case final == '~':
		return lookUp(tildeKeys[:], p.at(0), mods)
	case final == 'Z':
		return named("tab", mods|shift)
	case p.at(0) > 1, final == 'R': // a report, such as the cursor's position
		return nil
	}
	return lookUp(letterKeys[:], int(final)-'A', mods)
}

var (
	letterKeys = [...]string{"up", "down", "right", "left", 'F' - 'A': "end", 'H' - 'A': "home", 'P' - 'A': "f1", "f2", "f3", "f4"}
	tildeKeys  = [...]string{
		1: "home", "insert", "delete", "end", "pgup", "pgdown", "home", "end",
		11: "f1", "f2", "f3", "f4", "f5", 17: "f6", "f7", "f8", "f9", "f10", 23: "f11", "f12",
	}
	keypadKeys = [...]string{"left", "right", "up", "down", "pgup", "pgdown", "home", "end", "insert", "delete"}
)

func lookUp(names []string, index int, mods modifiers) Event {
	if index < 0 || index >= len(names) || names[index] == "" {
		return nil
	}
	return named(names[index], mods)
}

func ss3Key(final byte, mods modifiers) Event {
	switch {
	case final == 'M', final >= 'j' && final <= 'y': // the keypad in application mode
		return character(rune(final-'@'), mods)
	case final >= 'a' && final <= 'd': // rxvt
		return lookUp(letterKeys[:], int(final-'a'), mods|ctrl)
	}
	return lookUp(letterKeys[:], int(final)-'A', mods)
}

func kittyKey(code, shifted, base rune, mods modifiers) Event {
	const (
		firstFunction, lastFunction = 57344, 63743
		firstKeypad, keypadText     = 57399, "0123456789./*-+\r=,"
	)
	chord := mods&(ctrl|alt|super) != 0
	switch keypad := int(code - firstKeypad); {
	case code == 0:
		return nil
	case keypad >= 0 && keypad < len(keypadText):
		code = rune(keypadText[keypad])
	case code >= firstFunction && code <= lastFunction:
		return lookUp(keypadKeys[:], keypad-len(keypadText), mods)
	case chord && base != 0 && code > unicode.MaxASCII && !unicode.Is(unicode.Latin, code):
		code = base // only then, so that Dvorak keeps its own letters
	case mods&ctrl != 0 && latinKey(code) != 0:
		code = latinKey(code)
	case mods&shift != 0 && shifted != 0:
		code = shifted
	case chord && mods&shift == 0:
		code = unicode.ToLower(code) // Caps Lock is not Shift
	case !chord && mods&capsLock != 0:
		code = unicode.ToUpper(code)
	}
	return character(code, mods)
}

// latinKey returns the letter that shares a key with a Russian or Greek one, or 0.
// tmux and xterm do not say which key it was.
func latinKey(letter rune) rune {
	const (
		latin   = "abcdefghijklmnopqrstuvwxyz"
		russian = "фисвуапршолдьтщзйкыегмцчня"
		greek   = "αβψδεφγηιξκλμνοπϙρστθωςχυζ"
	)
	if at := strings.IndexRune(russian+greek, unicode.ToLower(letter)); at >= 0 {
		return rune(latin[at/len("ф")%len(latin)])
	}
	return 0
}

func mouse(button, column, row int, released bool) Event {
	const modifierBits, moving, wheel = 4 | 8 | 16, 32, 64
	event := Mouse{X: max(column-1, 0), Y: max(row-1, 0)}
	switch button &^= modifierBits; {
	case released && button == 0:
		event.Action = Release
	case released:
		return nil
	case button == 0:
		event.Action = Press
	case button == moving:
		event.Action = Drag
	case button == wheel:
		event.Action = WheelUp
	case button == wheel+1:
		event.Action = WheelDown
	default:
		return nil
	}
	return event
}

// x10Mouse decodes the report of a terminal that lacks the SGR encoding.
func x10Mouse(report []byte) Event {
	const offset, released = 32, 3
	button, column, row := int(report[0])-offset, int(report[1])-offset, int(report[2])-offset
	if button == released {
		return mouse(0, column, row, true)
	}
	return mouse(button, column, row, false)
}

func decodeReply(p params, final byte) Event {
	switch final {
	case 'u':
		return KeyboardReply{}
	case 'c':
		return AttributesReply{Sixel: slices.Contains(p[1:], "4")}
	case 'y':
		return ModeReply{Mode: p.at(0), Supported: p.at(1) >= 1 && p.at(1) <= 3}
	}
	return nil
}

// decodeString decodes an OSC, DCS or APC, given without its ESC and terminator.
func decodeString(sequence string) Event {
	if name, ok := strings.CutPrefix(sequence, "P>|"); ok {
		return VersionReply{name}
	}
	colour, ok := strings.CutPrefix(sequence, "]11;rgb")
	_, colour, _ = strings.Cut(colour, ":") // rgb: or rgba:
	channels := strings.Split(colour, "/")
	if !ok || len(channels) < 3 {
		return nil
	}
	luma := 0.0
	for i, weight := range [...]float64{0.299, 0.587, 0.114} {
		value, err := strconv.ParseUint(channels[i], 16, 16)
		if err != nil || len(channels[i]) > 4 {
			return nil
		}
		luma += weight * float64(value) / float64(int(1)<<(4*len(channels[i]))-1)
	}
	return BackgroundReply{Light: luma > 0.5}
}
