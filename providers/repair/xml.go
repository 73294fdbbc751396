package repair

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"kicode/providers"
)

// pairStyle is how a template writes one argument. Values are raw text, with no escapes.
type pairStyle struct {
	open, keyEnd, valueStart, close string
	padded                          bool // the template puts a line break at each end of the value
}

var pairStyles = []pairStyle{
	{"<parameter=", ">", "", "</parameter>", true},
	{`<parameter name="`, `">`, "", "</parameter>", false},
	{"<arg_key>", "</arg_key>", "<arg_value>", "</arg_value>", false},
}

var errUnclosed = errors.New("an argument is not closed")

// parseElement reads <function=NAME> or <invoke name="NAME">, around pairs or JSON.
func parseElement(text string, tools []providers.ToolSpec) ([]providers.Call, string, error) {
	text, _ = cutAny(text, elements...)
	name, rest, ok := strings.Cut(text, ">")
	if !ok {
		return nil, "", errCut
	}
	name = strings.Trim(name, `"'`+space)
	if rest = trim(rest); !strings.HasPrefix(rest, "{") {
		return parsePairs(name, rest, tools)
	}
	value, rest, err := mend(rest)
	return []providers.Call{NewCall(name, string(value))}, rest, err
}

// parsePairs reads arguments up to a closing mark. Without that mark, more may have been meant.
func parsePairs(name, text string, tools []providers.ToolSpec) ([]providers.Call, string, error) {
	var schema struct {
		Properties map[string]struct{ Type json.RawMessage }
	}
	if tool := offered(tools, name); tool != nil {
		_ = json.Unmarshal(tool.Schema, &schema) // without types, every value is a string
	}
	var members [][]byte
	for text = trim(text); styleOf(text) != nil; text = trim(text) {
		key, value, rest, err := styleOf(text).cut(text)
		if err != nil {
			return nil, "", err
		}
		members = append(members, append(append(quote(key), ':'), typed(value, schema.Properties[key].Type)...))
		text = rest
	}
	if _, closed := cutAny(text, closers...); closed != yes {
		return nil, "", errCut
	}
	return []providers.Call{NewCall(name, "{"+string(bytes.Join(members, []byte(",")))+"}")}, text, nil
}

func styleOf(text string) *pairStyle {
	for i, style := range pairStyles {
		if strings.HasPrefix(text, style.open) {
			return &pairStyles[i]
		}
	}
	return nil
}

func (s *pairStyle) cut(text string) (key, value, rest string, err error) {
	key, text, _ = strings.Cut(text[len(s.open):], s.keyEnd)
	if s.valueStart != "" {
		text = strings.TrimPrefix(trim(text), s.valueStart)
	}
	// A value may hold whole pairs, as a file about this format would. A lone
	// opening mark means that a close was forgotten, and the next pair is not part of the value.
	end := 0
	for depth := 1; depth > 0; depth-- {
		length := strings.Index(text[end:], s.close)
		if length < 0 {
			return "", "", "", errUnclosed
		}
		depth += strings.Count(text[end:end+length], s.open)
		end += length + len(s.close)
	}
	value = text[:end-len(s.close)]
	if s.padded {
		value = strings.TrimSuffix(strings.TrimPrefix(value, "\n"), "\n")
	}
	return strings.Trim(key, `"'`+space), value, text[end:], nil
}

// typed returns a value as JSON: a string, unless the schema wants something else and the text is that.
func typed(value string, kind json.RawMessage) []byte {
	if kind != nil && !bytes.Contains(kind, []byte(`"string"`)) {
		if parsed, rest, err := mend(value); err == nil && trim(rest) == "" {
			return parsed
		}
	}
	return quote(value)
}
