package screen

import (
	"testing"

	"kicode/tui/text"
	"kicode/tui/theme"
)

func TestDumpAtEachDepth(t *testing.T) {
	frame := Frame{Rows: []text.Line{{
		{Text: "a", Style: text.Style{FG: text.Accent}},
		{Text: "b", Style: text.Style{BG: text.Highlight}},
		{Text: "日", Style: text.Style{}},
	}}}
	for depth, want := range map[Depth]string{
		TrueColor: "\x1b[0;38;2;167;139;250;48;2;12;11;16ma\x1b[38;2;232;230;240;48;2;46;39;71mb\x1b[48;2;12;11;16m \x1b[0m\n",
		ANSI256:   "\x1b[0;38;5;141;48;5;232ma\x1b[38;5;255;48;5;236mb\x1b[48;5;232m \x1b[0m\n",
		ANSI16:    "\x1b[0;35ma\x1b[7;39mb\x1b[27m \x1b[0m\n",
		NoColor:   "\x1b[0ma\x1b[7mb\x1b[27m \x1b[0m\n",
		Plain:     "ab\n",
	} {
		if got := Dump(frame, 3, depth); got != want {
			t.Errorf("depth %d: got %q, want %q", depth, got, want)
		}
	}
	own := Frame{Rows: frame.Rows, Theme: theme.Named("terminal")}
	if got, want := Dump(own, 3, TrueColor), Dump(frame, 3, ANSI16); got != want {
		t.Errorf("the terminal theme gave %q, want %q", got, want)
	}
}

func TestFillsStayApartIn256Colours(t *testing.T) {
	for _, theme := range theme.All() {
		bg := newPalette(theme, ANSI256).bg
		if !theme.Inherit && (bg[text.Highlight] == bg[text.Surface] || bg[text.Highlight] == bg[text.Default] ||
			bg[text.AddedLine] == bg[text.RemovedLine]) {
			t.Errorf("%s: page %s, fills %q", theme.Name, bg[text.Default], bg[text.Surface:page])
		}
	}
}

func TestDescribe(t *testing.T) {
	style := text.Style{FG: text.Accent, BG: text.Surface, Attr: text.Bold}
	frame := Frame{
		Rows:   []text.Line{{{Text: "> "}, {Text: "a", Style: style}, {Text: "b", Style: style}, {Text: "  cut"}}, nil},
		Cursor: Cursor{4, 0, true},
	}
	if got, want := Describe(frame, 6), "> ‹accent on surface bold|ab›\n\ncursor 4,0\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDetectDepth(t *testing.T) {
	for _, c := range []struct {
		env  map[string]string
		want Depth
	}{
		{map[string]string{"COLORTERM": "truecolor", "NO_COLOR": "1"}, NoColor},
		{map[string]string{"COLORTERM": "24bit"}, TrueColor},
		{map[string]string{"TERM": "tmux-256color"}, ANSI256},
		{map[string]string{"TERM": "xterm-kitty"}, ANSI256},
		{map[string]string{"TERM": "linux"}, ANSI16},
	} {
		if got := DetectDepth(func(name string) string { return c.env[name] }); got != c.want {
			t.Errorf("%v: got %d, want %d", c.env, got, c.want)
		}
	}
}
