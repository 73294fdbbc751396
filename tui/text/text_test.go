package text

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestWidth(t *testing.T) {
	for s, want := range map[string]int{
		"": 0, "plain": 5, "─│╭…": 4, "日本語": 6, "e\u0301": 1, "❤": 1, "❤\ufe0f": 2, "1\ufe0f\u20e3": 2,
		"👨\u200d👩\u200d👧": 2, "🇩🇪": 2, "👍🏽": 2, "a\tb": 6, "\x1b[31mred\x1b[0m": 3, "\xff": 1, "a\u200bb": 2,
	} {
		if got := Width(s); got != want {
			t.Errorf("Width(%q) = %d, want %d", s, got, want)
		}
	}
}

func TestClean(t *testing.T) {
	for s, want := range map[string]string{
		"a\x1b[1;31mb\x1b[0m":            "ab",
		"a\x1b]52;c;aGk=\ab":             "ab",
		"a\x1b]8;;http://x\x1b\\b":       "ab",
		"a\x1bP+q\x1b\\b\x1b(Bc\x1bcd":   "abcd",
		"a\x1b]0;never closed\nb":        "a\nb",
		"a\r\n\tb\x00\x7f\u009b\x1b":     "a\n    b",
		"a\u202eb\u2066c\xffd":           "abc\ufffdd",
		"👨\u200d👩 \ufffd stays as it is": "👨\u200d👩 \ufffd stays as it is",
	} {
		if got := Clean(s); got != want {
			t.Errorf("Clean(%q) = %q, want %q", s, got, want)
		}
	}
}

func TestReveal(t *testing.T) {
	got := Reveal("rm\r\x1b[2Kls\u202e\u200b\u00a0\u3164\U000e0041\xff é日\n")
	if want := `rm\r\x1b[2Kls\u202e\u200b\u00a0\u3164\U000e0041\xff é日` + "\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLineOperations(t *testing.T) {
	bold := Style{Attr: Bold}
	line := Line{{"ab", Style{}}, {"日本c", bold}}
	for _, c := range []struct{ got, want Line }{
		{line.Truncate(7), line},
		{line.Truncate(6), Line{{"ab", Style{}}, {"日 ", bold}, {"…", bold}}},
		{line.Truncate(0), nil},
		{Plain("a\nb\x1b[m", bold).Truncate(9), Plain("a b", bold)},
		{line.Cut(3, 7), Plain(" 本c", bold)},
		{line.Cut(1, 3), Line{{"b", Style{}}, {" ", bold}}},
		{line.Cut(9, 12), nil},
		{line.Pad(9, bold), Line{line[0], line[1], {"  ", bold}}},
		{Line{{"a", Style{}}, {"b", Style{BG: Highlight}}}.On(Surface), Line{{"a", Style{BG: Surface}}, {"b", Style{BG: Highlight}}}},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("got %v, want %v", c.got, c.want)
		}
	}
}

func TestWrapAndChop(t *testing.T) {
	for _, c := range []struct {
		split func(Line, int) []Line
		text  string
		w     int
		want  string
	}{
		{Wrap, "", 5, ""},
		{Wrap, "one two three", 7, "one two|three"},
		{Wrap, "one   two", 4, "one|two"},
		{Wrap, "  in dent\n\nnext", 6, "  in|dent||next"},
		{Wrap, "full \nnext ", 4, "full|next"},
		{Wrap, "a abcdefgh", 4, "a|abcd|efgh"},
		{Wrap, "go 日本語です", 7, "go 日本|語です"},
		{Wrap, "a日b", 1, "a|…|b"},
		{Chop, "one two\tx", 5, "one t|wo   | x"},
	} {
		var rows []string
		for _, row := range c.split(Plain(c.text, Style{}), c.w) {
			rows = append(rows, row.String())
		}
		if got := strings.Join(rows, "|"); got != c.want {
			t.Errorf("%q at %d: got %q, want %q", c.text, c.w, got, c.want)
		}
	}
}

func TestAnyTextFitsAndIsSafe(t *testing.T) {
	piece := rapid.SampledFrom([]string{"a", "word", " ", "\n", "\t", "日", "\u0301", "❤", "\ufe0f", "👨\u200d", "🇩",
		"\x1b", "[", "]", "\a", "\x01", "\xe6", "\x97", "\u202e", "\u0600"})
	ink := strings.NewReplacer(" ", "", "\n", "")
	rapid.Check(t, func(t *rapid.T) {
		var line Line
		var clean strings.Builder
		for i, pieces := range rapid.SliceOfN(rapid.SliceOf(piece), 0, 4).Draw(t, "spans") {
			line = append(line, Span{strings.Join(pieces, ""), Style{FG: Color(i)}})
			clean.WriteString(Clean(line[i].Text))
		}
		w := rapid.IntRange(1, 12).Draw(t, "w")
		wrapped, kept := Wrap(line, w), ""
		for _, row := range slices.Concat(wrapped, Chop(line, w), []Line{line.Truncate(w), line.Cut(3, 3+w)}) {
			if s := row.String(); row.Width() > w || !utf8.ValidString(s) || strings.ContainsFunc(s, unicode.IsControl) {
				t.Fatalf("row %q at width %d", s, w)
			}
		}
		for _, row := range wrapped {
			kept += row.String()
		}
		if w > 1 && ink.Replace(kept) != ink.Replace(clean.String()) {
			t.Fatalf("wrapped %q as %q", &clean, kept)
		}
	})
}

func BenchmarkTruncateLongLine(b *testing.B) {
	line := Plain(strings.Repeat("word ", 1<<20), Style{})
	for b.Loop() {
		line.Truncate(120)
	}
}

func BenchmarkWrap(b *testing.B) {
	line := Plain(strings.Repeat("some words, ", 10_000), Style{})
	b.SetBytes(int64(len(line[0].Text)))
	for b.Loop() {
		Wrap(line, 120)
	}
}

func TestALineThatFitsIsNotCopiedOrOverwritten(t *testing.T) {
	whole := Line{{Text: "漢字"}, {Text: "kept"}}
	if allocs := testing.AllocsPerRun(10, func() { whole.Truncate(8) }); allocs > 0 {
		t.Errorf("%v allocations", allocs)
	}
	if longer := append(whole[:1].Truncate(8), Span{Text: "!"}); longer.String() != "漢字!" || whole.String() != "漢字kept" {
		t.Errorf("got %q and %q", longer, whole)
	}
}
