package input

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Script returns the events that a text describes. Characters are typed as they
// are, and angle brackets hold the rest:
//
//	<enter> <ctrl+p> <shift+tab>    any name that ParseKey takes
//	<lt>                            the character <
//	<click 3,4>                     press and release on column 3, row 4, from 0
//	<press 3,4> <drag 9,4> <release 9,4> <wheelup 3,4> <wheeldown 3,4>
//	<paste>any text</paste>         one paste; the closing tag may be left off at the end
//	<focus> <blur>
func Script(script string) ([]Event, error) {
	var events []Event
	for script != "" {
		if script[0] != '<' {
			r, size := utf8.DecodeRuneInString(script)
			if event := character(r, 0); event != nil {
				events = append(events, event)
			}
			script = script[size:]
			continue
		}
		tag, rest, closed := strings.Cut(script[1:], ">")
		if !closed {
			return nil, fmt.Errorf("no > closes %.20q: write <lt> for the character <", script)
		}
		if strings.EqualFold(tag, "paste") {
			var pasted string
			pasted, script, _ = strings.Cut(rest, "</paste>")
			events = append(events, NewPaste(pasted))
			continue
		}
		tagged, err := tagEvents(tag)
		if err != nil {
			return nil, err
		}
		events, script = append(events, tagged...), rest
	}
	return events, nil
}

func tagEvents(tag string) ([]Event, error) {
	var actions []MouseAction
	word, cell, _ := strings.Cut(strings.ToLower(tag), " ")
	switch word {
	case "lt":
		return []Event{character('<', 0)}, nil
	case "focus", "blur":
		return []Event{Focus{word == "focus"}}, nil
	case "click":
		actions = []MouseAction{Press, Release}
	case "press":
		actions = []MouseAction{Press}
	case "drag":
		actions = []MouseAction{Drag}
	case "release":
		actions = []MouseAction{Release}
	case "wheelup":
		actions = []MouseAction{WheelUp}
	case "wheeldown":
		actions = []MouseAction{WheelDown}
	default:
		key, err := ParseKey(tag)
		if err != nil {
			return nil, fmt.Errorf("%w; write <lt> for the character <", err)
		}
		return []Event{key}, nil
	}
	column, row, _ := strings.Cut(cell, ",")
	x, errX := strconv.Atoi(strings.TrimSpace(column))
	y, errY := strconv.Atoi(strings.TrimSpace(row))
	if errX != nil || errY != nil || x < 0 || y < 0 {
		return nil, fmt.Errorf("%q needs a column and a row, counted from 0, as in <%s 3,4>", "<"+tag+">", word)
	}
	events := make([]Event, len(actions))
	for i, action := range actions {
		events[i] = Mouse{Action: action, X: x, Y: y}
	}
	return events, nil
}
