package input

import (
	"slices"
	"strings"
	"testing"
)

func TestScript(t *testing.T) {
	got, err := Script("é <Enter><shift+tab><lt>><click 3,4><wheelup 0, 1><blur><paste>a<b>\r\n</paste><paste>end")
	want := []Event{typed("é"), Key{"space", " "}, key("enter"), key("shift+tab"), typed("<"), typed(">"),
		Mouse{Press, 3, 4}, Mouse{Release, 3, 4}, Mouse{WheelUp, 0, 1}, Focus{}, Paste{"a<b>\n"}, Paste{"end"}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestScriptErrorsSayWhatToDo(t *testing.T) {
	for script, want := range map[string]string{
		"a < b": "write <lt>", "<entr>": `unknown key "entr"`, "<>": `unknown key ""`, "<ctrl+>": "unknown key",
		"<hyper+a>": `unknown modifier "hyper"`, "<click 3>": "as in <click 3,4>", "<drag -1,2>": "counted from 0",
	} {
		if _, err := Script(script); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", script, err, want)
		}
	}
}

func TestParseKeySpellsNamesAsTheParserDoes(t *testing.T) {
	names := map[string]string{"Shift+Ctrl+P": "ctrl+shift+p", "Ctrl+P": "ctrl+p", "cmd+b": "super+b",
		"shift+a": "A", "ctrl++": "ctrl++", "PageDown": "pgdown", "Escape": "esc", "space": "space"}
	for _, event := range sequences {
		if k, ok := event.(Key); ok {
			names[k.Name] = k.Name
		}
	}
	for name, want := range names {
		if got, err := ParseKey(name); err != nil || got.Name != want {
			t.Errorf("%q: got %q, %v; want %q", name, got.Name, err, want)
		}
	}
}
