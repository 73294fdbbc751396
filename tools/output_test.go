package tools

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"kicode/providers/secrets"
)

func TestLongOutputKeepsBothEndsAndSavesTheWhole(t *testing.T) {
	f := newFixture(t)
	whole := numberedLines(5000) + fixtureKey + "\n"
	output := f.ws.NewOutput(1000)
	for piece := range slices.Chunk([]byte(whole), 7) {
		_, _ = output.Write(piece)
	}
	got := output.Close()
	parts := regexp.MustCompile(`(?s)^line 1\n.*\n\[Cut: lines (\d+)-(\d+) .*all of it: (.*)\]\n.*line 5000\n\[redacted key\]\n$`).FindStringSubmatch(got)
	if parts == nil || len(got) > 1000 || f.ws.Cap(got, 1000) != got {
		t.Fatalf("got %s", got)
	}
	if strings.Contains(got, "line "+parts[1]+"\n") || strings.Contains(got, "line "+parts[2]+"\n") {
		t.Errorf("the wrong lines are said to be left out of %s", got)
	}
	if saved, err := os.ReadFile(parts[3]); err != nil || string(saved) != strings.Replace(whole, fixtureKey, secrets.Placeholder, 1) {
		t.Errorf("saved %d bytes, %v", len(saved), err)
	}
}

func TestAFloodIsSavedOnlyUpToTheCap(t *testing.T) {
	output, block := newFixture(t).ws.NewOutput(1000), []byte(strings.Repeat("y", 1<<20))
	for range 33 {
		_, _ = output.Write(block)
	}
	if got := output.Close(); !strings.Contains(got, "of 33 MiB in all. Use read or grep for the first 32 MiB") || cap(output.tail) > 5000 {
		t.Errorf("got %s, holding %d bytes", got, cap(output.tail))
	}
}

func TestCapAlwaysFitsAndIsText(t *testing.T) {
	f := newFixture(t)
	f.ws.OutputDir = f.put("not a folder", "")
	for _, text := range []string{"", "short", strings.Repeat("é", 500), strings.Repeat("a\xff", 250)} {
		for _, limit := range []int{0, 1, 50, 500, 501} {
			if got := f.ws.Cap(text, limit); len(got) > limit || !utf8.ValidString(got) {
				t.Errorf("Cap(%.10q, %d) = %q", text, limit, got)
			}
		}
	}
	if got := f.ws.Cap(numberedLines(500), 1000); !strings.Contains(got, "could not be saved") || !strings.HasSuffix(got, "line 500\n") {
		t.Errorf("with nowhere to save, got %s", got)
	}
}
