package state_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kicode/agent/config"
	"kicode/agent/gate"
	"kicode/agent/host"
	"kicode/agent/host/hosttest"
	"kicode/providers"
	"kicode/providers/mock/script"
	"kicode/sessions"
	"kicode/tools/verify"
	"kicode/tui"
	"kicode/tui/uitest"
)

// working returns a live UI in which nothing needs approval.
func working(t testing.TB, p *hosttest.Project) *uitest.UI {
	return uitest.Live(t, p.Host(host.Options{Yes: true}), tui.Options{})
}

func lastAsked(p *hosttest.Project) string { return string(p.Last().Body) }

// mentions fails the test unless a text has each of the words, and none of those marked with a "!".
func mentions(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if word, unwanted := strings.CutPrefix(word, "!"); strings.Contains(text, word) == unwanted {
			t.Errorf("%q: wanted %v in:\n%s", word, !unwanted, text)
		}
	}
}

// record stores a session of prompts and their replies, and returns its id.
func record(t testing.TB, h *host.Host, exchanges ...string) string {
	log := h.Store().Create("")
	defer log.Close()
	for i, words := range exchanges {
		item := uitest.Prompt(words).Item
		if i%2 == 1 {
			item = &sessions.Item{Kind: sessions.Reply, Message: &providers.Message{Role: providers.Assistant, Text: words}}
		}
		if err := log.Append(item); err != nil {
			t.Fatal(err)
		}
	}
	return log.ID()
}

func TestASideQuestionWorksDuringATurnAndIsKeptNowhere(t *testing.T) {
	p := hosttest.New(t, script.Hang("half a reply"), script.Say("a **grey** ", "bird"), script.Hang("never ends"), script.Error(401, "bad key"))
	ui := working(t, p).Keys("remember the heron<enter>").Await("half a reply")
	ui.Keys("/btw which bird<enter>").Await("a grey bird", "not kept in the session")
	mentions(t, lastAsked(p), "heron", "which bird")
	ui.Keys("<esc>/btw which fish<enter>").Await("never ends").Keys("<esc><esc>").Settle()
	ui.Enter("/btw which tree").See("bad key")
	err := filepath.WalkDir(p.Home, func(path string, _ os.DirEntry, err error) error {
		mentions(t, p.Read(path), "!which bird", "!grey")
		return err
	})
	verify.Equal(t, err, nil)
}

func TestChangingFolderBringsItsInstructionsAndCommands(t *testing.T) {
	p := hosttest.New(t, script.Say("ok"))
	other := filepath.Join(filepath.Dir(p.Dir), "my other")
	p.Write(filepath.Join(other, "AGENTS.md"), "Speak of otters.")
	p.Write(filepath.Join(other, ".kicode/commands/there.md"), "Only over there")
	ui := working(t, p).Enter("/cd nowhere").See("nowhere", "can be opened").Enter(`/project "../my other"`).See("working in")
	verify.Equal(t, ui.Tab().Status.Dir, other)
	ui.Keys("/there").See("Only over there").Enter("")
	mentions(t, lastAsked(p), "otters", "Only over there")
	verify.Equal(t, ui.Enter("/new").Tab().Status.Dir, p.Dir)
	ui.Keys("/there").Miss("Only over there")
}

func TestClearKeepsTheSettingsAndLeavesTheSessionAsItWas(t *testing.T) {
	p := hosttest.New(t, script.Say("first answer"), script.Say("second answer"))
	h := p.Host(host.Options{Mode: gate.Build})
	ui := uitest.Live(t, h, tui.Options{}).Enter("the heron").Enter("/mode plan")
	old := ui.Tab().ID
	logs, _ := filepath.Glob(filepath.Join(p.Home, "sessions", "*", old+".jsonl"))
	before := p.Read(logs[0])
	ui.Enter("/clear").Miss("first answer").See("[PLAN]").Enter("afresh")
	mentions(t, lastAsked(p), "afresh", "!heron")
	verify.Equal(t, len(ui.Tabs), 1)
	verify.Equal(t, p.Read(logs[0]), before)
	verify.Equal(t, ui.Enter("/continue").See("first answer").Tab().ID, old)
	mentions(t, p.Read(filepath.Join(p.Home, "closed-tabs.json")), "!"+old)
}

func TestClearInAFolderThatIsGoneMovesToTheWorkspace(t *testing.T) {
	p := hosttest.New(t)
	p.Write("sub/file", "")
	ui := working(t, p).Enter("/cd sub")
	verify.Equal(t, os.RemoveAll(filepath.Join(p.Dir, "sub")), nil)
	verify.Equal(t, ui.Enter("/clear").Tab().Status.Dir, p.Dir)
}

func TestCompactThenAsks(t *testing.T) {
	p := hosttest.New(t, script.Say("on we go"))
	p.Write("notes.txt", "marmalade")
	working(t, p).Enter("/compact").See("nothing to compact").Enter("/compact read @notes.txt now").See("on we go")
	mentions(t, lastAsked(p), "marmalade", "!/compact")
}

func TestResumeRenameAndExport(t *testing.T) {
	p := hosttest.New(t, script.Say("more words"))
	h := p.Host(host.Options{})
	ui := uitest.Live(t, h, tui.Options{}).Enter("/resume").See("no other session").Enter("/export").See("nothing to export")
	id := record(t, h, "the heron", "a bird")
	ui.Enter("/resume absent").See("/sessions lists").Miss("--sessions").Enter("/resume " + id).See("a bird").Enter("/rename  Wading   birds")
	listed, _ := h.Store().List()
	verify.Equal(t, listed[0].Title, "Wading birds")

	name := "kicode-" + id + ".md"
	ui.Enter("/export").See("exported to")
	verify.Equal(t, p.Read(name), "# Wading birds\n\n## User\n\nthe heron\n\n## Assistant\n\na bird\n")
	ui.Enter("go on").Enter("/export")
	mentions(t, p.Read(name), "more words")
	p.Write(name, "my own notes")
	ui.Enter("/export")
	verify.Equal(t, p.Read(name), "my own notes")
	mentions(t, p.Read("kicode-"+id+"-2.md"), "more words")
}

func TestSessionsAreSearchedAndDeleted(t *testing.T) {
	p := hosttest.New(t)
	h := p.Host(host.Options{})
	birds, fish := record(t, h, "about birds", "the grey heron wades"), record(t, h, "about fish", "pike")
	ui := uitest.Live(t, h, tui.Options{}).Enter("/open").See("Sessions")
	ui.Keys("grey").Settle().See(birds, "grey heron").Enter("")
	verify.Equal(t, ui.Tab().ID, birds)
	ui.Enter("/sessions birds").Keys("<ctrl+d>").See("close its tab first").Keys("<ctrl+u>fish").Settle()

	// Neither the first key held down, nor a y that comes later, deletes.
	ui.Keys("<ctrl+d><ctrl+d><ctrl+d>").See("press y").Keys("<left>y<backspace>").Settle()
	listed, _ := h.Store().List()
	verify.Equal(t, len(listed), 2)
	ui.Keys("<ctrl+d>y").Settle().See("deleted")
	listed, _ = h.Store().List()
	verify.Equal(t, len(listed), 1)
	for _, tab := range ui.Tabs {
		verify.Equal(t, tab.ID == fish, false)
	}
}

func TestInitRecordsTheSettingsAndAsksForNotes(t *testing.T) {
	p := hosttest.New(t, script.Call("write", `{"path":"AGENTS.md","content":"Run make."}`), script.Say("proposed"))
	uitest.Live(t, p.Host(host.Options{Yes: true, Flags: config.Flags{Model: "otter"}}), tui.Options{}).Enter("/init").See("recorded the settings", "proposed")
	mentions(t, p.Read("kicode.json"), `"otter"`, "!"+hosttest.Key)
	verify.Equal(t, p.Read("AGENTS.md"), "Run make.")
}

func TestTheUsersOwnCommands(t *testing.T) {
	p := hosttest.New(t, script.Say("1"), script.Say("2"), script.Say("3"), script.Say("4"), script.Say("5"))
	p.Write(".kicode/commands/git/fix_v1.2.md", "---\ndescription: Mend a thing\n---\nPlease mend $ARGUMENTS")
	p.Write(".kicode/commands/help.md", "Not the real help")
	p.Write("notes.txt", "marmalade")
	h := p.Host(host.Options{})
	ui := uitest.Live(t, h, tui.Options{})
	ui.Keys("<ctrl+p>mend").See("/git:fix_v1.2").Keys("<esc>/help<enter><end>").Miss("Not the real help").Keys("<esc>")
	ui.Enter("/git:fix_v1.2 @notes.txt now").See("/git:fix_v1.2 @notes.txt now")
	mentions(t, lastAsked(p), "Please mend @notes.txt now", "marmalade")
	ui.Enter("/queue /git:fix_v1.2 the roof")
	mentions(t, lastAsked(p), "Please mend the roof")
	ui.Enter("/new /git:fix_v1.2 the door")
	mentions(t, lastAsked(p), "Please mend the door", "!roof")

	p.Write(".kicode/commands/fresh.md", "Just written")
	ui.Enter("/fresh")
	mentions(t, lastAsked(p), "Just written")
	p.Write(".kicode/commands/reloaded.md", "Read again")
	h.Reload()
	ui.Settle().Keys("/reloade").See("Read again")
}

func TestAnUnknownCommandSaysWhatToDo(t *testing.T) {
	for word, answer := range map[string]string{
		"/plugins": "/plugins is not available", "/share": "/export", "/login": "/connect",
		"/udno": "did you mean /undo?", "/sesions": "did you mean /sessions?", "/forks": "did you mean /fork?", "/compactness": "a space before it",
	} {
		ui := uitest.New(t, 120, 24).Keys(word + "<enter>").See(answer)
		verify.Equal(t, ui.Tab().Draft.Text(), "")
		verify.Equal(t, ui.Keys("<up>").Tab().Draft.Text(), word)
	}
}

func TestAPreviewFollowsTheFlagsAndTouchesNothing(t *testing.T) {
	p := hosttest.New(t, script.WithUsage(64_000, 0, script.Say("an answer")))
	h := p.Host(host.Options{})
	uitest.Live(t, h, tui.Options{}).Enter("hello").See("(50%)")
	verify.Equal(t, h.Close(), nil)
	var frame strings.Builder
	h = p.Host(host.Options{Mode: gate.Plan, Flags: config.Flags{Variant: "high"}})
	verify.Equal(t, tui.Preview(h, tui.Options{Continue: true, Keys: "/undo<enter>", Width: 100, Height: 30}, &frame), nil)
	mentions(t, frame.String(), "an answer", "[PLAN]", "high", "(50%)")
	verify.Equal(t, len(p.Requests()), 1)
}

func BenchmarkOpeningSessions(b *testing.B) {
	h := hosttest.New(b).Host(host.Options{})
	for i := range 2000 {
		record(b, h, fmt.Sprint("request ", i), strings.Repeat("an answer ", 500))
	}
	ui := uitest.Live(b, h, tui.Options{})
	for b.Loop() {
		ui.Keys("/sessions<enter>").Await(" more ").Keys("<esc>")
	}
}
