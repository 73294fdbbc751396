// Package uitest drives the UI's state and view in tests, with no terminal or clock.
// A UI from New has no session either; one from Live has real ones.
package uitest

import (
	"slices"
	"strings"
	"testing"
	"time"

	"kicode/agent"
	"kicode/agent/config"
	"kicode/providers"
	"kicode/sessions"
	"kicode/tui"
	"kicode/tui/input"
	"kicode/tui/screen"
	"kicode/tui/state"
	"kicode/tui/text"
	"kicode/tui/view"
)

// UI does what the loop does, but keeps effects instead of carrying them out.
type UI struct {
	*state.State
	Width, Height int

	t       testing.TB
	effects []state.Effect // asked for so far; Open and Highlight are answered instead
	frame   screen.Frame
	loop    *tui.Headless // of a Live UI
}

// Config returns settings like those of a user who has chosen a model and nothing else.
func Config() *config.Config {
	settings := config.Defaults()
	settings.Model, settings.Files = "heron-7b", []string{"/home/dev/.kicode/kicode.json"}
	return settings
}

// New returns a UI on its home screen. Each adjust may change the settings first.
func New(t testing.TB, width, height int, adjust ...func(*config.Config)) *UI {
	settings := Config()
	for _, change := range adjust {
		change(settings)
	}
	setup := state.Setup{Config: settings, Version: "1.2.3", Root: "/srv/parser"}
	if settings.Model != "" {
		setup.Route = providers.Route{Name: "local", BaseURL: "http://localhost:1/v1", Model: settings.Model}
	}
	s, effects := state.New(setup)
	s.Now = time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	ui := &UI{State: s, Width: width, Height: height, t: t}
	ui.carryOut(effects)
	ui.Update()
	return ui
}

// Update applies events, and draws after them.
func (ui *UI) Update(events ...state.Event) *UI {
	for _, event := range events {
		ui.carryOut(state.Update(ui.State, event))
	}
	// The second frame shows what the first asked for, such as highlighting.
	for range 2 {
		var drawn state.Drawn
		ui.frame, drawn = view.Frame(ui.State, ui.Width, ui.Height)
		ui.carryOut(state.Update(ui.State, drawn))
	}
	return ui
}

func (ui *UI) carryOut(effects []state.Effect) {
	for _, effect := range effects {
		if ui.loop != nil {
			ui.loop.Begin(effect)
		}
		switch effect := effect.(type) {
		case state.Open:
			if ui.loop != nil {
				continue
			}
			opened := state.Opened{Tab: effect.Tab, ID: effect.ID, Status: ui.TabByKey(effect.Tab).Status}
			if opened.Status.Window = 128_000; opened.ID == "" {
				opened.ID = "session-" + strings.Repeat("i", effect.Tab)
			}
			ui.carryOut(state.Update(ui.State, opened))
		case state.Highlight:
			effect.Doc.Apply(effect.Job.Run())
		default:
			ui.effects = append(ui.effects, effect)
		}
	}
}

// Keys replays a script, as --keys does, with no time passing.
func (ui *UI) Keys(script string) *UI {
	ui.t.Helper()
	events, err := input.Script(script)
	if err != nil {
		ui.t.Fatal(err)
	}
	for _, event := range events {
		ui.Update(state.Input{Event: event})
	}
	return ui
}

// Click presses and releases the button on the first cell of a label.
func (ui *UI) Click(label string) *UI {
	ui.t.Helper()
	x, y := ui.Find(label)
	return ui.Update(state.Input{Event: input.Mouse{Action: input.Press, X: x, Y: y}},
		state.Input{Event: input.Mouse{Action: input.Release, X: x, Y: y}})
}

// Wait lets time pass.
func (ui *UI) Wait(d time.Duration) *UI { return ui.Update(state.Tick{Now: ui.Now.Add(d)}) }

// Hear delivers events of the session in view.
func (ui *UI) Hear(events ...agent.Event) *UI {
	var wrapped []state.Event
	for _, event := range events {
		wrapped = append(wrapped, state.FromAgent{Tab: ui.Tab().Key, Event: event})
	}
	return ui.Update(wrapped...)
}

// Prompt returns the event of a stored request.
func Prompt(words string) agent.Added {
	return agent.Added{Item: &sessions.Item{Kind: sessions.Prompt, Message: &providers.Message{Role: providers.User, Text: words}}}
}

// Reply returns the event of a stored answer.
func Reply(words string) agent.Added {
	return agent.Added{Item: &sessions.Item{
		Kind: sessions.Reply, Message: &providers.Message{Role: providers.Assistant, Text: words},
		Stats: &sessions.Stats{Mode: "build", Model: "heron-7b", Usage: providers.Usage{Output: 53},
			Turn: 3900 * time.Millisecond, Thinking: 1100 * time.Millisecond, Writing: 3 * time.Second},
	}}
}

// Result returns the event of a call's stored result.
func Result(callID string, card sessions.Card, output string) agent.Added {
	return agent.Added{Item: &sessions.Item{Kind: sessions.Result, Card: &card,
		Message: &providers.Message{Role: providers.Tool, CallID: callID, Text: output}}}
}

// Work returns the Work of one type that Call and Task effects have carried so far.
func (ui *UI) Work[W state.Work]() []W {
	var all []W
	for _, effect := range ui.effects {
		var work state.Work
		switch effect := effect.(type) {
		case state.Call:
			work = effect.Work
		case state.Task:
			work = effect.Work
		}
		if work, ok := work.(W); ok {
			all = append(all, work)
		}
	}
	return all
}

// Effects returns the effects of one type so far.
func (ui *UI) Effects[E state.Effect]() []E {
	var all []E
	for _, effect := range ui.effects {
		if effect, ok := effect.(E); ok {
			all = append(all, effect)
		}
	}
	return all
}

// Screen returns the last frame as plain text.
func (ui *UI) Screen() string { return screen.Dump(ui.frame, ui.Width, screen.Plain) }

// Find returns the cell at which a label starts, and fails the test if it is not on the screen.
func (ui *UI) Find(label string) (x, y int) {
	ui.t.Helper()
	rows := strings.Split(ui.Screen(), "\n")
	if y = slices.IndexFunc(rows, func(row string) bool { return strings.Contains(row, label) }); y < 0 {
		ui.t.Fatalf("%q is not on the screen:\n%s", label, ui.Screen())
	}
	before, _, _ := strings.Cut(rows[y], label)
	return text.Width(before), y
}

// See fails the test unless every label is on the screen.
func (ui *UI) See(labels ...string) *UI {
	ui.t.Helper()
	for _, label := range labels {
		ui.Find(label)
	}
	return ui
}

// Miss fails the test if any label is on the screen.
func (ui *UI) Miss(labels ...string) *UI {
	ui.t.Helper()
	for _, label := range labels {
		if strings.Contains(ui.Screen(), label) {
			ui.t.Fatalf("%q is on the screen:\n%s", label, ui.Screen())
		}
	}
	return ui
}
