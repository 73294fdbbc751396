package tui

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestStoredSamplesOpen(t *testing.T) {
	for name, want := range map[string][]string{
		"history-v1.json":     {"why does the lexer test fail?", "fix it\nand run the tests"},
		"closed-tabs-v1.json": {"20300102-030405-a1b2c3"},
	} {
		if got, err := storedList(filepath.Join("..", "testdata", "formats", name)).read(); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestHistoryKeepsEachPromptOnceAndPrivately(t *testing.T) {
	history := promptHistory(t.TempDir())
	for _, prompt := range []string{"a", "b", strings.Repeat("x", maxEntry+1), "a"} {
		if err := history.add(prompt); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := history.read(); err != nil || !slices.Equal(got, []string{"b", "a"}) {
		t.Errorf("got %q, %v", got, err)
	}
	if info, err := os.Stat(string(history)); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestAFileThatCannotBeReadIsLeftAlone(t *testing.T) {
	for _, content := range []string{`{"version": 2, "entries": []}`, `{"version": 1, "entries": ["a"`} {
		history := promptHistory(t.TempDir())
		write(t, string(history), content)
		err := history.add("b")
		if after, _ := os.ReadFile(string(history)); err == nil || string(after) != content {
			t.Errorf("%s became %s: %v", content, after, err)
		}
	}
}

func TestDripsWakeTheReceiverOnce(t *testing.T) {
	m := newMailbox[int]()
	m.drip(1)
	<-m.ready
	m.take()
	if m.drip(2); len(m.ready) > 0 {
		t.Error("a drip woke a receiver that was due to look")
	}
	m.send(3)
	<-m.ready
	if got := m.take(); !slices.Equal(got, []int{2, 3}) {
		t.Errorf("got %v", got)
	}
	m.take()
	if m.drip(4); len(m.ready) == 0 {
		t.Error("a drip did not wake an idle receiver")
	}
}
