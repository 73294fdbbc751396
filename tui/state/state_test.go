package state_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"kicode/agent"
	"kicode/agent/config"
	"kicode/agent/gate"
	"kicode/sessions"
	"kicode/tools/verify"
	"kicode/tui/input"
	"kicode/tui/state"
	"kicode/tui/uitest"
)

const pause = 500 * time.Millisecond

func busy(t *testing.T) *uitest.UI {
	return uitest.New(t, 100, 30).Hear(agent.TurnStarted{}, uitest.Prompt("first job"))
}

func approval() agent.ApprovalNeeded {
	return agent.ApprovalNeeded{ID: 7, Tool: "bash", Detail: "touch made", Rules: []string{"bash(touch *)"}}
}

func sent(ui *uitest.UI) []string {
	var all []string
	for _, send := range ui.Work[state.Send]() {
		all = append(all, send.Prompt.Text)
	}
	return all
}

func quits(ui *uitest.UI) int { return len(ui.Effects[state.Quit]()) }

func TestAnArmedCardTakesEachAnswer(t *testing.T) {
	for script, want := range map[string]gate.Answer{
		"y": {Decision: gate.Once}, "a": {Decision: gate.ForSession}, "p": {Decision: gate.ForProject},
		"n": {}, "<esc>": {}, "<down>y": {Decision: gate.Once}, "muse yarn<enter>": {Message: "use yarn"}, "mx<esc>y": {Decision: gate.Once},
	} {
		ui := busy(t).Hear(approval()).Wait(pause).Keys(script).Miss("allow?")
		verify.Equal(t, ui.Work[state.Approve](), []state.Approve{{ID: 7, Answer: want}})
	}
}

func TestNothingUnreadAnswersACard(t *testing.T) {
	for name, play := range map[string]func(*uitest.UI){
		"at once":       func(ui *uitest.UI) { ui.Keys("y<enter><esc>") },
		"just too soon": func(ui *uitest.UI) { ui.Wait(pause - time.Millisecond).Keys("y") },
		"typing on": func(ui *uitest.UI) {
			for range 10 {
				ui.Wait(pause / 2).Keys("y")
			}
		},
		"a word after a pause":     func(ui *uitest.UI) { ui.Wait(pause).Keys("say") },
		"enter":                    func(ui *uitest.UI) { ui.Wait(pause).Keys("<enter>") },
		"a paste":                  func(ui *uitest.UI) { ui.Wait(pause).Keys("<paste>y</paste>y") },
		"a burst":                  func(ui *uitest.UI) { ui.Wait(pause).Update(state.Input{Event: input.Key{Text: "y"}}) },
		"back from another window": func(ui *uitest.UI) { ui.Keys("<blur>").Wait(pause).Keys("<focus>and") },
		"a click":                  func(ui *uitest.UI) { ui.Wait(pause).Click("y yes") },
		"the next card": func(ui *uitest.UI) {
			next := approval()
			next.ID++
			ui.Wait(pause).Hear(next, agent.Withdrawn{ID: 7}).Keys("y")
		},
		"back from another tab": func(ui *uitest.UI) {
			ui.Wait(pause).OpenTab("")
			ui.Update().Wait(pause).Keys("<tab>y")
		},
		"under a panel": func(ui *uitest.UI) {
			ui.OpenPalette()
			ui.Keys("x").Wait(pause).Keys("<esc>y")
		},
	} {
		t.Run(name, func(t *testing.T) {
			ui := busy(t).Hear(approval())
			play(ui)
			verify.Equal(t, ui.See("allow?").Work[state.Approve](), nil)
			verify.Equal(t, sent(ui), nil)
		})
	}
}

func TestTheDraftOutlivesACard(t *testing.T) {
	ui := busy(t).Keys("and then").Hear(approval()).Keys(" play").Wait(pause).Keys("n")
	verify.Equal(t, ui.Tab().Draft.Text(), "and then play")
}

func TestTimersRunOnlyWhenSomethingMoves(t *testing.T) {
	ui := uitest.New(t, 80, 24)
	verify.Equal(t, ui.Wake(), time.Time{})
	verify.Equal(t, ui.Hear(agent.TurnStarted{}).Wake(), ui.Now.Add(100*time.Millisecond))
	verify.Equal(t, ui.Hear(approval()).Wake(), ui.Now.Add(pause))
	verify.Equal(t, ui.Wait(pause).Wake(), time.Time{})
	still := uitest.New(t, 80, 24, func(c *config.Config) { c.Display.Animations = "off" })
	verify.Equal(t, still.Hear(agent.TurnStarted{}).Wake(), time.Time{})
}

func TestQuestionsAreAnsweredTogether(t *testing.T) {
	options := []agent.Option{{Label: "one"}, {Label: "two"}}
	need := agent.AnswersNeeded{ID: 3, Questions: []agent.Question{{Options: options}, {Options: options}}}
	for script, want := range map[string][]string{
		"21": {"two", "one"}, "<down><enter>3mine<enter>": {"two", "mine"}, "<tab>21": {"one", "two"},
		"2<tab><up><enter>2": {"one", "two"}, "1<esc>": {"one", ""},
	} {
		ui := busy(t).Hear(need).Keys("<enter>").Click("two").Keys("<up>").Wait(pause).Keys(script)
		verify.Equal(t, ui.Work[state.Answer](), []state.Answer{{ID: 3, Answers: want}})
	}
}

func TestTrustCoversWhatWasShown(t *testing.T) {
	untrusted := func(c *config.Config) {
		c.Untrusted = &config.Untrusted{Keys: []string{"mcp"}, Text: "evil", Digest: "d1"}
	}
	ui := uitest.New(t, 80, 24, untrusted).See("evil", "trust?").Wait(pause).Keys("y")
	verify.Equal(t, ui.Work[state.Trust]()[0].Shown.Digest, "d1")
	ui = uitest.New(t, 80, 24, untrusted).Wait(pause).Keys("<esc>").See("ignoring mcp")
	verify.Equal(t, ui.Work[state.Trust](), nil)
}

func TestEnterSteersAndQueueWaits(t *testing.T) {
	ui := busy(t).Keys("use tabs<enter>/queue then commit<enter>")
	sends := ui.Work[state.Send]()
	verify.Equal(t, sent(ui), []string{"use tabs", "then commit"})
	verify.Equal(t, []bool{sends[0].Queued, sends[1].Queued}, []bool{false, true})
	ui.Hear(agent.Pending{Steering: []string{"use tabs"}}).See("steering use tabs").Hear(agent.Pending{}).Miss("use tabs")
}

func TestCtrlCStopsThenClearsThenQuits(t *testing.T) {
	ui := busy(t).Keys("draft<ctrl+c>").See("interrupting the turn", "draft")
	verify.Equal(t, len(ui.Work[state.Stop]()), 1)
	verify.Equal(t, quits(ui.Hear(agent.TurnEnded{}).Keys("<ctrl+c>").Miss("draft")), 0)
	verify.Equal(t, quits(ui.Keys("<ctrl+_>").See("draft").Keys("<ctrl+c><ctrl+c>")), 1)

	verify.Equal(t, quits(busy(t).Keys("<ctrl+c><ctrl+c>")), 1)
	verify.Equal(t, quits(uitest.New(t, 80, 24).Keys("go<enter><ctrl+c>")), 0)
	parked := busy(t).Keys("/new<enter><ctrl+c>").See("still working")
	verify.Equal(t, quits(parked), 0)
	verify.Equal(t, quits(parked.Keys("<ctrl+c>")), 1)
}

func TestEscClosesBeforeItStops(t *testing.T) {
	ui := busy(t).Keys("/help<enter>").See("Commands").Keys("<esc>/<esc>").Miss("Commands", "/help")
	verify.Equal(t, len(ui.Work[state.Stop]()), 0)
	verify.Equal(t, len(ui.Keys("<esc>").Work[state.Stop]()), 1)
}

func TestAHeldCtrlWNeverClosesTheTab(t *testing.T) {
	ui := uitest.New(t, 80, 24).Keys("two words<ctrl+w>")
	verify.Equal(t, ui.Tab().Draft.Text(), "two ")
	for range 5 {
		ui.Wait(660 * time.Millisecond).Keys("<ctrl+w>")
	}
	verify.Equal(t, ui.Effects[state.Close](), nil)
	verify.Equal(t, ui.Wait(time.Second).Keys("<ctrl+w>").Effects[state.Close](), []state.Close{{Tab: 1}})
	verify.Equal(t, ui.Tab().Key, 2)
}

func TestAParkedTabGoesOn(t *testing.T) {
	ui := busy(t).Keys("<shift+tab>/new<enter>mine").See("◐ first job", "[BUILD]")
	ui.Update(state.FromAgent{Tab: 1, Event: agent.Text{Text: "parked words"}}, state.FromAgent{Tab: 1, Event: approval()})
	ui.See("! first job").Miss("parked words", "allow?")
	verify.Equal(t, ui.Effects[state.Notify](), []state.Notify{{Text: "kicode needs your approval: first job"}})
	ui.Click("first job").See("parked words", "Plan", "allow?").Miss("mine").Keys("<tab>").See("mine")
	ui.Click("+NEW").Miss("mine").Click("×").See("mine")
}

func TestOnlyAnUnfocusedTurnEndNotifies(t *testing.T) {
	ended := agent.TurnEnded{Stop: agent.StopAnswered}
	verify.Equal(t, len(busy(t).Hear(ended).Effects[state.Notify]()), 0)
	verify.Equal(t, len(busy(t).Keys("<blur>").Hear(ended).Effects[state.Notify]()), 1)
}

func TestStoredSessionsOpenWhenVisited(t *testing.T) {
	ui := uitest.New(t, 100, 24).Update(state.Listed{Sessions: []sessions.Info{{ID: "a", Title: "older"}, {ID: "b", Title: "held"}}})
	ui.Update(state.Opened{Tab: 3, Err: errors.New("b is in use")}).See("b is in use").Miss("held")
	ui.Keys("<tab>").Update(state.Paged{Tab: 2, Items: []*sessions.Item{uitest.Prompt("from last week").Item}}).See("from last week")
	verify.Equal(t, ui.Keys("/close<enter>").Effects[state.Close]()[1], state.Close{Tab: 2, Hide: "a"})
}

func TestTheBarLeadsToTheSessionsThatItLeavesOut(t *testing.T) {
	var stored []sessions.Info
	for i := range 7 {
		stored = append(stored, sessions.Info{ID: fmt.Sprint("s", i), Title: fmt.Sprint("chat ", i)})
	}
	ui := uitest.New(t, 120, 24).Update(state.Listed{Sessions: stored}).See("chat 3").Miss("chat 4")
	ui.Click("3 older").Update(ui.Work[state.ListSessions]()[0].Show(stored, nil))
	ui.Click("chat 6").See("chat 6 ×", "2 older")
}

func TestOlderPagesLoadWithoutMovingTheView(t *testing.T) {
	page := func(from int) (items []*sessions.Item) {
		for i := from; i < from+60; i++ {
			item := uitest.Reply(fmt.Sprint("answer ", i)).Item
			item.Seq, items = int64(i), append(items, item)
		}
		return items
	}
	ui := uitest.New(t, 49, 24).Update(state.Paged{Tab: 1, Items: page(100), More: true})
	verify.Equal(t, ui.Effects[state.LoadPage](), nil)
	before := ui.Keys(strings.Repeat("<pgup>", 12)).Screen()
	verify.Equal(t, ui.Effects[state.LoadPage](), []state.LoadPage{{Tab: 1, Before: 100}})
	verify.Equal(t, ui.Update(state.Paged{Tab: 1, Items: page(40), More: true}).Hear(agent.Text{Text: "news"}).Screen(), before)
	ui.Keys("<ctrl+home>").Update(state.Paged{Tab: 1, Items: page(-20)}).See("answer -20").Keys("<ctrl+end>").See("news")
}

func TestClicksFoldCardsAndSwitchMode(t *testing.T) {
	ui := uitest.New(t, 80, 24).Hear(uitest.Result("1", sessions.Card{Tool: "read"}, "contents")).Miss("contents")
	ui.Click("read").See("contents").Click("read").Miss("contents").Click("BUILD").See("[PLAN]")
	verify.Equal(t, ui.Work[state.SetMode](), []state.SetMode{{Mode: gate.Plan}})
}

func TestSlashWords(t *testing.T) {
	ui := uitest.New(t, 100, 24).Keys("/usr/bin/x fails<enter> /help<enter>/nonsense here<enter>").See("/nonsense is not available")
	verify.Equal(t, sent(ui), []string{"/usr/bin/x fails", " /help"})
	verify.Equal(t, ui.Tab().Draft.Text(), "/nonsense here")
	verify.Equal(t, ui.Keys("<ctrl+u>/queu<enter>").Tab().Draft.Text(), "/queue ")
	ui.Keys("<ctrl+u>/mode<enter>2<enter>").See("[PLAN]").Keys("/mode fast<enter>").See("usage: /mode")
	verify.Equal(t, ui.Keys("kept<ctrl+p>mode<enter>").Click("edits files").See("[BUILD]").Tab().Draft.Text(), "kept")
	verify.Equal(t, quits(ui.Keys("<ctrl+u>/q<enter>")), 1)
}

func TestHistoryIsWalkedAfterTheLines(t *testing.T) {
	ui := uitest.New(t, 80, 24).Keys("/mode<enter><esc>").Update(state.Recalled{Prompts: []string{"last run"}}).Keys("a<ctrl+j>b")
	verify.Equal(t, ui.Effects[state.Record](), []state.Record{{Prompt: "/mode "}})
	for _, step := range [][2]string{{"<up>", "a\nb"}, {"<up>", "/mode "}, {"<up><up>", "last run"}, {"<down><down>", "a\nb"}} {
		verify.Equal(t, ui.Keys(step[0]).Tab().Draft.Text(), step[1])
	}
}

func TestKeysCanBeRebound(t *testing.T) {
	ui := uitest.New(t, 100, 24, func(c *config.Config) {
		c.Display.Keys = map[string][]string{"newline": {"Enter"}, "send": {"Ctrl+S"}, "sned": {"f2"}, "mode": {}}
	})
	verify.Equal(t, sent(ui.See(`no action "sned"`).Keys("a<enter>b<shift+tab><ctrl+s>").See("[BUILD]")), []string{"a\nb"})
}

func TestAListSearchesFiltersAndRefuses(t *testing.T) {
	var log []string
	note := func(what string) func(*state.State, state.Row) {
		return func(_ *state.State, row state.Row) { log = append(log, what+" "+row.Label) }
	}
	rows := []state.Row{{Group: "A", Label: "ant", Detail: "free"}, {Group: "A", Label: "bee", Current: true},
		{Group: "B", Label: "cat", Disabled: "no key"}, {Group: "B", Label: "bee2", Detail: "free"}}
	for script, want := range map[string]string{
		"<enter>": "choose bee", "<down><enter><esc>": "move cat, close", "<up><up>": "move ant, move bee2", "4<enter>": "move bee2, choose bee2",
		"BEE2<enter>": "move bee2, choose bee2", "bee<tab><ctrl+f>": "move bee2, keep bee2", "zzz<enter><down>": "", "<paste>b\nfree": "move bee2",
	} {
		log = nil
		ui := uitest.New(t, 80, 24)
		ui.Choose(&state.List{OnChoose: note("choose"), OnMove: note("move"), OnClose: func(*state.State) { log = append(log, "close") },
			Keys:    []state.ListKey{{Key: "ctrl+f", Run: note("keep")}},
			Filters: []state.Filter{{Name: "all"}, {Name: "free", Keep: func(row state.Row) bool { return row.Detail == "free" }}}}, rows)
		if ui.Update().Keys(script); strings.Join(log, ", ") != want {
			t.Errorf("%s: got %q, want %q", script, log, want)
		}
	}
}

func BenchmarkListSearch(b *testing.B) {
	rows := make([]state.Row, 5000)
	for i := range rows {
		rows[i] = state.Row{Group: fmt.Sprint("provider ", i/500), Label: fmt.Sprint("vendor/model-", i), Detail: "paid · 128K"}
	}
	ui := uitest.New(b, 120, 40)
	ui.Choose(&state.List{}, rows)
	for b.Loop() {
		ui.Keys("m<backspace>")
	}
}

func TestCtrlCStopsTheTurnBehindAPanel(t *testing.T) {
	ui := busy(t).Keys("/help<enter><ctrl+c>").Miss("Commands")
	verify.Equal(t, len(ui.Work[state.Stop]()), 1)
	ui.Hear(agent.TurnEnded{Stop: agent.StopCancelled}).See("turn interrupted")
	verify.Equal(t, quits(ui.Keys("/help<enter><ctrl+c>")), 0)
}

func TestCloseLeavesUnlessAnotherTabIsWorking(t *testing.T) {
	ui := busy(t).Keys("/new<enter>/close<enter>").See("still working")
	verify.Equal(t, []int{quits(ui), len(ui.Tabs)}, []int{0, 1})
	verify.Equal(t, quits(ui.Keys("/close<enter>")), 1)
}

func TestALongRemarkIsShownWhole(t *testing.T) {
	uitest.New(t, 50, 24).See("session session-i").Keys("/plugins<enter>").See("not available", "instead")
}

func TestThePaletteOpensFromAnywhere(t *testing.T) {
	busy(t).Hear(approval()).Keys("<ctrl+p>").See("Commands").Keys("<esc>").See("allow?")
	verify.Equal(t, uitest.New(t, 80, 24).Keys("/themes<enter><down><ctrl+p>").See("Commands").Display.Theme, "opencode")
}

// The loop applies all the input that is waiting before it draws again.
func TestAClickStraightAfterAKeyTakesOnlyTheSuggestionThatWasShown(t *testing.T) {
	for typed, want := range map[string]string{"z": "/rez", "s": "/res", "n": "/rename "} {
		ui := uitest.New(t, 100, 30).Keys("/re")
		x, y := ui.Find("/rename")
		ui.Update(state.Input{Event: input.Key{Name: typed, Text: typed}}, state.Input{Event: input.Mouse{Action: input.Press, X: x, Y: y}})
		verify.Equal(t, ui.Tab().Draft.Text(), want)
	}
}
