package screen

import (
	"fmt"
	"image/color"
	"slices"
	"strings"
	"testing"

	"charm.land/cvt"
	"pgregory.net/rapid"

	"kicode/tui/text"
	"kicode/tui/theme"
)

func plainRows(rows ...string) []text.Line {
	lines := make([]text.Line, len(rows))
	for i, row := range rows {
		lines[i] = text.Plain(row, text.Style{})
	}
	return lines
}

// look lists what can be seen in each cell of a row.
func look(e *cvt.Emulator, y int) []string {
	rgb := func(c color.Color) string {
		if c == nil {
			return "-"
		}
		return fmt.Sprint(c.RGBA())
	}
	var cells []string
	for x := 0; x < e.Width(); {
		c := e.CellAt(x, y)
		const reverseOrStrike = 1<<5 | 1<<7
		if c.Content == " " && c.Style.Attrs&reverseOrStrike == 0 && c.Style.Underline == 0 && c.Link.URL == "" {
			cells = append(cells, rgb(c.Style.Bg))
		} else {
			cells = append(cells, fmt.Sprint(c.Content, rgb(c.Style.Fg), rgb(c.Style.Bg), c.Style.Attrs, c.Style.Underline, c.Link.URL))
		}
		x += max(c.Width, 1)
	}
	return cells
}

func lineGenerator() *rapid.Generator[text.Line] {
	words := rapid.SampledFrom([]string{"a", "word ", "some longer words", " ", "          ", "日本", "─│", "é", "\t", "\x1b[2J", "\n"})
	span := rapid.Custom(func(t *rapid.T) text.Span {
		s := strings.Join(rapid.SliceOfN(words, 1, 3).Draw(t, "text"), "")
		if rapid.IntRange(0, 15).Draw(t, "emoji") == 7 {
			s += rapid.SampledFrom([]string{"👍🏽", "❤\ufe0f", "e\u0301"}).Draw(t, "cluster")
		}
		return text.Span{Text: s, Style: rapid.SampledFrom([]text.Style{
			{}, {FG: text.Muted}, {FG: text.Muted, Attr: text.Bold}, {FG: text.Accent, Attr: text.Bold | text.Italic},
			{BG: text.Surface}, {FG: text.Keyword, BG: text.Surface}, {BG: text.Highlight}, {BG: text.Accent},
			{Attr: text.Underline, Link: "https://example.com/a"}, {Attr: text.Strike}, {Attr: text.Reverse},
		}).Draw(t, "style")}
	})
	return rapid.Custom(func(t *rapid.T) text.Line { return rapid.SliceOfN(span, 0, 5).Draw(t, "spans") })
}

func TestAnyRunOfDiffsShowsTheWholeFrame(t *testing.T) {
	lines := lineGenerator()
	patched, whole := cvt.NewEmulator(1, 1), cvt.NewEmulator(1, 1) // costly to make
	rapid.Check(t, func(t *rapid.T) {
		w, h := rapid.SampledFrom([]int{40, 23, 70, 5, 2, 1}).Draw(t, "w"), rapid.SampledFrom([]int{10, 6, 2, 1}).Draw(t, "h")
		painter := Painter{Depth: Depth(rapid.IntRange(0, int(NoColor)).Draw(t, "depth"))}
		frame := Frame{Rows: rapid.SliceOfN(lines, h, h).Draw(t, "rows")}
		patched.Resize(w, h)
		whole.Resize(w, h)
		fmt.Fprint(patched, "\x1b[?7l\x1b[H\x1b[41mleft by the shell")
		for range 12 {
			a, b := rapid.IntRange(0, h-1).Draw(t, "a"), rapid.IntRange(0, h-1).Draw(t, "b")
			line := lines.Draw(t, "line")
			switch rapid.IntRange(0, 7).Draw(t, "change") {
			case 0, 1, 2:
				frame.Rows = slices.Insert(slices.Delete(frame.Rows, a, a+1), b, line)
			case 3:
				frame.Rows = slices.Concat(frame.Rows[a:], frame.Rows[:a])
			case 4:
				frame.Rows[a] = line
			case 5, 6:
				frame.Rows[a] = slices.Concat(frame.Rows[a].Cut(0, b), line.Cut(0, 9), frame.Rows[a].Cut(b+9, w))
			case 7:
				frame.Theme = rapid.SampledFrom(theme.All()).Draw(t, "theme")
			}
			frame.Cursor = Cursor{b % w, a, a != b}
			fmt.Fprintf(patched, "%s", painter.Paint(frame, w, h))

			fmt.Fprint(whole, "\x1b[?7l\x1b[2J")
			for y, row := range slices.Collect(strings.Lines(Dump(frame, w, painter.Depth))) {
				fmt.Fprintf(whole, "\x1b[%dH%s", y+1, strings.TrimSuffix(row, "\n"))
				if got, want := look(patched, y), look(whole, y); !slices.Equal(got, want) {
					t.Fatalf("row %d:\n got %q\nwant %q", y, got, want)
				}
			}
			at := patched.CursorPosition()
			if c := frame.Cursor; patched.CursorHidden() == c.Visible || c.Visible && (at.X != c.X || at.Y != c.Y) {
				t.Fatalf("cursor at %v, want %v", at, c)
			}
			if again := painter.Paint(frame, w, h); again != nil {
				t.Fatalf("the same frame again wrote %q", again)
			}
		}
	})
}

func TestWhatAChangeWrites(t *testing.T) {
	link := func(url string) []text.Line { return []text.Line{text.Plain("x", text.Style{Link: url})} }
	for name, c := range map[string]struct {
		from, to []text.Line
		caret    int
		want     string
	}{
		"a key":          {nil, plainRows("Q"), 1, "Q"},
		"a cleared line": {plainRows("some long text"), nil, 0, "\x1b[K"},
		"hostile text":   {nil, plainRows("a\x1b]2;t\a\x1b[2J\u009b\rb"), 2, "ab"},
		"a link":         {nil, link("https://a.b/é\a"), 1, "\x1b]8;;https://a.b/%C3%A9%07\x1b\\x\x1b]8;;\x1b\\"},
		"another scheme": {nil, link("javascript://x"), 1, "x"},
		"a doubtful one": {nil, plainRows("❤\ufe0fa"), 3, "\x1b[K\x1b[2X❤\ufe0f\x1b[1;3Ha\x1b[K"},
	} {
		var p Painter
		p.Paint(Frame{Rows: c.from, Cursor: Cursor{Visible: true}}, 20, 2)
		got := string(p.Paint(Frame{Rows: c.to, Cursor: Cursor{X: c.caret, Visible: true}}, 20, 2))
		if want := beginFrame + c.want + endFrame; got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestResetAndResizePaintEverything(t *testing.T) {
	var p Painter
	frame := Frame{Rows: plainRows("hello")}
	first := string(p.Paint(frame, 9, 2))
	p.Reset()
	if again := string(p.Paint(frame, 9, 2)); again != first {
		t.Errorf("after Reset got %q, want %q", again, first)
	}
	if p.Paint(frame, 0, 0) != nil || !strings.Contains(string(p.Paint(frame, 3, 1)), "hel\r") {
		t.Error("a new size was not painted")
	}
}

// streamed returns the frames of a 60 KB answer that arrives over four
// seconds, at 30 frames a second, beside a scrollbar and above a prompt.
func streamed(w, h int) []Frame {
	slots := map[byte]text.Style{'h': {FG: text.Secondary, Attr: text.Bold}, 'b': {Attr: text.Bold}, 'i': {Attr: text.Italic},
		'k': {FG: text.Keyword}, 'f': {FG: text.Function}, 't': {FG: text.Type}, 'n': {FG: text.Number},
		's': {FG: text.String}, 'm': {FG: text.Muted}, 'a': {FG: text.Accent}}
	const section = `hStep #

.The |bparser|. reads |sinput#|. once and keeps |ionly|. the tokens that a later pass needs, so memory stays flat.

a• |.check the length before the copy
a• |.return the first error with its position

>m go
>k func |fstep#|.(input []|tbyte|.) (|tint|., |terror|.) {
>k     if |flen|.(input) == |n0|. {
>k         return |n0|., errors.|fNew|.(|s"empty input"|.)
>.     }
>k     return |.bytes.|fCount|.(input, []|tbyte|.(|s"x"|.)), |knil
>. }
`
	var answer []text.Line
	for i := range 157 {
		for row := range strings.SplitSeq(strings.ReplaceAll(section, "#", fmt.Sprint(i)), "\n") {
			row, code := strings.CutPrefix(row, ">")
			var line text.Line
			for _, span := range strings.FieldsFunc(row, func(r rune) bool { return r == '|' }) {
				line = append(line, text.Span{Text: span[1:], Style: slots[span[0]]})
			}
			if code {
				line = line.Pad(w-6, text.Style{}).On(text.Surface)
			}
			answer = append(answer, append(text.Plain("   ", text.Style{}), line...).Pad(w-1, text.Style{}))
		}
	}
	var frames []Frame
	const count, promptRows = 120, 5
	for i := 1; i <= count; i++ {
		end := len(answer) * i / count
		var rows []text.Line
		for y, line := range answer[max(0, end-h+promptRows):end] {
			bar := text.Span{Text: "│", Style: text.Style{FG: text.Border}}
			if y == h-promptRows-1 {
				bar = text.Span{Text: "┃", Style: text.Style{FG: text.Muted}}
			}
			rows = append(rows, append(slices.Clip(line), bar))
		}
		rule := strings.Repeat("─", w)
		rows = append(rows, plainRows(fmt.Sprint("working ", i/3), rule, "> ", rule, "~/project")...)
		frames = append(frames, Frame{Rows: rows, Cursor: Cursor{2, h - 3, true}})
	}
	return frames
}

func TestStreamingStaysWithinItsBytes(t *testing.T) {
	var p Painter
	total := 0
	for _, frame := range streamed(120, 40) {
		total += len(p.Paint(frame, 120, 40))
	}
	if t.Log(total, "bytes"); total > 130_000 {
		t.Errorf("wrote %d bytes, want at most 130,000", total)
	}
}

func TestScrollingMovesRowsBesideAScrollbar(t *testing.T) {
	view := func(first int) Frame {
		rows := []string{"tabs"}
		for y := range 10 {
			bar := "│"
			if y == first {
				bar = "┃"
			}
			rows = append(rows, strings.Repeat(string(rune('A'+first+y)), 39)+bar)
		}
		return Frame{Rows: plainRows(append(rows, "prompt")...)}
	}
	var p Painter
	p.Paint(view(3), 40, 12)
	for first, want := range []string{"\x1b[2;11r\x1b[2H\x1b[3L", "\x1b[2;11r\x1b[2H\x1b[M"} {
		if got := string(p.Paint(view(first), 40, 12)); !strings.Contains(got, want) || strings.Contains(got, "F") {
			t.Errorf("got %q, want %q and no row drawn again", got, want)
		}
	}
}

func BenchmarkOneKey(b *testing.B) {
	var p Painter
	frame := streamed(120, 40)[50]
	drafts, i := plainRows("> a draft", "> a draftQ"), 0
	b.ReportAllocs()
	for b.Loop() {
		i++
		frame.Rows[37] = drafts[i%2]
		p.Paint(frame, 120, 40)
	}
}

func BenchmarkStreamedFrame(b *testing.B) {
	var p Painter
	frames, i := streamed(120, 40), 0
	b.ReportAllocs()
	for b.Loop() {
		i++
		p.Paint(frames[i%len(frames)], 120, 40)
	}
}
