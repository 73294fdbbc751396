package sessions

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"kicode/providers"
)

func newStore(t testing.TB) *Store { return NewStore(t.TempDir(), "/no/such/project") }

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func say(kind Kind, text string, calls ...string) *Item {
	message := &providers.Message{Role: providers.User, Text: text}
	if kind == Reply {
		message.Role = providers.Assistant
	}
	for _, id := range calls {
		message.Calls = append(message.Calls, providers.Call{ID: id, Name: "bash", Args: []byte("{}")})
	}
	return &Item{Kind: kind, Message: message}
}

func result(id, text string) *Item {
	return &Item{Kind: Result, Message: &providers.Message{Role: providers.Tool, CallID: id, Text: text}}
}

func add(l *Log, items ...*Item) *Log {
	for _, item := range items {
		check(l.Append(item))
	}
	return l
}

// saved stores a closed session of prompts.
func saved(s *Store, prompts ...string) *Log {
	l := s.Create("")
	for _, prompt := range prompts {
		add(l, say(Prompt, prompt))
	}
	check(l.Close())
	return l
}

func reopen(t testing.TB, l *Log) *Log {
	check(l.Close())
	l = must(l.store.Open(l.ID()))
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func texts(items []*Item) string {
	var all []string
	for _, item := range items {
		if item.Message == nil {
			all = append(all, item.Shown)
		} else {
			all = append(all, strings.Replace(item.Message.Text, unanswered, "unanswered", 1))
		}
	}
	return strings.Join(all, " ")
}

func shown(l *Log) []*Item {
	items, _, err := l.Page(0, 1<<30)
	return must(items, err)
}

func expect(t testing.TB, items []*Item, want string) {
	t.Helper()
	if got := texts(items); got != want {
		t.Fatalf("got %.300q, want %.300q", got, want)
	}
}

func rewrite(l *Log, change func([]byte) []byte) []byte {
	data := change(must(os.ReadFile(l.Path())))
	check(os.WriteFile(l.Path(), data, 0o600))
	return data
}

func TestNothingIsStoredBeforeTheFirstItem(t *testing.T) {
	home := t.TempDir()
	l := NewStore(home, "/project").Create("")
	check(l.SetState(State{Mode: "plan"}))
	expect(t, must(l.History()), "")
	if entries := must(os.ReadDir(home)); len(entries) != 0 {
		t.Fatalf("made %v", entries)
	}
	if l = reopen(t, add(l, say(Prompt, "one"))); l.State().Mode != "plan" {
		t.Errorf("state is %+v", l.State())
	}
}

func TestLongOddTextSurvives(t *testing.T) {
	text := "a\u2028b\u0085c\r\n\x00<&>" + strings.Repeat("lorem ", 200_000)
	l := reopen(t, saved(newStore(t), "one", text, "three"))
	expect(t, must(l.History()), "one "+text+" three")
}

func TestOnlyOneWriterAtATime(t *testing.T) {
	s := newStore(t)
	l := add(s.Create(""), say(Prompt, "one"))
	if _, err := s.Open(l.ID()); !errors.Is(err, ErrLocked) {
		t.Errorf("Open gave %v", err)
	}
	check(l.Partial("ha", ""))
	check(l.Partial("lf", ""))
	peek := must(s.Peek(l.ID()))
	defer peek.Close()
	expect(t, shown(peek), "one half")
	expect(t, shown(l), "one")
	if peek.Append(say(Prompt, "two")) == nil {
		t.Error("a peek could write")
	}
	expect(t, must(reopen(t, l).History()), "one half")
	for _, id := range []string{"absent", "", "../" + l.ID(), strings.Repeat("x", 129)} {
		if _, err := s.Open(id); !errors.Is(err, ErrNotFound) {
			t.Errorf("Open(%q) gave %v", id, err)
		}
	}
}

func TestACallWithNoResultGetsOneOnce(t *testing.T) {
	l := add(newStore(t).Create(""), say(Prompt, "go"), say(Reply, "calls", "a", "b"), result("a", "done"))
	expect(t, must(l.History()), "go calls done unanswered")
	expect(t, shown(l), "go calls done") // b may still be running
	l = add(reopen(t, l), say(Prompt, "next"), result("stray", "stray"))
	for range 2 {
		expect(t, must(l.History()), "go calls done unanswered next")
		expect(t, shown(l), "go calls done next stray unanswered")
		l = reopen(t, l)
	}
}

func TestAnUnfinishedThoughtIsShownButNotSent(t *testing.T) {
	l := add(newStore(t).Create(""), say(Prompt, "go"))
	check(l.Partial("", "hmm"))
	l = reopen(t, l)
	expect(t, must(l.History()), "go")
	if got := shown(l)[1].Message.Reasoning.Text; got != "hmm" {
		t.Errorf("reasoning is %q", got)
	}
}

func TestResavedLogsOpen(t *testing.T) {
	for name, change := range map[string]func([]byte) []byte{
		"CRLF":        func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("\n"), []byte("\r\n")) },
		"BOM":         func(b []byte) []byte { return append([]byte("\xef\xbb\xbf"), b...) },
		"blank lines": func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("\n"), []byte("\n\n")) },
		"no newline":  bytes.TrimSpace,
		"zeroed tail": func(b []byte) []byte { return append(b, make([]byte, 5000)...) },
	} {
		t.Run(name, func(t *testing.T) {
			l := reopen(t, saved(newStore(t), "one", "two", "three"))
			check(l.Rewind(shown(l)[1].Seq, nil))
			check(l.Close())
			rewrite(l, change)
			l = reopen(t, l)
			expect(t, must(l.History()), "one")
			check(l.Redo())
			expect(t, must(reopen(t, add(l, say(Prompt, "four"))).History()), "one two three four")
		})
	}
}

func TestDamageIsNamedAndLeftAlone(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{`"text":"two"`, `"text":"two`, "line 4, is damaged (it is not valid JSON"},
		{`{"seq":4,"item"`, `{"seq":4,"other"`, "line 4, is damaged (it is not a known kind"},
		{`{"seq":4,`, `{"seq":9,`, "line 4, is damaged (it is record 9, where 4 belongs)"},
		{`{"seq":6,`, `{{"seq":6,`, "line 6, is damaged"},
		{`"version":1,"root":`, `"version":2,"root":7,"x":`, "line 1, has format 2"},
		{`"version":1`, `version`, "line 1, is damaged"},
		{`such/project`, `other`, `line 1, belongs to the folder "/no/other"`},
	} {
		s := newStore(t)
		l := saved(s, "one", "two", "three")
		damaged := rewrite(l, func(b []byte) []byte { return bytes.Replace(b, []byte(c.old), []byte(c.new), 1) })
		opened, err := s.Open(l.ID())
		if err == nil {
			_, err = opened.History()
			check(opened.Close())
		}
		if err == nil || !strings.Contains(err.Error(), l.Path()+", "+c.want) {
			t.Errorf("%s: got %v, want %s", c.new, err, c.want)
		}
		if !bytes.Equal(must(os.ReadFile(l.Path())), damaged) {
			t.Errorf("%s: the log was changed", c.new)
		}
	}
}

func TestALogChangedByAnotherProgramIsNotOverwritten(t *testing.T) {
	l := reopen(t, saved(newStore(t), "one"))
	changed := rewrite(l, func(b []byte) []byte { return append(b, "mine\n"...) })
	if err := l.Append(say(Prompt, "two")); err == nil || !strings.Contains(err.Error(), "another program") {
		t.Errorf("Append gave %v", err)
	}
	if !bytes.Equal(must(os.ReadFile(l.Path())), changed) {
		t.Error("the log was overwritten")
	}
}

func TestMediaAreKeptBesideTheLog(t *testing.T) {
	s := newStore(t)
	prompt := say(Prompt, "look")
	prompt.Message.Media = []providers.Media{{Type: "image/png", Name: "a.png", Data: []byte("pixels")}}
	l := reopen(t, add(s.Create(""), prompt))
	if prompt.Message.Media[0].Hash != "" {
		t.Error("a shared message was changed")
	}
	fork := reopen(t, must(l.Fork(0)))
	check(os.Remove(filepath.Join(l.Dir(), shown(l)[0].Message.Media[0].Hash)))
	expect(t, must(l.History()), "look\n[the attachment \"a.png\" (image/png) is no longer on disk]")
	if got := must(fork.History())[0].Message.Media[0].Data; string(got) != "pixels" {
		t.Errorf("the fork has %q", got)
	}
}

func TestPathsThatAreNotUTF8StayExact(t *testing.T) {
	item := result("a", "done")
	item.Files = []FileChange{{Path: "/caf\xe9", After: FileState{Hash: "ab", Mode: 0o644}}}
	if got := shown(reopen(t, add(newStore(t).Create(""), item)))[0].Files; !slices.Equal(got, item.Files) {
		t.Errorf("got %+v", got)
	}
}

func TestEphemeralLeavesNothing(t *testing.T) {
	home := t.TempDir()
	l := NewStore(home, "/project").Ephemeral()
	one, two := say(Prompt, "one"), say(Prompt, "two")
	check(add(l, one, two).Compact(say(Summary, "summary"), []*Item{two}))
	check(l.SetState(State{Mode: "plan"}))
	check(l.Partial("half", ""))
	expect(t, must(l.History()), "summary two")
	expect(t, must(must(l.Fork(0)).History()), "summary two")
	dir := l.Dir()
	check(os.MkdirAll(filepath.Join(dir, "output"), 0o700))
	check(l.Close())
	if _, err := os.Stat(dir); err == nil || len(must(os.ReadDir(home))) != 0 || one.Seq != 1 || two.Seq != 2 {
		t.Errorf("left files behind, or numbered the items %d and %d", one.Seq, two.Seq)
	}
}

func TestALongConversationForksWhole(t *testing.T) {
	for _, n := range []int{forkBatch, 2*forkBatch + 7} {
		l := longLog(t, n, 1000)
		expect(t, shown(reopen(t, must(l.Fork(0)))), texts(shown(l)))
	}
}

func TestReadersRunWhileATurnAppends(t *testing.T) {
	l := reopen(t, saved(newStore(t), "0"))
	var group sync.WaitGroup
	group.Go(func() {
		for i := range 20 {
			add(l, say(Reply, fmt.Sprint(i+1)))
		}
	})
	for range 5 {
		fork := must(l.Fork(0))
		if got, all := texts(shown(fork)), texts(shown(l)); !strings.HasPrefix(all, got) {
			t.Errorf("forked %q from %q", got, all)
		}
		check(fork.Close())
	}
	group.Wait()
}

// longLog holds n messages of about size bytes of source code each.
func longLog(t testing.TB, n, size int) *Log {
	const line = "\tif err := step(\"name\", value); err != nil { return err }\n"
	l := newStore(t).Create("")
	for i := range n {
		kind := []Kind{Prompt, Reply}[i%2]
		check(l.write(false, &record{Item: say(kind, fmt.Sprint(i, strings.Repeat(line, size/len(line))))}))
	}
	return reopen(t, l)
}

func BenchmarkLongLog(b *testing.B) {
	l := longLog(b, 10_000, 4600)
	check(l.Close())
	run := func(name string, read func(*Log)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				opened := must(l.store.Open(l.ID()))
				read(opened)
				check(opened.Close())
			}
		})
	}
	run("last page", func(l *Log) { _, _, _ = l.Page(0, 200) })
	run("early page", func(l *Log) { _, _, _ = l.Page(500, 200) })
	run("history", func(l *Log) { must(l.History()) })
}
