package input

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// decode feeds each string as one read and lets each duration pass.
func decode(steps ...any) []Event {
	var p Parser
	var events []Event
	now := time.Unix(1000, 0)
	for _, step := range steps {
		if pause, ok := step.(time.Duration); ok {
			now = now.Add(pause)
			events = append(events, p.Expire(now)...)
		} else {
			events = append(events, p.Feed([]byte(step.(string)), now)...)
		}
	}
	return events
}

func key(name string) Key { return Key{Name: name} }
func typed(s string) Key  { return Key{Name: s, Text: s} }
func fast(s string) Key   { return Key{Text: s} }

var sequences = map[string]Event{
	"\x03": key("ctrl+c"), "\x7f": key("backspace"), "\x00": key("ctrl+space"), "\x1f": key("ctrl+_"),
	"\x1b\r": key("alt+enter"), "\x1bb": key("alt+b"), "\x1bB": key("alt+shift+b"), "\x1bж": key("alt+ж"),
	"\x1b\x7f": key("alt+backspace"), "\x1b\x1b[D": key("alt+left"),
	"\x1b[A": key("up"), "\x1bOH": key("home"), "\x1b[1;5C": key("ctrl+right"), "\x1b[Z": key("shift+tab"),
	"\x1b[3~": key("delete"), "\x1b[6;2~": key("shift+pgdown"), "\x1bOP": key("f1"), "\x1b[24~": key("f12"),
	"\x1b[[B": key("f2"), "\x1bOM": key("enter"),
	"\x1b[13;2u": key("shift+enter"), "\x1b[27;2;13~": key("shift+enter"), "\x1b[27u": key("esc"),
	"\x1b[57414u": key("enter"), "\x1b[57417;129u": key("left"), "\x1b[98;9u": key("super+b"),
	"\x1b[1089::99;5u": key("ctrl+c"), "\x1b[106::99;5u": key("ctrl+j"), "\x1b[99;197u": key("ctrl+c"),
	"\x1b[1089;5u": key("ctrl+c"), "\x1b[27;5;950~": key("ctrl+z"), "\x1b[27;5;1103~": key("ctrl+z"),
	"\x1b[122:90;6u": key("ctrl+shift+z"), "\x1b[45:95;6u": key("ctrl+_"), "\x1b[27;5;67~": key("ctrl+c"),
	"\x1b[<0;4;5M": Mouse{Press, 3, 4}, "\x1b[<32;300;5M": Mouse{Drag, 299, 4}, "\x1b[<0;4;5m": Mouse{Release, 3, 4},
	"\x1b[<64;1;1M": Mouse{WheelUp, 0, 0}, "\x1b[<69;1;1M": Mouse{WheelDown, 0, 0}, "\x1b[M $%": Mouse{Press, 3, 4},
	"\x1b[I": Focus{true}, "\x1b[O": Focus{false},
	"\x1b[200~a\r\n\tb\x03\x1b[1m~\rc\x1b[201~": Paste{"a\n\tb~\nc"},
	"\x1b[?5u": KeyboardReply{}, "\x1b[?2027;2$y": ModeReply{2027, true}, "\x1b[?2027;0$y": ModeReply{2027, false},
	"\x1b[?62;4;22c": AttributesReply{true}, "\x1b[?4;6c": AttributesReply{}, "\x1b[6;20;10t": CellReply{10, 20},
	"\x1b]11;rgb:ffff/ffff/eeee\x1b\\": BackgroundReply{true}, "\x1b]11;rgb:00/2b/36\a": BackgroundReply{},
	"\x1bP>|kitty(0.40)\x1b\\": VersionReply{"kitty(0.40)"},

	"\x1b[12;40R": nil, "\x1b[>1;10;0c": nil, "\x1b[<35;49;13M": nil, "\x1b[<2;1;1M": nil, "\x1b[97;1:3u": nil,
	"\x1b[57441u": nil, "\x1b_Gi=1;OK\x1b\\": nil, "\x1b]52;c;" + strings.Repeat("QUJD", 200) + "\a": nil, "\x1b[201~": nil,
}

func TestSequences(t *testing.T) {
	for bytes, event := range sequences {
		want := []Event{typed("x")}
		if event != nil {
			want = []Event{event, typed("x")}
		}
		if got := decode(bytes + "x"); !slices.Equal(got, want) {
			t.Errorf("%.40q: got %v, want %v", bytes, got, want)
		}
	}
}

func TestTiming(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		steps []any
		want  []Event
	}{
		"keys leave at once":           {[]any{"ж", 30 * ms, " ", 30 * ms, "\n"}, []Event{typed("ж"), Key{"space", " "}, key("ctrl+j")}},
		"shifted text by protocol":     {[]any{"\x1b[27;2;65~\x1b[49:33;2u\x1b[57400u"}, []Event{typed("A"), typed("!"), typed("1")}},
		"ESC waits":                    {[]any{"\x1b", 49 * ms}, nil},
		"then is the key":              {[]any{"\x1b", 50 * ms, "b"}, []Event{key("esc"), typed("b")}},
		"Esc twice":                    {[]any{"\x1b\x1b", 50 * ms}, []Event{key("esc"), key("esc")}},
		"Esc before a report":          {[]any{"\x1b\x1b[I"}, []Event{key("esc"), Focus{true}}},
		"Alt and an introducer":        {[]any{"\x1b]", 50 * ms, "x"}, []Event{key("alt+]"), typed("x")}},
		"a slow report":                {[]any{"\x1b[<0;", 300 * ms, "1;1M"}, []Event{Mouse{}}},
		"a report long after ESC":      {[]any{"\x1b", 80 * ms, "[<35;49;13M"}, []Event{key("esc")}},
		"a report never finished":      {[]any{"\x1b]11;rgb:", time.Second, "x"}, []Event{typed("x")}},
		"Ctrl+C in a broken report":    {[]any{"\x1b]11;r\x03"}, []Event{key("ctrl+c")}},
		"a lost end marker":            {[]any{"\x1b[200~a\rb", markerWait, "\r"}, []Event{Paste{"a\nb"}, key("enter")}},
		"Enter after a paste":          {[]any{"\x1b[200~ab\x1b[201~\r"}, []Event{Paste{"ab"}, key("enter")}},
		"Enter after one key":          {[]any{"y\r"}, []Event{typed("y"), key("enter")}},
		"Enter after a pause":          {[]any{"hi", 150 * ms, "\r"}, []Event{fast("h"), fast("i"), key("enter")}},
		"a line and Enter at once":     {[]any{"/exit\r", 50 * ms}, []Event{Paste{"/exit"}, key("enter")}},
		"a word and Tab at once":       {[]any{"/mo\t", 50 * ms}, []Event{Paste{"/mo"}, key("tab")}},
		"Enter just after fast keys":   {[]any{"hi", 5 * ms, "\r", 50 * ms}, []Event{fast("h"), fast("i"), key("enter")}},
		"lines that come one by one":   {[]any{"ab\r", 30 * ms, "cd\r", 200 * ms, "ef\r", 50 * ms}, []Event{Paste{"ab\ncd\n"}, Paste{"ef\n"}}},
		"a paste that stalls":          {[]any{"\x1b[200~a\r", 2 * time.Second, "b\r" + pasteEnd}, []Event{Paste{"a\nb\n"}}},
		"a report cut after two bytes": {[]any{"\x1b]", 80 * ms, "11;rgb:0/0/0\a"}, []Event{key("alt+]"), BackgroundReply{}}},
		"Enter twice":                  {[]any{"\r\r"}, []Event{key("enter"), key("enter")}},
		"fast text answers nothing":    {[]any{"yes"}, []Event{fast("y"), fast("e"), fast("s")}},
		"a paste without markers":      {[]any{"{\r\ta\r", 20 * ms, "\n}\r", 150 * ms, "\r"}, []Event{Paste{"{\n\ta\n}\n"}, key("enter")}},
		"one that trickles":            {[]any{"a", ms, "b", ms, "\r", ms, "c", 50 * ms}, []Event{typed("a"), fast("b"), Paste{"\nc"}}},
		"one ended by a key":           {[]any{"a\rb\x03"}, []Event{Paste{"a\nb"}, key("ctrl+c")}},
	} {
		if got := decode(c.steps...); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestTypingSetsNoTimer(t *testing.T) {
	var p Parser
	p.Feed([]byte("a\x1b[A"), time.Now())
	if _, held := p.Deadline(); held {
		t.Error("a deadline is set with nothing held")
	}
}

// joined merges neighbouring text, since how much of a burst is known to be a
// paste does depend on how much of it has arrived.
func joined(events []Event) []Event {
	var out []Event
	for _, event := range events {
		if k, ok := event.(Key); ok && k.Text != "" {
			event = Paste{k.Text}
		}
		if paste, ok := event.(Paste); ok && len(out) > 0 {
			if last, ok := out[len(out)-1].(Paste); ok {
				out[len(out)-1] = Paste{last.Text + paste.Text}
				continue
			}
		}
		out = append(out, event)
	}
	return out
}

func TestInputSplitAnywhereDecodesTheSame(t *testing.T) {
	pieces := append(slices.Sorted(maps.Keys(sequences)), "a", "é", "日本", "👍🏽", "two\r\n\tlines", "[", "\x1b[27u\r\x7f")
	rapid.Check(t, func(t *rapid.T) {
		whole := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "input"), "")
		var reads []any
		for rest := whole; rest != ""; {
			n := rapid.IntRange(1, min(len(rest), 12)).Draw(t, "read")
			reads, rest = append(reads, rest[:n]), rest[n:]
		}
		got, want := joined(decode(append(reads, time.Second)...)), joined(decode(whole, time.Second))
		if !slices.Equal(got, want) {
			t.Fatalf("%q: got %v, want %v", reads, got, want)
		}
	})
}

func FuzzParser(f *testing.F) {
	for bytes := range sequences {
		f.Add(bytes, "ab\r\xe6")
	}
	control := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
	f.Fuzz(func(t *testing.T, first, second string) {
		events := decode(first, second, time.Second, "\x03")
		if len(events) == 0 || events[len(events)-1] != key("ctrl+c") {
			t.Fatalf("Ctrl+C was lost: %v", events)
		}
		for _, event := range joined(events) {
			if paste, ok := event.(Paste); ok && (!utf8.ValidString(paste.Text) || strings.ContainsFunc(paste.Text, control)) {
				t.Fatalf("typed %q", paste.Text)
			}
		}
	})
}

func BenchmarkMegabytePaste(b *testing.B) {
	data := []byte("\x1b[200~" + strings.Repeat("a line\tof ~ text\r", 1<<16) + pasteEnd)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		var p Parser
		for read := range slices.Chunk(data, 4096) {
			p.Feed(read, time.Time{})
		}
	}
}
