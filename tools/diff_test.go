package tools

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func numberedLines(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "line %d\n", i+1)
	}
	return text.String()
}

func TestDiffIsUnified(t *testing.T) {
	long := numberedLines(30)
	for _, c := range [][3]string{
		{"a\n", "a\n", ""},
		{"", "a\nb\n", "@@ -0,0 +1,2 @@\n+a\n+b\n"},
		{"a", "a\n", "@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n"},
		{long, strings.Replace(long, "line 15\n", "", 1), "@@ -12,7 +12,6 @@\n line 12\n line 13\n line 14\n-line 15\n line 16\n line 17\n line 18\n"},
	} {
		if got, _, _ := Diff(c[0], c[1]); got != c[2] {
			t.Errorf("got %q, want %q", got, c[2])
		}
	}
}

func TestManyScatteredChangesStayApart(t *testing.T) {
	before := numberedLines(10_000)
	if _, added, removed := Diff(before, strings.ReplaceAll(before, "0\n", "0!\n")); added != 1000 || removed != 1000 {
		t.Errorf("got +%d -%d", added, removed)
	}
}

func TestRandomDiffsApply(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var a, b []string
		variety, calm := 2+random.IntN(400), 2+random.IntN(40)
		for range random.IntN(400) {
			line := strings.Repeat("x", random.IntN(variety)) + "\n"
			if random.IntN(calm) > 0 {
				a = append(a, line)
			}
			if random.IntN(calm) > 0 {
				b = append(b, line)
			}
		}
		unified, _, _ := Diff(strings.Join(a, ""), strings.Join(b, ""))
		var patched []string
		at := 0
		for line := range strings.Lines(unified) {
			if line[0] == '@' {
				var from int
				_, _ = fmt.Sscanf(line, "@@ -%d", &from)
				patched, at = append(patched, a[at:max(from-1, 0)]...), max(from-1, 0)
				continue
			}
			if line[0] != '+' {
				at++
			}
			if line[0] != '-' {
				patched = append(patched, line[1:])
			}
		}
		if !slices.Equal(append(patched, a[at:]...), b) {
			t.Fatalf("this does not turn one into the other:\n%s", unified)
		}
	}
}

func BenchmarkDiff(b *testing.B) {
	before := numberedLines(1_000_000)
	for name, after := range map[string]string{
		"one line":    strings.Replace(before, "line 500000\n", "", 1),
		"every tenth": strings.ReplaceAll(before, "0\n", "0!\n"),
		"every line":  strings.ToUpper(before),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Diff(before, after)
			}
		})
	}
}
