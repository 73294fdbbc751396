package layout

import (
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"kicode/tui/text"
)

func plain(rows []text.Line) string {
	var lines []string
	for _, row := range rows {
		lines = append(lines, strings.TrimRight(row.String(), " "))
	}
	return strings.Join(lines, "\n")
}

func TestASheetIsTheSameHoweverItArrives(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	whole := "short\n\n" + strings.Repeat("some words ", 900) + "\n" + strings.Repeat("漢", 3000) + strings.Repeat("x", 9000) + "\n\tend"
	for _, width := range []int{1, 7, 80} {
		streamed := Prose("", text.Style{})
		for rest := whole; rest != ""; {
			n := min(random.IntN(2000), len(rest))
			streamed.Append(rest[:n])
			streamed.Height(width, math.MaxInt)
			rest = rest[n:]
		}
		got, want := streamed.Rows(width, 0, math.MaxInt), Prose(whole, text.Style{}).Rows(width, 0, math.MaxInt)
		if !reflect.DeepEqual(got, want) || len(got) != streamed.Height(width, math.MaxInt) {
			t.Errorf("width %d: %d rows, want %d", width, len(got), len(want))
		}
	}
}

func TestASheetWrapsOnlyWhatIsAskedFor(t *testing.T) {
	s := Prose(strings.Repeat("a line\n", 100_000), text.Style{})
	if left := s.LinesFrom(80, 10); left != 99_990 || len(s.ends) > 11 {
		t.Errorf("%d lines left, %d measured", left, len(s.ends))
	}
}

func TestDiffsAreNumbered(t *testing.T) {
	for unified, want := range map[string]string{
		"@@ -9,2 +9,2 @@\n a\r\n-b\r\n+c\r\n@@ -998 +998 @@\n-d\r\n+e\r\n": "   9   a\n  10 - b\n  10 + c\n   ⋮\n 998 - d\n 998 + e",
		"@@ -1 +1 @@\n-a\n+a\r\n":                           "  1 - a\n  1 + a\\r",
		"@@ -0,0 +1 @@\n+a\n\\ No newline at end of file\n": "  1 + a\n      (no line end)",
		"": "",
	} {
		if got := plain(Diff(unified).Revealed().Rows(40, 0, 99)); got != want {
			t.Errorf("%q: got\n%s\nwant\n%s", unified, got, want)
		}
	}
}

func TestFigures(t *testing.T) {
	got := Dotted(Tokens(950), "", Tokens(304_800), Tokens(999_999), Duration(3900*time.Millisecond), Duration(125*time.Second), Clock(-time.Second), Clock(61*time.Minute))
	if want := "950 · 304.8K · 1M · 3.9s · 2m 05s · 0s · 1h 01m"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
