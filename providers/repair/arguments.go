// Package repair forgives a model's slips without another request: sloppy
// JSON, calls written as text, and call ids that are missing or repeated.
package repair

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"strings"

	"kicode/providers"
)

// unknown names a call that did not name its tool.
const unknown = "unknown"

var errNotObject = errors.New("they are not an object")

// NewCall makes a call from what a model wrote. Its Args are a JSON object
// whatever happens: unusable ones are replaced with {} and a Problem.
func NewCall(name, args string) providers.Call {
	// Some templates leak a channel marker or a namespace into the name.
	name, _, _ = strings.Cut(name, "<|")
	name = strings.TrimPrefix(strings.TrimSpace(name), "functions.")
	if name == "" {
		return unusable(unknown, "the call names no tool")
	}
	object, err := arguments(args)
	if err != nil {
		return unusable(name, "the arguments are not valid JSON: "+err.Error())
	}
	return providers.Call{Name: name, Args: object}
}

func unusable(name, why string) providers.Call {
	return providers.Call{Name: name, Args: json.RawMessage("{}"), Problem: why + ". Nothing was run; send the whole call again."}
}

// arguments returns a compact object, which is the form that survives a session log unchanged.
func arguments(text string) (json.RawMessage, error) {
	text = strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD"))
	if inner, fenced := strings.CutPrefix(text, "```"); fenced {
		text = strings.TrimPrefix(strings.TrimSuffix(inner, "```"), "json")
	}
	if text == "" || text == "null" {
		return json.RawMessage("{}"), nil
	}
	var compact bytes.Buffer
	if json.Compact(&compact, []byte(text)) != nil {
		value, rest, err := mend(text)
		if err != nil {
			return nil, err
		}
		if strings.Trim(rest, "}; \t\r\n") != "" {
			return nil, errors.New("there is more text after the object")
		}
		compact.Write(value)
	}
	value := compact.Bytes()
	var encoded string
	switch {
	case value[0] == '{':
		return wellFormed(value)
	case value[0] == '"' && json.Unmarshal(value, &encoded) == nil:
		return arguments(encoded)
	}
	return nil, errNotObject
}

// wellFormed replaces each half of a surrogate pair that stands alone, as a tool would on
// reading it. Strict parsers refuse one, and the call is part of every later request.
func wellFormed(object jsontext.Value) (json.RawMessage, error) {
	repeats := jsontext.AllowDuplicateNames(true)
	if object.IsValid(repeats) {
		return object, nil
	}
	return jsontext.AppendFormat(nil, object, repeats, jsontext.AllowInvalidUTF8(true))
}

// UniqueIDs gives a new id to each call whose own is empty, or was used before it in calls or history.
func UniqueIDs(calls []providers.Call, history []*providers.Message) {
	if len(calls) == 0 {
		return
	}
	// The set holds only this reply's ids, so a long history costs no memory.
	taken := make(map[string]bool, len(calls))
	for _, call := range calls {
		taken[call.ID] = call.ID == ""
	}
	for _, message := range history {
		for i := range message.Calls {
			if _, ours := taken[message.Calls[i].ID]; ours {
				taken[message.Calls[i].ID] = true
			}
		}
	}
	for i := range calls {
		if taken[calls[i].ID] {
			calls[i].ID = rand.Text()[:9] // the one form that every endpoint accepts
		}
		taken[calls[i].ID] = true
	}
}
