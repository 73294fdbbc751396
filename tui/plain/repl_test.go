package plain

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"kicode/agent/host"
	"kicode/agent/host/hosttest"
)

func linesOf(in io.Reader) <-chan string {
	r := &repl{In: in, lines: make(chan string)}
	go r.readLines()
	return r.lines
}

func TestPromptsAreReadHoweverTheyWereSaved(t *testing.T) {
	want := []string{"héllo", "上", "last"} // in UTF-16, one byte of 上 is a line feed
	for _, form := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		saved, err := form.NewEncoder().String(strings.Join(want, "\r\n") + "\r\n")
		var got []string
		for line := range linesOf(strings.NewReader(saved)) {
			got = append(got, line)
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%v gave %q, %v", form, got, err)
		}
	}
}

func TestAShortFirstLineDoesNotWaitForMore(t *testing.T) {
	in, out := io.Pipe()
	defer out.Close()
	lines := linesOf(in)
	if _, err := io.WriteString(out, "a\n"); err != nil || <-lines != "a" {
		t.Errorf("the line was lost: %v", err)
	}
}

func TestAScriptWhoseLastPromptIsRefusedFails(t *testing.T) {
	for _, terminal := range []bool{false, true} {
		streams := Streams{In: strings.NewReader("/help\n"), Out: io.Discard, Err: io.Discard, InIsTerminal: terminal}
		err := Converse(t.Context(), hosttest.New(t).Host(host.Options{}), Options{Streams: streams, IsUICommand: func(string) bool { return true }})
		if terminal && err != nil || !terminal && !errors.Is(err, ErrUnfinished) {
			t.Errorf("with terminal %t, got %v", terminal, err)
		}
	}
}
