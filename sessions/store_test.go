package sessions

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

const (
	samplePath = "../testdata/formats/session-1.jsonl"
	sampleRoot = "/no/such/project"
)

func TestFormat1WithParallelWorkStillOpens(t *testing.T) {
	l := saved(NewStore(t.TempDir(), sampleRoot), "replaced")
	rewrite(l, func([]byte) []byte { return must(os.ReadFile("../testdata/formats/session-1-parallel.jsonl")) })
	l = reopen(t, l)
	page := shown(l)
	if len(must(l.History())) != 5 || page[2].Kind != Changes || page[2].Files[0].After.Hash != "bb" || page[3].Card.Steps[0] != "write new.txt" ||
		!strings.HasPrefix(page[4].Card.Outcome, Detached) || page[5].Card.Call != "c2" || page[5].Card.Child != "abcdefghij" {
		t.Errorf("details were lost: %+v", page)
	}
}

func TestFormat1WithUnattributedChangesStillOpens(t *testing.T) {
	l := saved(NewStore(t.TempDir(), sampleRoot), "replaced")
	rewrite(l, func([]byte) []byte { return must(os.ReadFile("../testdata/formats/session-1-unattributed.jsonl")) })
	want := []FileChange{{Path: sampleRoot + "/out", After: FileState{"bb", 0o644}, Unattributed: true}}
	if page := shown(reopen(t, l)); !reflect.DeepEqual(page[1].Files, want) {
		t.Errorf("details were lost: %+v", page)
	}
}

func TestFormat1StillOpens(t *testing.T) {
	s := NewStore(t.TempDir(), sampleRoot)
	l := saved(s, "replaced")
	rewrite(l, func([]byte) []byte { return must(os.ReadFile(samplePath)) })
	want := Info{l.ID(), "fix @calc.go", "It is fixed.", time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)}
	if got := must(s.List()); len(got) != 1 || got[0] != want {
		t.Errorf("listed %+v", got)
	}
	l = reopen(t, l)
	if got := l.State(); got.Mode != "plan" || got.Usage.Input != 900 || got.Todos[0] != (Todo{"test", "doing"}) {
		t.Errorf("state is %+v", got)
	}
	expect(t, must(l.History()), "briefing Editing. [dropped] It is fixed. Half a reply")
	page := shown(l)
	expect(t, page, "fix calc.go Editing. edited be brief ok retrying briefing It is fixed. Half a reply")
	change := FileChange{Path: "/no/such/project/calc.go", Before: FileState{"aa", 0o644}, After: FileState{"bb", 0o755}}
	if !reflect.DeepEqual(page[2].Files, []FileChange{change}) || page[2].Card.Outcome != "+1 −1" ||
		page[1].Stats.Turn != time.Second || string(page[1].Message.Calls[0].Args) != `{"path":"calc.go"}` ||
		page[0].Message.Media[0].Name != "shot.png" {
		t.Errorf("details were lost: %+v", page[:3])
	}
	if restored, ok, err := l.Redoable(); !ok || err != nil || restored[0].Path != "/no/such/project/caf\xe9" {
		t.Fatalf("redoable: %v %v %v", restored, ok, err)
	}
	check(l.Redo())
	expect(t, shown(l)[8:], "undone")
}

func titles(infos []Info) string {
	var all []string
	for _, info := range infos {
		all = append(all, info.Title)
	}
	return strings.Join(all, ", ")
}

func TestListIsNewestFirstAndSkipsWhatIsNotASession(t *testing.T) {
	s := newStore(t)
	old, renamed := saved(s, "old", "later"), reopen(t, saved(s, "first words"))
	check(renamed.SetState(State{Title: "renamed"}))
	check(add(s.Create(old.ID()), say(Prompt, "subagent")).Close())
	rewrite(saved(s, "broken"), func([]byte) []byte { return []byte("nonsense") })
	saved(s, "new")
	if got := titles(must(s.List())); got != "new, renamed, old" {
		t.Errorf("listed %q", got)
	}
	check(reopen(t, old).Compact(say(Summary, "summary"), nil))
	if got := titles(must(s.List())); got != "old, new, renamed" {
		t.Errorf("after a compaction, listed %q", got)
	}
}

func TestUndoingTheFirstPromptFreesTheTitle(t *testing.T) {
	s := newStore(t)
	l := reopen(t, saved(s, "typo"))
	check(l.Rewind(shown(l)[0].Seq, nil))
	add(l, say(Prompt, "meant"), say(Prompt, "more"))
	if got := titles(must(s.List())); got != "meant" {
		t.Errorf("the title is %q", got)
	}
}

func TestTitlesAreOneVisibleLine(t *testing.T) {
	for text, want := range map[string]string{
		"\n  fix\r\n\tthis\n":                     "fix this",
		"\x1b[31mred\x1b]0;title\a\u202e\u200b\a": "red",
		strings.Repeat("猫", 5000):                 strings.Repeat("猫", titleLength-1) + "…",
	} {
		if got := oneLine(text, titleLength); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSearchCoversTitlesAndText(t *testing.T) {
	s := newStore(t)
	saved(s, "Parser work")
	saved(s, "other", strings.Repeat("İ ", 100)+"the \"PARSER\" is slow", "last")
	saved(s, "unrelated")
	found := must(s.Search(t.Context(), "parser"))
	if titles(found) != "other, Parser work" || found[0].Preview != "… İ İ İ İ İ İ İ the \"PARSER\" is slow" {
		t.Errorf("found %+v", found)
	}
	if got := titles(must(s.Search(t.Context(), `slow "parser"`))); got != "other" {
		t.Errorf("two words found %q", got)
	}
}

func TestDeleteTakesTheWholeFamilyOrNothing(t *testing.T) {
	s := newStore(t)
	parent, other := saved(s, "parent"), saved(s, "other")
	child := add(s.Create(parent.ID()), say(Prompt, "child"))
	check(add(s.Create(child.ID()), say(Prompt, "grandchild")).Close())
	check(os.MkdirAll(filepath.Join(parent.Dir(), "output"), 0o700))
	folder := filepath.Dir(other.Path())
	if err := s.Delete(parent.ID()); !errors.Is(err, ErrLocked) || len(must(os.ReadDir(folder))) != 5 {
		t.Fatalf("Delete gave %v", err)
	}
	check(child.Close())
	check(s.Delete(parent.ID()))
	if left := must(os.ReadDir(folder)); len(left) != 1 || left[0].Name() != other.ID()+extension {
		t.Errorf("left %v", left)
	}
	if err := s.Delete(parent.ID()); !errors.Is(err, ErrNotFound) {
		t.Errorf("a second Delete gave %v", err)
	}
}

func BenchmarkList2000(b *testing.B) {
	s := newStore(b)
	l := saved(s, "make the parser faster", strings.Repeat("words ", 5000))
	data := must(os.ReadFile(l.Path()))
	for i := range 1999 {
		check(os.WriteFile(fmt.Sprint(l.Dir(), i, extension), data, 0o600))
	}
	for b.Loop() {
		must(s.List())
	}
}
