package state_test

import (
	"os"
	"strings"
	"testing"

	"kicode/agent"
	"kicode/agent/host"
	"kicode/agent/host/hosttest"
	"kicode/providers/mock/script"
	"kicode/tools/verify"
	"kicode/tui/state"
	"kicode/tui/uitest"
)

func TestACommandCanFollowAPromptThatCameBack(t *testing.T) {
	ui, p := setUp(t, host.Options{}, func(p *hosttest.Project) { _ = os.RemoveAll(p.Home) })
	ui.Enter("look in src").See("no endpoint is configured: /connect adds").Miss("run kicode")
	ui.Keys("/key sk-0123456789").Miss("sk-0123").Enter("")
	verify.Equal(t, ui.History, []string{"look in src"})
	verify.Equal(t, ui.Keys("/<backspace>").Tab().Draft.Text(), "look in src")
	ui.Enter("/connect " + p.URL).Enter("walrus").Enter("/foo")
	mentions(t, lastAsked(p), "look in src/foo")

	ui.Enter("second").Enter("/undo").Enter("/undo")
	verify.Equal(t, ui.Tab().Draft.Text(), "look in src/foo")
	verify.Equal(t, ui.Enter("/redo").Enter("/redo").See("second").Tab().Draft.Text(), "")
}

func TestARefusedCommandLeavesThePromptClear(t *testing.T) {
	ui := busy(t).Keys("/cd sub<enter>").See("must wait").Keys("steer<enter>")
	verify.Equal(t, sent(ui), []string{"steer"})
	verify.Equal(t, ui.Keys("<up><up>").Tab().Draft.Text(), "/cd sub")
	verify.Equal(t, uitest.New(t, 80, 24).Keys("/kye sk-0123456789<enter>").History, nil)
}

func TestADraftOutlivesItsTab(t *testing.T) {
	ui := busy(t).Keys("/new<enter>half a thought").Click("×")
	verify.Equal(t, ui.Keys("<up>").Tab().Draft.Text(), "half a thought")
	ui.Keys(" more<ctrl+p>new<enter>/key sk-0123456789").Click("×").Keys("<ctrl+p>exit<enter>")
	verify.Equal(t, ui.Effects[state.Record]()[1:], []state.Record{{Prompt: "half a thought"}, {Prompt: "half a thought more"}})
}

func TestTypingLeavesAReport(t *testing.T) {
	verify.Equal(t, sent(uitest.New(t, 80, 24).Keys("/status<enter>quick one<enter>/help<enter><paste>pasted</paste><enter>")), []string{"quick one", "pasted"})
}

func TestOwnWordsStayWithTheirQuestion(t *testing.T) {
	options := []agent.Option{{Label: "one"}}
	ui := busy(t).Hear(agent.CallStarted{ID: "1", Tool: "ask"}, agent.AnswersNeeded{ID: 3, Questions: []agent.Question{{Options: options}, {Options: options}}})
	ui.See("? ask", "Questions").Wait(pause).Keys("2neither<esc>").See("answer: neither").Keys("2, thanks<enter>1")
	verify.Equal(t, ui.Work[state.Answer]()[0].Answers, []string{"neither, thanks", "one"})
}

func TestAPasteMentionsOnlyOrdinaryProjectFiles(t *testing.T) {
	ui, p := setUp(t, host.Options{}, func(p *hosttest.Project) {
		p.Write(".env", "marmalade")
		p.Write("bobcat.txt", "whiskers")
	})
	pasteInto(ui, "an error in @.env it seems").See("[Pasted 1 line]").Enter("")
	mentions(t, lastAsked(p), "an error in @.env it seems", "!marmalade")
	pasteInto(ui, "thanks @bob").Settle().Enter("")
	mentions(t, lastAsked(p), "thanks @bob", "!bobcat")
	pasteInto(ui, "read @bobcat.txt").Enter("")
	mentions(t, lastAsked(p), "whiskers")
}

func TestAPasteStaysFoldedWhenItsPromptComesBack(t *testing.T) {
	ui, p := setUp(t, host.Options{}, func(p *hosttest.Project) {
		p.Write(".env", "marmalade")
		p.Write("bobcat.txt", "whiskers")
	})
	const shown = "see @bobcat.txt and [Pasted 1 line][Pasted 1 line]"
	const pasted = "an error in @.env it seems. "
	pasteInto(pasteInto(ui.Keys("see @bobcat.txt and "), pasted), pasted).Enter("")
	resend := func(ui *uitest.UI) {
		t.Helper()
		verify.Equal(t, ui.Tab().Draft.Text(), shown)
		ui.Enter("")
		mentions(t, lastAsked(p), "and "+pasted+pasted, "whiskers", "!marmalade")
	}
	resend(ui.Keys("<up>"))
	resend(ui.Enter("/undo"))

	stored := ui.Effects[state.Record]()[0].Prompt
	later := uitest.New(t, 80, 24).Update(state.Recalled{Prompts: []string{stored}})
	verify.Equal(t, later.Keys("<up>").Tab().Draft.Text(), shown)
}

func TestARecalledPasteIsNeverAShellCommand(t *testing.T) {
	ui := pasteInto(uitest.New(t, 80, 24), "!important"+strings.Repeat("\nline", 20)).Keys("<enter><up>")
	ui.See("[BUILD] [Pasted 21 lines]")
}

func TestASideQuestionCarriesItsMentions(t *testing.T) {
	ui, p := setUp(t, host.Options{}, func(p *hosttest.Project) { p.Write("notes.txt", "marmalade") })
	ui.Enter("/btw is @notes.txt right")
	mentions(t, lastAsked(p), "marmalade")
	verify.Equal(t, ui.Keys("<esc><up>").Tab().Draft.Text(), "/btw is @notes.txt right")
	verify.Equal(t, strings.Contains(p.Read(p.Home+"/history.json"), "notes"), false)
}

func TestACommandCanFollowMessagesThatAStopReturned(t *testing.T) {
	ui, _ := setUp(t, host.Options{}, func(p *hosttest.Project) { p.Play(script.Hang("half")) })
	ui.Keys("go<enter>").Await("half").Keys("steer<enter>/queue later<enter>").Await("queued").Keys("<esc>").Settle()
	verify.Equal(t, ui.Enter("/status").See("Endpoint").Tab().Draft.Text(), "steer\nlater")
}
