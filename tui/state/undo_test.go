package state_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"kicode/agent/host"
	"kicode/agent/host/hosttest"
	"kicode/providers/mock/script"
	"kicode/tools/verify"
	"kicode/tui"
	"kicode/tui/uitest"
)

func runs(command string) script.Step {
	return script.Call("bash", fmt.Sprintf(`{"command":%q}`, command))
}

func TestUndoAndRedoSurviveARestart(t *testing.T) {
	p := hosttest.New(t, runs(`echo sum >calc.go; echo turn >clash; printf 'ONE\n2\n3\n4\n5\n' >both; mkdir empty`), script.Say("turn over"))
	p.Write("calc.go", "a\nb\n")
	p.Write("clash", "before\n")
	p.Write("both", "1\n2\n3\n4\n5\n")
	h := p.Host(host.Options{Yes: true})
	restart := func() *uitest.UI {
		verify.Equal(t, h.Close(), nil)
		h = p.Host(host.Options{})
		return uitest.Live(t, h, tui.Options{Continue: true})
	}
	uitest.Live(t, h, tui.Options{}).Enter("/undo").See("nothing to undo").Enter("make a mess").See("turn over")
	p.Write("clash", "mine\n")
	p.Write("both", "ONE\n2\n3\n4\nFIVE\n")

	ui := restart().Enter("/diff").See("3 files", "M calc.go +1 −2", "1 + sum").Keys("<esc>")
	ui.Enter("/undo").See("M calc.go +2 −1", "merged both", "left clash: ", "D empty/").Miss("turn over")
	verify.Equal(t, ui.Tab().Draft.Text(), "make a mess")
	verify.Equal(t, p.Read("calc.go")+p.Read("clash")+p.Read("both"), "a\nb\nmine\n1\n2\n3\n4\nFIVE\n")

	restart().Enter("/redo").See("turn over", "M calc.go +1 −2").Enter("/redo").See("nothing to redo")
	verify.Equal(t, p.Read("calc.go"), "sum\n")
}

func TestUndoReturnsAttachmentsAndReplacesOnlyAnUntouchedDraft(t *testing.T) {
	p := hosttest.New(t, script.Say("one"), script.Say("two"), script.Say("three"))
	p.Write("shot.gif", "GIF89a\x01\x00\x01\x00\x80\x00\x00\x00\x00\x00\xff\xff\xff,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;")
	ui := working(t, p).Enter("look at @shot.gif now").Enter("second").Enter("/export")
	mentions(t, p.Read("kicode-"+ui.Tab().ID+".md"), "Attached: shot.gif")
	verify.Equal(t, ui.Enter("/undo").Enter("<ctrl+p>/undo").Tab().Draft.Text(), "look at @shot.gif now")
	verify.Equal(t, ui.Enter("<ctrl+p>/redo").Tab().Draft.Text(), "")
	verify.Equal(t, ui.Enter("mine<ctrl+p>/undo").Tab().Draft.Text(), "mine\nlook at @shot.gif now")
	ui.Enter("")
	mentions(t, lastAsked(p), "data:image/gif", "!second")
}

func TestTheDiffSwitchesScopeAndStepsByFile(t *testing.T) {
	p := hosttest.New(t, runs("seq 100 >early"), script.Say("."), runs("seq 200 300 >late"), script.Say("."))
	ui := working(t, p).Enter("/diff").See("no file has changed").Keys("<esc>").Enter("one").Enter("two")
	ui.Enter("/diff").See("2 files").Miss("1 + 200").Keys("<right><right>").See("1 + 200").Keys("<left>").See("A early +100").Miss("2 files")
	ui.Keys("<tab>").Settle().See("last turn", "1 file +101").Miss("A early")
}

func TestTheTimelineReachesBeyondThePagesInView(t *testing.T) {
	p := hosttest.New(t, script.Say("sideways answer"))
	h := p.Host(host.Options{})
	var exchanges []string
	for i := range 120 {
		exchanges = append(exchanges, fmt.Sprintf("question %03d", i), fmt.Sprintf("answer %03d", i))
	}
	id := record(t, h, exchanges...)
	ui := uitest.Live(t, h, tui.Options{Session: id})
	ui.Enter("/timeline").Enter("question 003").See("answer 003").Miss("answer 002", "answer 119")

	ui.Enter("/timeline").Keys("question 002<ctrl+f>").Settle().See("answer 001", "forked from "+id).Miss("answer 002")
	verify.Equal(t, ui.Tab().Draft.Text(), "question 002")
	ui.Enter(" again")
	mentions(t, lastAsked(p), "answer 001", "question 002 again", "!answer 002")

	ui.Enter("/resume " + id).Enter("/timeline").Keys("question 100<ctrl+r>").Settle().See("answer 099").Miss("answer 100")
	ui.Keys("<ctrl+u>").Enter("/fork").See("answer 099", "fork: ")
	verify.Equal(t, len(ui.Tabs), 3)
}

func gitIn(t *testing.T, dir, line string) {
	t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=n", "-c", "user.email=n@example.com"}, strings.Fields(line)...)...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", line, err, out)
	}
}

func TestReview(t *testing.T) {
	p := hosttest.New(t, script.Say("1"), script.Say("2"), script.Say("3"), script.Say("4"))
	ui := working(t, p).Enter("/review").See("not in a git repository")
	gitIn(t, p.Dir, "init -q -b main")
	p.Write("calc.go", "first draft\n")
	p.Write(".env", "TOKEN=old\n")
	gitIn(t, p.Dir, "add .")
	ui.Enter("/review")
	mentions(t, lastAsked(p), "+first draft", "!TOKEN")
	gitIn(t, p.Dir, "commit -qm one")
	ui.Enter("/review").See("nothing to review")
	for _, ref := range []string{"--output=x", "HEAD..--output=x", "HEAD:.env..HEAD:calc.go", "calc.go"} {
		ui.Enter("/clear").Enter("/review " + ref).See("is not a commit")
	}
	verify.Equal(t, len(p.Requests()), 1)

	p.Write("calc.go", "second draft\n")
	p.Write(".env", "TOKEN=new\n")
	p.Write("untracked.go", "x")
	ui.Enter("/review main").See("left out of the review", ".env")
	mentions(t, lastAsked(p), "+second draft", "untracked.go", "!TOKEN")
	p.Write("calc.go", strings.Repeat("a long line of a long file\n", 50_000))
	ui.Enter("/clear").Enter("/review").See("the diff is over")
	if size := len(lastAsked(p)); size > 300_000 {
		t.Errorf("%d bytes were sent", size)
	}
}

func TestWorktrees(t *testing.T) {
	p := hosttest.New(t, runs("echo x >made"), script.Say("done"))
	ui := working(t, p).Enter("/worktrees").See("not in a git repository").Keys("<esc>")
	p.Write(".gitignore", ".env\n")
	gitIn(t, p.Dir, "init -q -b main")
	ui.Enter("/worktrees early").Enter("").See("no commit")
	gitIn(t, p.Dir, "add .")
	gitIn(t, p.Dir, "commit -qm one")
	ui.Enter("/worktrees --force").See("start and end with").Keys("<ctrl+u>").Keys("<ctrl+d>").Settle().See("main worktree")

	dir := p.Dir + "-fix-lexer"
	verify.Equal(t, ui.Enter("fix/lexer").Tab().Status.Dir, dir)
	ui.Enter("work")
	verify.Equal(t, p.Read(filepath.Join(dir, "made"))+p.Read("made"), "x\n"+hosttest.Missing)
	refused := func(why string) {
		t.Helper()
		ui.Enter("/worktrees fix/lexer").Keys("<ctrl+d>").Settle().See(why).Keys("y<esc>").Settle()
		verify.Equal(t, p.Read(filepath.Join(dir, "made")), "x\n")
	}
	refused("unsaved work (made)")
	gitIn(t, dir, "add .")
	gitIn(t, dir, "commit -qm two")
	refused("a tab works there")
	ui.Click("×").Settle()
	gitIn(t, dir, "checkout -q --detach")
	gitIn(t, dir, "commit -q --allow-empty -m three")
	ui.Enter("/worktrees lexer").Keys("<ctrl+d>").Settle().See("commits on no branch").Keys("<esc>")
	gitIn(t, dir, "checkout -q fix/lexer")

	p.Write(filepath.Join(dir, ".env"), "mine")
	gitIn(t, dir, "update-index --assume-unchanged made")
	ui.Enter("/worktrees lexer").Keys("<ctrl+d>").Settle().See(".env,", "made").Keys("y").Settle().See("removed fix/lexer")
	verify.Equal(t, p.Read(filepath.Join(dir, "made")), hosttest.Missing)
	ui.Keys("<ctrl+u>").Enter("fix/lexer")
	verify.Equal(t, p.Read(filepath.Join(dir, "made")), "x\n")
}
