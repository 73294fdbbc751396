package repair

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"kicode/providers"
)

func TestSloppyArgumentsAreMended(t *testing.T) {
	for sloppy, want := range map[string]string{
		"":     `{}`,
		"null": `{}`,
		`{ "a": "<b>", "n": 12345678901234567890 }`: `{"a":"<b>","n":12345678901234567890}`,
		`{'path': 'a "b" it\'s',}`:                  `{"path":"a \"b\" it's"}`,
		`{path: "a", list: [1, -2.5e3,],}`:          `{"path":"a","list":[1,-2.5e3]}`,
		"{\"a\": \"one\n\ttwo\"}":                   `{"a":"one\n\ttwo"}`,
		`{'a': True, 'b': False, 'c': None}`:        `{"a":true,"b":false,"c":null}`,
		`{"pattern": "\d+\.\u00e9\n\users"}`:        `{"pattern":"\\d+\\.\u00e9\n\\users"}`,
		`{"command": "echo 'it'\''s'",}`:            `{"command":"echo 'it'\\''s'"}`,
		`{"a": """say "hi" now""", "b": ""}`:        `{"a":"say \"hi\" now","b":""}`,
		`{"a": "\ud83d", "b": "\ud83d\ude00<"}`:     "{\"a\":\"\uFFFD\",\"b\":\"😀<\"}",
		`{'\ude00': 1.0, 'a': 1, 'a': 2}`:           "{\"\uFFFD\":1.0,\"a\":1,\"a\":2}",
		`"{\"a\": 1}"`:                              `{"a":1}`,
		"```json\n{\"a\": 1}\n```":                  `{"a":1}`,
		"{\"a\": \"//x\" // why\n /* so */}}":       `{"a":"//x"}`,
	} {
		if got := NewCall("read", sloppy); string(got.Args) != want || got.Problem != "" {
			t.Errorf("%s: got %s %s, want %s", sloppy, got.Args, got.Problem, want)
		}
	}
}

func TestUnusableArgumentsAreNeverGuessedAt(t *testing.T) {
	for _, broken := range []string{
		`{"a": "half of`, `{"a": "whole"`, `{"a": 1,`, `{"a": [1}`, `{"a":`, `{"a": "say "hi" now"}`, `{"a": 1}{"a": 2}`, `{"a": b}`,
		`{"a": "x"}"}`, `{,}`, `[1]`, `7`, `"a.txt"`, strings.Repeat("[", 1<<20),
	} {
		if got := NewCall("write", broken); string(got.Args) != "{}" || got.Problem == "" {
			t.Errorf("%.40s: got %s", broken, got.Args)
		}
	}
}

func TestNamesLoseWhatATemplateAdded(t *testing.T) {
	for name, want := range map[string]string{"functions.read": "read", "read<|channel|>commentary": "read", "": "unknown"} {
		if got := NewCall(name, "{}").Name; got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}

func TestOnlyMissingAndRepeatedIDsAreReplaced(t *testing.T) {
	calls := []providers.Call{{ID: "new"}, {ID: "new"}, {ID: "old"}, {}, {}}
	UniqueIDs(calls, []*providers.Message{{Calls: []providers.Call{{ID: "old"}}}})
	seen := map[string]bool{"": true, "old": true}
	for _, call := range calls {
		if seen[call.ID] || calls[0].ID != "new" {
			t.Fatalf("got %+v", calls)
		}
		seen[call.ID] = true
	}
}

func FuzzArguments(f *testing.F) {
	f.Add(`{'a': [True, "b\d"], c: {},}`)
	f.Add(`{"a":"}","b":[1]}`)
	f.Fuzz(func(t *testing.T, text string) {
		call := NewCall("read", text)
		if !json.Valid(call.Args) || call.Args[0] != '{' {
			t.Fatalf("not an object: %s", call.Args)
		}
		if same, _, err := mend(string(call.Args)); err == nil && !bytes.Equal(same, call.Args) {
			t.Fatalf("strict JSON %s became %s", call.Args, same)
		}
		for n := 1; n < min(len(call.Args), 200); n++ {
			if cut := NewCall("read", string(call.Args[:n])); cut.Problem == "" {
				t.Fatalf("%s was taken as %s", call.Args[:n], cut.Args)
			}
		}
	})
}
