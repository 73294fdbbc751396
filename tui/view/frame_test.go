package view_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"kicode/agent"
	"kicode/agent/config"
	"kicode/agent/gate"
	"kicode/providers"
	"kicode/sessions"
	"kicode/tools"
	"kicode/tui/input"
	"kicode/tui/layout"
	"kicode/tui/state"
	"kicode/tui/text"
	"kicode/tui/uitest"
	"kicode/tui/view"
)

const (
	answer = "## Fixed\n\nThe lexer **dropped** the last token of `input`:\n\n- it stopped at `len-1`\n- 漢字 was cut in half\n\n```go\nfor i := range input {\n\temit(input[i]) // all of them\n}\n```"
	diff   = "@@ -41,4 +41,5 @@\n func lex(input []byte) {\n-\tfor i := range len(input) - 1 {\n+\tfor i := range input {\n+\t\t// the last byte counts too\n \t\temit(input[i])\n \t}\n"
)

func numbered(format string, n int) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, format+"\n", i+1)
	}
	return out.String()
}

func work() []agent.Event {
	reply := uitest.Reply("")
	reply.Item.Message.Reasoning = &providers.Reasoning{Text: "The loop bound looks one short. Read it before changing anything."}
	return []agent.Event{
		uitest.Prompt("why does the lexer test fail?"), reply,
		uitest.Result("1", sessions.Card{Tool: "grep", Title: "func lex", Outcome: "2 matches"}, "lex.go:41\nlex_test.go:9"),
		uitest.Result("2", sessions.Card{Tool: "read", Title: "lexer.go", Failed: true}, "Error: lexer.go does not exist"),
		uitest.Result("3", sessions.Card{Tool: "edit", Title: "lex.go", Outcome: "+2 −1", Diff: diff}, "edited"),
		uitest.Result("4", sessions.Card{Tool: "bash", Title: "go test ./...", Elapsed: 2300 * time.Millisecond}, numbered("ok  parser/pkg%d", 8)),
	}
}

func converse(ui *uitest.UI) {
	status := ui.Tab().Status
	status.Calls, status.Context, status.Usage.Cost = 4, 18_400, new(0.0312)
	ui.Tab().Branch = "main"
	ui.Hear(work()...).Hear(uitest.Reply(answer), status)
}

func asked(request gate.Request) func(*uitest.UI) {
	return func(ui *uitest.UI) {
		ui.Hear(agent.TurnStarted{}, uitest.Prompt("fix it"), agent.CallStarted{ID: "1", Tool: request.Tool, Title: request.Title},
			agent.ApprovalNeeded{ID: 1, CallID: "1", Request: request}).Wait(time.Second)
	}
}

func questioned(ui *uitest.UI) {
	ui.Hear(agent.TurnStarted{}, uitest.Prompt("add a cache"), agent.AnswersNeeded{ID: 1, Questions: []agent.Question{
		{Header: "Store", Question: "Where should entries live?", Options: []agent.Option{
			{Label: "In memory", Description: "Fastest, and lost at every restart."}, {Label: "SQLite", Description: "One file beside the program."}}},
		{Header: "Expiry", Question: "When do they expire?", Options: []agent.Option{{Label: "Never"}, {Label: "After an hour"}}},
	}}).Wait(time.Second)
}

func listed(ui *uitest.UI) {
	rows := []state.Row{{Group: "Recent", Label: "heron-7b", Detail: "free", Current: true, Help: "The model in use."},
		{Group: "Recent", Label: "otter-70b", Disabled: "set OTTER_API_KEY"}}
	for i := range 40 {
		rows = append(rows, state.Row{Group: "local", Label: fmt.Sprint("wren-", i), Detail: "paid · 128K"})
	}
	ui.Choose(&state.List{Title: "Models", Filters: []state.Filter{{Name: "all"}, {Name: "free"}}, OnChoose: func(*state.State, state.Row) {},
		Keys: []state.ListKey{{Key: "ctrl+f", Label: "favourite", Run: func(*state.State, state.Row) {}}}}, rows)
	ui.Update()
}

func scenes() []uitest.Scene {
	keys := func(script string) func(*uitest.UI) { return func(ui *uitest.UI) { ui.Keys(script) } }
	then := func(play func(*uitest.UI), script string) func(*uitest.UI) {
		return func(ui *uitest.UI) { play(ui); ui.Keys(script) }
	}
	command := asked(gate.Request{Tool: "bash", Title: "go test ./...", Detail: "go test ./... \u202e# \x1b[8mhidden", Rules: []string{"bash(go test *)"}})
	return []uitest.Scene{
		{Name: "home", Config: func(c *config.Config) { c.MCP = map[string]config.Server{"docs": {}} }},
		{Name: "unconfigured", Config: func(c *config.Config) {
			c.Model, c.Files, c.Warnings = "", nil, []string{"kicode.json: line 3: a comma is missing"}
		}},
		{Name: "trust", Config: func(c *config.Config) {
			c.Untrusted = &config.Untrusted{Path: "/srv/parser/kicode.json", Keys: []string{"mcp"}, Text: "\"mcp\": {\n  \"docs\": {\"command\": [\"docs-server\"]}\n}"}
		}},
		{Name: "draft", Play: keys("<shift+tab>first line<ctrl+j>then <paste>" + numbered("%d", 200) + "</paste> and a sentence long enough to wrap on most screens")},
		{Name: "conversation", Play: converse},
		{Name: "scrolled", Play: then(converse, "<ctrl+o><ctrl+home>")},
		{Name: "bare", Play: converse, Config: func(c *config.Config) {
			d := &c.Display
			d.Markdown, d.Thinking, d.Verbosity, d.ToolGrouping, d.TPS, d.Scrollbar, d.Sidebar = "raw", "hide", "low", "off", "off", "off", "on"
			d.Spacing = config.Spacing{Entry: 1}
		}},
		{Name: "working", Play: func(ui *uitest.UI) {
			ui.Hear(agent.TurnStarted{}, uitest.Prompt("run the tests"), agent.CallStarted{ID: "1", Tool: "bash", Title: "go test ./..."},
				agent.CallOutput{ID: "1", Text: numbered("ok  parser/pkg%d", 9) + "10%\r55%"},
				agent.Pending{Steering: []string{"skip the slow ones"}, Queued: []string{"then commit"}}).Wait(4200 * time.Millisecond)
		}},
		{Name: "tabs", Play: func(ui *uitest.UI) {
			command(ui)
			ui.OpenTab("")
			ui.Update().Hear(agent.TurnStarted{}, uitest.Prompt("port the parser to the new syntax tree")).Keys("/new<enter>")
		}},
		{Name: "approve-command", Play: command},
		{Name: "approve-message", Play: then(command, "muse make test")},
		{Name: "approve-edit", Play: asked(gate.Request{Tool: "edit", Title: "lex.go", Rules: []string{"edit"},
			Change: &tools.Change{Diff: diff + "@@ -90,0 +91,40 @@\n" + numbered("+case %d:", 40), Added: 42, Removed: 1}})},
		{Name: "question", Play: questioned},
		{Name: "question-own", Play: then(questioned, "23in a week")},
		{Name: "completion", Play: keys("/e<down>")},
		{Name: "list", Play: listed},
		{Name: "pager", Play: func(ui *uitest.UI) {
			ui.Panel = &state.Pager{Title: "Notes", Body: layout.Prose(numbered("line %d", 60), text.Style{})}
			ui.Update().Keys("<down>")
		}},
	}
}

func TestGoldenFrames(t *testing.T) { uitest.Golden(t, "../../testdata/frames/core", scenes()) }

// resize picks a tiny, a small or a usual size.
func resize(ui *uitest.UI, random *rand.Rand) {
	limit := []int{4, 30, 130}[random.IntN(3)]
	ui.Width, ui.Height = 1+random.IntN(limit), 1+random.IntN(min(limit, 50))
}

// poke does anything that a mouse can, anywhere on the screen.
func poke(ui *uitest.UI, random *rand.Rand) {
	ui.Update(state.Input{Event: input.Mouse{Action: input.MouseAction(random.IntN(5)), X: random.IntN(ui.Width), Y: random.IntN(ui.Height)}})
}

// mustFit fails unless the frame fills the height, stays within the width and cannot move the cursor.
func mustFit(t *testing.T, scene string, ui *uitest.UI) {
	t.Helper()
	frame, _ := view.Frame(ui.State, ui.Width, ui.Height)
	if len(frame.Rows) != ui.Height {
		t.Fatalf("%s: %d rows at %dx%d", scene, len(frame.Rows), ui.Width, ui.Height)
	}
	for _, row := range frame.Rows {
		if words := row.String(); row.Width() > ui.Width || strings.ContainsFunc(words, unicode.IsControl) {
			t.Fatalf("%s: row %q at %dx%d", scene, words, ui.Width, ui.Height)
		}
	}
}

// TestAnyStateFitsAnySize wanders from every scene by random keys, clicks and events.
func TestAnyStateFitsAnySize(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	scripts := strings.Fields(`<enter> <esc> <up> <down> <pgup> <pgdown> <tab> <shift+tab> <ctrl+o> <ctrl+t> <ctrl+p> <ctrl+w> <ctrl+c> <ctrl+j>
		<ctrl+home> <backspace> <left> / y m 1 3 漢字 👩‍👩‍👧 /help<enter> /new<enter> /mode<enter> <paste>a`)
	hostile := "\x1b[2J\t漢字 é\u0301 👍🏽\r\n" + strings.Repeat("wide漢", 30) + "\xff"
	events := append(work(), uitest.Prompt(hostile), agent.Text{Text: hostile}, agent.Thought{Text: hostile}, uitest.Reply(answer),
		agent.Notice{Text: hostile}, agent.TurnStarted{}, agent.TurnEnded{}, agent.Activity{Text: hostile}, agent.Withdrawn{ID: 1},
		agent.CallStarted{ID: "4", Tool: hostile, Title: hostile}, agent.CallOutput{ID: "4", Text: hostile},
		agent.Pending{Steering: []string{hostile, hostile}}, agent.Status{Title: hostile, Model: hostile, Dir: hostile},
		agent.ApprovalNeeded{ID: 1, Tool: "bash", Title: "x" + hostile, Reason: hostile, Detail: hostile, Rules: []string{hostile}},
		agent.AnswersNeeded{ID: 1, Questions: []agent.Question{{Question: hostile, Options: []agent.Option{{Label: hostile, Description: hostile}}}}})
	for _, scene := range scenes() {
		ui := scene.At(t, 80, 24)
		for range 80 {
			resize(ui, random)
			switch ui.Wait(300 * time.Millisecond); random.IntN(4) {
			case 0:
				ui.Hear(events[random.IntN(len(events))])
			case 1:
				poke(ui, random)
			default:
				ui.Keys(scripts[random.IntN(len(scripts))])
			}
			mustFit(t, scene.Name, ui)
		}
	}
}

func TestACardKeepsItsTitleAndQuestionAtEverySize(t *testing.T) {
	for height := 3; height < 30; height++ {
		for _, width := range []int{20, 40, 100} {
			ui := uitest.New(t, width, height)
			asked(gate.Request{Tool: "write", Title: "a.go", Reason: "outside the project", Rules: []string{"edit"},
				Change: &tools.Change{Diff: "@@ -0,0 +1,90 @@\n" + numbered("+%d", 90)}})(ui)
			if ui.See("write a.go", "allow?", "esc"); height >= 4 {
				ui.See("more lines")
			}
		}
	}
}

func TestAKnownCommandIsColouredAsItIsTyped(t *testing.T) {
	for typed, want := range map[string]string{"/compact go on": "/compact", "/Q": "/Q", "/compactness": "", "say /help": ""} {
		frame, _ := view.Frame(uitest.New(t, 80, 24).Keys(typed).State, 80, 24)
		var got string
		for _, span := range frame.Rows[frame.Cursor.Y] {
			if span.Style.FG == text.Accent && strings.Contains(span.Text, "/") {
				got += span.Text
			}
		}
		if got != want {
			t.Errorf("of %q, %q is coloured", typed, got)
		}
	}
}

func TestAListNeverEndsOnAHeading(t *testing.T) {
	for height := 6; height < 34; height++ {
		screen := uitest.New(t, 80, height).Keys("/settings<enter>").Screen()
		if strings.Contains(screen, "Safety") != strings.Contains(screen, "Approval") {
			t.Errorf("at %d rows:\n%s", height, screen)
		}
	}
}

func TestFramesAreTheSameWithColdAndWarmCaches(t *testing.T) {
	long := strings.Repeat(answer+"\n\n", 3) + strings.Repeat("word ", 2000)
	for _, markdown := range []string{"rendered", "raw"} {
		setting := func(c *config.Config) { c.Display.Markdown = markdown }
		cold, warm := uitest.New(t, 70, 200, setting), uitest.New(t, 31, 9, setting)
		cold.Hear(append(work(), agent.Thought{Text: long}, agent.Text{Text: long})...)
		warm.Hear(work()...).Keys("<ctrl+o><ctrl+home><pgdown><ctrl+o><ctrl+end>")
		for _, piece := range []func(string) agent.Event{
			func(s string) agent.Event { return agent.Thought{Text: s} }, func(s string) agent.Event { return agent.Text{Text: s} },
		} {
			for i, part := range slices.Collect(slices.Chunk([]rune(long), 197)) {
				warm.Width, warm.Height = 70-i%3*20, 200
				warm.Hear(piece(string(part)))
			}
		}
		warm.Width = 70
		for _, script := range []string{"", "<ctrl+o><ctrl+home>", "<pgdown>"} {
			if got, want := warm.Update().Keys(script).Styled(), cold.Keys(script).Styled(); got != want {
				t.Fatalf("%s after %q, warm:\n%s\ncold:\n%s", markdown, script, got, want)
			}
		}
	}
}

func TestAResumedSessionLooksLikeTheLiveOne(t *testing.T) {
	live, resumed := uitest.New(t, 80, 70), uitest.New(t, 80, 70)
	var items []*sessions.Item
	for _, event := range append(work(), uitest.Reply(answer)) {
		item := event.(agent.Added).Item
		switch items = append(items, item); {
		case item.Card != nil:
			live.Hear(agent.CallStarted{ID: item.Message.CallID}, agent.CallOutput{ID: item.Message.CallID, Text: "so far"})
		case item.Message.Reasoning != nil:
			live.Hear(agent.Thought{Text: "The loop"})
		case item.Kind == sessions.Reply:
			live.Hear(agent.Text{Text: answer[:30]})
		}
		live.Hear(event)
	}
	resumed.Update(state.Paged{Tab: resumed.Tab().Key, Items: items})
	if got, want := resumed.Styled(), live.Styled(); got != want {
		t.Errorf("resumed:\n%s\nlive:\n%s", got, want)
	}
}

func BenchmarkFrame(b *testing.B) {
	for _, entries := range []int{100, 100_000} {
		b.Run(fmt.Sprint(entries), func(b *testing.B) {
			ui := uitest.New(b, 120, 40)
			turn := append(work(), uitest.Reply(answer))
			var events []agent.Event
			for len(events) < entries {
				events = append(events, turn...)
			}
			ui.Hear(events...)
			b.ReportAllocs()
			for b.Loop() {
				view.Frame(ui.State, 120, 40)
			}
		})
	}
}

// BenchmarkHuge is the time from a huge text's arrival to the frame that shows it.
func BenchmarkHuge(b *testing.B) {
	line := strings.Repeat("x", 10<<20)
	for name, event := range map[string]agent.Event{
		"request": uitest.Prompt(line), "answer": uitest.Reply(line), "thought": agent.Thought{Text: line},
		"approval": agent.ApprovalNeeded{Request: gate.Request{Change: &tools.Change{Diff: "@@ -0,0 +1 @@\n+" + line + "\n"}}},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				uitest.New(b, 120, 40).Hear(event)
			}
		})
	}
	b.Run("paste", func(b *testing.B) {
		paste := state.Input{Event: input.Paste{Text: numbered("line %d of a long paste", 40_000)}}
		for b.Loop() {
			uitest.New(b, 120, 40).Update(paste)
		}
	})
}

func TestAnAnswerInOnePieceHasABelievableRate(t *testing.T) {
	reply := uitest.Reply("at once")
	reply.Item.Stats.Writing = time.Microsecond
	uitest.New(t, 80, 24).Hear(reply).See("3.9s · 13.6 tok/s")
}

func TestOutsideTextStaysTextInEveryPanel(t *testing.T) {
	const hostile = "a\x1b]2;owned\x07\x1b[2J\u009b1m\r\n\tb\xff"
	status := agent.Status{Title: hostile, Model: hostile, Provider: hostile, BaseURL: hostile, Variant: hostile,
		Dir: hostile, Todos: []sessions.Todo{{Text: hostile}}}
	row := state.Row{Label: hostile, Group: hostile, Detail: hostile, Help: hostile, Mark: hostile}
	for _, open := range []func(*uitest.UI){
		func(ui *uitest.UI) { ui.Refuse(hostile) },
		func(ui *uitest.UI) { ui.Keys("/status<enter>") },
		func(ui *uitest.UI) { ui.Keys("/log<enter>") },
		func(ui *uitest.UI) {
			ui.Choose(&state.List{Title: hostile, Note: hostile}, []state.Row{row, {Disabled: hostile}})
		},
		func(ui *uitest.UI) {
			ui.Hear(uitest.Result("1", sessions.Card{Tool: hostile, Title: hostile, Outcome: hostile, Steps: []string{hostile}}, hostile))
		},
	} {
		ui := uitest.New(t, 80, 24).Update(state.Listed{Sessions: []sessions.Info{{ID: "old", Title: hostile}}})
		ui.Hear(status, agent.Notice{Text: hostile}).Tab().Branch = hostile
		open(ui)
		mustFit(t, "panel", ui.Update().Miss("owned"))
	}
}
