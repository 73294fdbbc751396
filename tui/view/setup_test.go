package view_test

import (
	"fmt"
	"testing"
	"time"

	"kicode/agent"
	"kicode/agent/config"
	"kicode/agent/host"
	"kicode/mcp"
	"kicode/providers"
	"kicode/providers/catalog"
	"kicode/providers/routes"
	"kicode/tui/layout"
	"kicode/tui/state"
	"kicode/tui/uitest"
)

func stockedModels(ui *uitest.UI) {
	const local = "http://localhost:1/v1"
	ui.Keys("/models<enter>").Update(ui.Work[state.ListModels]()[0].Show(state.Shelves{
		Favorites: []catalog.Choice{{BaseURL: local, Model: "walrus-large"}},
		All: []state.Shelf{
			{Endpoint: providers.Endpoint{Name: "local", BaseURL: local}, Models: []catalog.Model{
				{ID: "heron-7b", Free: true, Window: 32_000},
				{ID: "embedder", Unusable: "cannot call tools"},
				{ID: "walrus-large", Window: 1_000_000, Price: &catalog.Price{Input: 3, Output: 15}},
			}},
			{Endpoint: providers.Endpoint{Name: "groq", BaseURL: "https://api.groq.com", KeyEnv: "GROQ_API_KEY"}, Unusable: fmt.Errorf("%w", config.ErrNoKey)},
			{Endpoint: providers.Endpoint{Name: "gateway", BaseURL: "https://gateway.example"}, Failure: &providers.Error{Status: 403}},
		},
	}))
}

// consulted runs the work that reads keys from the environment.
func consulted(ui *uitest.UI) *uitest.UI {
	for _, await := range ui.Effects[state.Await]() {
		ui.Update(await.Work.Do(state.Env{}))
	}
	return ui
}

func TestSetupFrames(t *testing.T) {
	for _, service := range catalog.Services() {
		if !service.Local {
			t.Setenv(service.KeyEnv, "")
		}
	}
	t.Setenv("OPENROUTER_API_KEY", "sk-or-1")
	typed := func(name, script string) uitest.Scene {
		return uitest.Scene{Name: name, Play: func(ui *uitest.UI) { consulted(ui.Keys(script)) }}
	}
	filled := func(name string, body layout.Body) uitest.Scene {
		return uitest.Scene{Name: name, Play: func(ui *uitest.UI) {
			ui.Keys("/" + name + "<enter>").Panel.(*state.Pager).Body = body
			ui.Update()
		}}
	}
	uitest.Golden(t, "../../testdata/frames/setup", []uitest.Scene{
		{Name: "models", Play: stockedModels},
		{Name: "unlisted", Play: func(ui *uitest.UI) { stockedModels(ui); ui.Keys("walrus") }},
		{Name: "providers", Config: func(c *config.Config) {
			c.Providers = map[string]config.Provider{"local": {BaseURL: "http://localhost:1/v1"}, "openrouter": {}, "groq": {}}
		}, Play: func(ui *uitest.UI) { consulted(ui.Keys("/models<enter><ctrl+a>")) }},
		typed("connect", "/connect<enter>"),
		typed("address", "/connect<enter>custom<enter>"),
		{Name: "key", Play: func(ui *uitest.UI) { consulted(ui.Keys("/connect groq<enter>")).Keys("gsk-123") }},
		typed("variants", "/variants<enter>"),
		typed("approve", "/approve<enter>"),
		typed("themes", "/themes<enter>"),
		typed("settings", "/settings<enter>"),
		typed("status", "/status<enter>"),
		{Name: "stats", Play: func(ui *uitest.UI) {
			status := ui.Tab().Status
			status.Calls, status.Context, status.Usage = 12, 31_000, providers.Usage{Input: 210_000, Output: 4200, Cached: 180_000, Cost: new(0.21)}
			ui.Hear(status).Keys("/stats<enter>")
		}},
		{Name: "log", Play: func(ui *uitest.UI) {
			ui.Hear(agent.TurnStarted{}).Wait(time.Second).Hear(work()...).Wait(time.Second)
			ui.Hear(agent.Notice{Text: "heron-7b is out of quota; trying walrus-large", Warning: true}, agent.TurnEnded{Stop: agent.StopAnswered}).Keys("/log<enter>")
		}},
		{Name: "mcps", Play: func(ui *uitest.UI) {
			ui.Keys("/mcps<enter>").Hear(agent.Notice{Text: "To log in to MCP server tracker, open https://login.example/authorize?state=1"})
			ui.Update(ui.Work[state.ListServers]()[0].Show([]mcp.Status{
				{Name: "docs", State: mcp.Connected, Tools: []string{"docs_search", "docs_read"}},
				{Name: "old", State: mcp.Failed, Error: "exit status 1: no such module"},
				{Name: "tracker", State: mcp.Connecting},
			}))
		}},
		{Name: "permissions", Play: func(ui *uitest.UI) {
			ui.Keys("/permissions<enter>").Update(ui.Work[state.ListRules]()[0].Show(host.Rules{
				Session: []string{"bash(go test *)"}, Project: []string{"edit(docs/**)"}, Configured: config.Permissions{Deny: []string{"bash(git push *)"}},
			}))
		}},
		filled("context", state.ContextSheet([]agent.Share{{Name: "Tool definitions", Tokens: 1400}, {Name: "Your messages", Tokens: 9000}, {Name: "Output of read", Tokens: 41_000}}, 128_000, 102_400)),
		filled("routes", state.RoutesSheet([]routes.Health{
			{Model: "heron-7b", Host: "gateway.example", State: routes.Capped, Detail: "out of quota, resets in 1h"},
			{Model: "walrus-large", Host: "localhost", State: routes.Healthy, InUse: true},
		})),
	})
}

func TestEverySettingFitsAnOrdinaryTerminal(t *testing.T) {
	uitest.New(t, 80, 24).Keys("/settings<enter>").See("Theme", "TPS").Keys("<esc>/mode<enter>").Miss("█")
}
