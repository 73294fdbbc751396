package repair

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"kicode/providers"
)

// The marks that chat templates put around calls. They reach us when a server fails to parse them.
var (
	openers = []string{
		"<tool_call>", "<tool_calls>", "<function_call>", "<function_calls>", "<minimax:tool_call>", "<seed:tool_call>",
		"<TOOLCALL>", "<|tool_call|>", "[TOOL_CALLS]", "[TOOL_REQUEST]", "<|python_tag|>",
		"<|tool_calls_section_begin|>", "<|tool_call_begin|>", "<｜tool▁calls▁begin｜>", "<｜tool▁call▁begin｜>",
	}
	closers = []string{
		"</tool_call>", "</tool_calls>", "</function_call>", "</function_calls>", "</minimax:tool_call>", "</seed:tool_call>",
		"</TOOLCALL>", "[END_TOOL_REQUEST]", "<|eom_id|>", "<|im_end|>", "</function>", "</invoke>",
		"<|tool_calls_section_end|>", "<|tool_call_end|>", "<｜tool▁calls▁end｜>", "<｜tool▁call▁end｜>",
	}
	// separators stand between a name and its arguments.
	separators = []string{"[ARGS]", "<|tool_call_argument_begin|>", "<｜tool▁sep｜>"}
	elements   = []string{"<function=", `<invoke name="`}
)

type verdict int

const (
	no verdict = iota
	maybe
	yes
)

// cutAny removes the first of the prefixes that text has. It says maybe when text is only the start of one.
func cutAny(text string, prefixes ...string) (string, verdict) {
	found := no
	for _, prefix := range prefixes {
		if rest, ok := strings.CutPrefix(text, prefix); ok {
			return rest, yes
		}
		if strings.HasPrefix(prefix, text) {
			found = maybe
		}
	}
	return text, found
}

func trim(text string) string { return strings.TrimLeft(text, space) }

// opensCall tells the start of a call from prose that only names a tag.
func opensCall(text string, midLine bool, tools []providers.ToolSpec) verdict {
	found := opening(text[:min(len(text), maxUndecided)], midLine, tools)
	if found == maybe && len(text) >= maxUndecided {
		return no
	}
	return found
}

func opening(text string, midLine bool, tools []providers.ToolSpec) verdict {
	if rest, bare := strings.CutPrefix(text, "{"); bare {
		_, found := cutAny(trim(rest), `"name"`)
		return found
	}
	rest, found := cutAny(text, openers...)
	if found != yes {
		rest, element := cutAny(text, elements...)
		if element == yes {
			_, rest, _ = strings.Cut(rest, ">")
			_, element = cutAny(trim(rest), "<", "{")
		}
		return max(found, element)
	}
	if !midLine {
		return yes
	}
	rest = trim(rest)
	if _, found = cutAny(rest, "{", "[", "<", "```"); found != no {
		return found
	}
	name, rest := cutName(rest)
	_, found = cutAny(trim(rest), "{", "[ARGS]", "<arg_key>", "<|", "<｜")
	if found == no && offered(tools, name) != nil {
		_, found = cutAny(trim(rest), "(", "<")
	}
	return found
}

func cutName(text string) (name, rest string) {
	end := strings.IndexAny(text, space+"<[{(")
	if end < 0 {
		end = len(text)
	}
	name, _, _ = strings.Cut(text[:end], ":") // Kimi numbers its calls: functions.read:0
	return name, text[end:]
}

func offered(tools []providers.ToolSpec, name string) *providers.ToolSpec {
	if i := slices.IndexFunc(tools, func(tool providers.ToolSpec) bool { return strings.EqualFold(tool.Name, name) }); i >= 0 {
		return &tools[i]
	}
	return nil
}

// parseCalls reads the calls that text starts with, and returns the prose after them.
func parseCalls(text string, tools []providers.ToolSpec) (calls []providers.Call, prose string) {
	if strings.HasPrefix(text, "{") {
		return parseBare(text, tools)
	}
	opened, awaited := false, false // inside marks; and with no call there yet
	failures := 0
	for text = trim(text); text != "" || awaited; text = trim(text) {
		if rest, found := cutAny(text, openers...); found == yes {
			text, opened, awaited = rest, true, true
			continue
		}
		if rest, found := cutAny(text, closers...); found == yes && !awaited {
			text, opened = rest, false
			continue
		}
		var read []providers.Call
		var rest string
		var err error
		_, element := cutAny(text, elements...)
		switch {
		case element == yes:
			read, rest, err = parseElement(text, tools)
		case opened && strings.HasPrefix(text, "{"), awaited && strings.IndexAny(text, "[`") == 0:
			read, rest, err = parseJSON(text)
		case awaited:
			read, rest, err = parseNamed(text, tools)
		default:
			return calls, text
		}
		if err != nil {
			name := guessName(text, tools)
			rest = text[firstCloser(text):]
			if rest == "" && name == unknown && text != "" && !strings.HasPrefix(text, `{"`) {
				return nil, "" // nothing but the tag suggests a call
			}
			if failures++; failures == maxTries {
				rest = ""
			}
			read = []providers.Call{unusable(name, "the call was written as text and cannot be read: "+err.Error())}
		}
		calls, text, awaited = append(calls, read...), rest, false
	}
	return calls, ""
}

func firstCloser(text string) int {
	for i := range len(text) {
		if text[i] != '<' && text[i] != '[' {
			continue
		}
		if _, found := cutAny(text[i:], closers...); found == yes {
			return i
		}
	}
	return len(text)
}

// guessName finds which tool an unreadable call was for, so that its error is shown under that name.
func guessName(text string, tools []providers.ToolSpec) string {
	words := strings.FieldsFunc(text[:min(len(text), 80)], func(r rune) bool { return strings.ContainsRune(space+`"'<>=:,({[`, r) })
	for _, word := range words[:min(len(words), 3)] {
		if tool := offered(tools, word); tool != nil {
			return tool.Name
		}
	}
	return unknown
}

// parseBare reads a reply that is nothing but a call's JSON. Without marks, it must be exactly that, for a tool on offer.
func parseBare(text string, tools []providers.ToolSpec) ([]providers.Call, string) {
	value, rest, err := mend(text)
	var fields map[string]json.RawMessage
	if err != nil || json.Unmarshal(value, &fields) != nil || len(fields) != 2 || fields["arguments"] == nil && fields["parameters"] == nil {
		return nil, text
	}
	call, err := callOf(value)
	if err != nil || offered(tools, call.Name) == nil {
		return nil, text
	}
	return []providers.Call{call}, trim(rest)
}

// fencedJSON reads a value that may be in a code fence of its own, inside a call's marks.
func fencedJSON(text string) ([]byte, string, error) {
	text, fenced := cutAny(trim(text), "```json", "```")
	value, rest, err := mend(text)
	if rest = strings.TrimLeft(rest, space+"}"); fenced == yes {
		rest = strings.TrimPrefix(rest, "```")
	}
	return value, rest, err
}

// parseJSON reads {"name": …, "arguments": …}, or a list of those.
func parseJSON(text string) (calls []providers.Call, rest string, err error) {
	value, rest, err := fencedJSON(text)
	if err != nil {
		return nil, "", err
	}
	var items []json.RawMessage
	if json.Unmarshal(value, &items) != nil || len(items) == 0 {
		items = []json.RawMessage{value}
	}
	for _, item := range items {
		call, err := callOf(item)
		if err != nil {
			return nil, "", err
		}
		calls = append(calls, call)
	}
	return calls, rest, nil
}

var errNoName = errors.New(`it needs a "name" and "arguments"`)

func callOf(value []byte) (providers.Call, error) {
	var fields map[string]json.RawMessage
	if json.Unmarshal(value, &fields) != nil {
		return providers.Call{}, errNoName
	}
	var inner map[string]json.RawMessage
	if json.Unmarshal(fields["function"], &inner) == nil && inner != nil {
		fields = inner
	}
	first := func(keys ...string) json.RawMessage {
		for _, key := range keys {
			if fields[key] != nil {
				return fields[key]
			}
		}
		return nil
	}
	var name string
	args := first("arguments", "parameters", "args", "input")
	// Other fields with no arguments are probably the arguments, misplaced; running without them would be a guess.
	if json.Unmarshal(first("name", "tool", "function"), &name) != nil || args == nil && len(fields) > 1 {
		return providers.Call{}, errNoName
	}
	return NewCall(name, string(args)), nil
}

// parseNamed reads the forms that put the name first: Mistral's, Kimi's, DeepSeek's and GLM's.
func parseNamed(text string, tools []providers.ToolSpec) ([]providers.Call, string, error) {
	name, rest := cutName(strings.TrimPrefix(text, "function<｜tool▁sep｜>"))
	rest, _ = cutAny(trim(rest), separators...)
	if rest = trim(rest); name != "" && strings.HasPrefix(rest, "<") {
		return parsePairs(name, rest, tools)
	}
	value, rest, err := fencedJSON(rest)
	return []providers.Call{NewCall(name, string(value))}, rest, err
}
