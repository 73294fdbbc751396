package state

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"kicode/agent"
	"kicode/providers/routes"
	"kicode/tools/plural"
	"kicode/tui/layout"
	"kicode/tui/text"
)

// facts makes a table of names and values, less the values that are empty.
func facts(namesAndValues ...string) *layout.Sheet {
	const column = 16
	sheet := layout.Lines()
	for pair := range slices.Chunk(namesAndValues, 2) {
		if pair[1] != "" {
			sheet.AddTerm(layout.Ink(text.Muted, pair[0]), column, text.Plain(pair[1], text.Style{}))
		}
	}
	return sheet
}

// report opens a panel at once, and fills it with what some work finds.
func (s *State) report(title string, find func(Env) *layout.Sheet) {
	pager := &Pager{Title: title, Body: layout.Prose("loading…", text.Style{FG: text.Muted})}
	s.Panel = pager
	s.Do(Task{s.Tab().Key, WorkFunc(func(env Env) Then {
		body := find(env)
		return func(*State) { pager.Body = body }
	})})
}

// share returns a number of tokens against a limit, or "" if there is no limit.
func share(used, limit int) string {
	if limit <= 0 {
		return ""
	}
	return fmt.Sprintf("%s of %s tokens (%d%%)", layout.Tokens(used), layout.Tokens(limit), used*100/limit)
}

func showStatus(s *State, _ string) {
	tab, status := s.Tab(), s.Tab().Status
	mode, _ := layout.Mode(status.Mode)
	files, servers := s.Sources()
	backups := slices.Clone(s.settings().FallbackModels)
	for _, spare := range s.settings().Fallback {
		backups = append(backups, strings.TrimSuffix(spare.Model+" @ "+cmp.Or(spare.Provider, spare.BaseURL), " @ "))
	}
	s.Panel = &Pager{Title: "Status", Body: facts(
		"Session", layout.Dotted(tab.Title(), tab.ID),
		"Model", cmp.Or(status.Model, "none"),
		"Endpoint", cmp.Or(layout.Dotted(status.Provider, status.BaseURL), Advice(s.Problem)),
		"Backups", strings.Join(backups, ", "),
		"Effort", cmp.Or(status.Variant, defaultVariant),
		"Mode", mode,
		"Approval", s.setting(approveKey),
		"Folder", layout.Dotted(s.Shorten(status.Dir), tab.Branch),
		"Context", share(status.Context, status.Window),
		"Budget", share(status.Usage.Total(), status.Budget),
		"MCP servers", servers,
		"Settings", cmp.Or(files, "no kicode.json"),
	)}
}

func showStats(s *State, _ string) {
	const unreported = "not reported"
	status := s.Tab().Status
	usage := status.Usage
	input, output, cached, cost := unreported, unreported, unreported, "unknown: the endpoint has given no price"
	if usage.Total() > 0 {
		input, output = layout.Tokens(usage.Input), layout.Tokens(usage.Output)
	}
	if rate, known := usage.CacheHitRate(); known {
		cached = fmt.Sprintf("%d%% of input (%s)", int(rate*100), layout.Tokens(usage.Cached))
	}
	if usage.Cost != nil {
		cost = layout.Dollars(*usage.Cost)
	}
	s.Panel = &Pager{Title: "Stats", Body: facts(
		"Input tokens", input, "Output tokens", output, "Cache hits", cached, "Cost", cost,
		"Tool calls", strconv.Itoa(status.Calls),
		"Context", share(status.Context, status.Window),
		"Budget", cmp.Or(share(usage.Total(), status.Budget), "none"),
	)}
}

func showDebug(s *State, _ string) {
	version, terminal, display, warnings := s.Version, s.Terminal, s.Display, s.settings().Warnings
	s.report("Debug", func(env Env) *layout.Sheet {
		route, key, sandbox := "", "none", "available"
		if chain, err := env.Session.Routes(); err != nil {
			route = err.Error()
		} else {
			first := env.Host.Catalog().Resolve(chain[0])
			if route = layout.Dotted(first.Model, first.BaseURL, string(first.API)); first.Key != "" {
				key = "present"
			}
			key = layout.Dotted(key, first.KeyEnv)
		}
		if err := env.Session.Sandbox(); err != nil {
			sandbox = err.Error()
		}
		return facts(
			"Version", layout.Dotted(version, runtime.Version(), runtime.GOOS+"/"+runtime.GOARCH),
			"Terminal", fmt.Sprintf("kitty keys %t · clusters %t · light %t · mouse %s", terminal.Keyboard, terminal.Clusters, terminal.Light, display.Mouse),
			"Theme", display.Theme, "Route", route, "Key", key, "Sandbox", sandbox,
			"Home", env.Host.Home(), "Session", env.Session.ID(), "Session file", env.Session.LogPath(),
			"Settings", strings.Join(env.Session.Config().Files, ", "), "Warnings", strings.Join(warnings, "; "),
		)
	})
}

func showRoutes(s *State, _ string) {
	s.report("Routes", func(env Env) *layout.Sheet { return RoutesSheet(env.Host.Routes(env.Context)) })
}

// RoutesSheet is the body of /routes.
func RoutesSheet(all []routes.Health) *layout.Sheet {
	const column = 11
	if len(all) == 0 {
		return layout.Prose("No route has been used on this machine yet.", text.Style{FG: text.Muted})
	}
	sheet := layout.Lines(text.Plain("route health: "+plural.Count(len(all), "route")+" remembered on this machine", text.Style{FG: text.Muted}), nil)
	for _, route := range all {
		color := cmp.Or(map[routes.State]text.Color{routes.Broken: text.Danger, routes.Unknown: text.Muted, routes.Healthy: text.Success}[route.State], text.Warning)
		line := text.Line{layout.Ink(text.Default, route.Model+" @ "+route.Host)}
		if route.InUse {
			line = append(line, layout.Ink(text.Accent, " (in use)"))
		}
		if route.Detail != "" {
			line = append(line, layout.Ink(text.Muted, " · "+route.Detail))
		}
		sheet.AddTerm(layout.Bold(color, route.State.String()), column, line)
	}
	return sheet
}

func showContext(s *State, _ string) {
	s.report("Context", func(env Env) *layout.Sheet {
		shares, compactsAt, err := env.Session.Breakdown(env.Context)
		if err != nil {
			return layout.Prose(err.Error(), text.Style{FG: text.Warning})
		}
		return ContextSheet(shares, env.Session.Status().Window, compactsAt)
	})
}

// ContextSheet is the body of /context.
func ContextSheet(shares []agent.Share, window, compactsAt int) *layout.Sheet {
	const cells, column = 32, 10
	colors := []text.Color{text.Accent, text.Info, text.Success, text.Warning, text.Secondary, text.Danger}
	total := 0
	for _, part := range shares {
		total += part.Tokens
	}
	var bar text.Line
	sum := 0
	for i, part := range shares {
		sum += part.Tokens
		// Rounding up shows that a nearly empty window is not empty.
		end := int(math.Ceil(float64(sum) * cells / float64(max(window, total, 1))))
		bar = append(bar, layout.Ink(colors[i%len(colors)], strings.Repeat("█", end-bar.Width())))
	}
	bar = append(bar, layout.Ink(text.Border, strings.Repeat("░", cells-bar.Width())))
	sheet := layout.Lines(bar, text.Plain("about "+cmp.Or(share(total, window), layout.Tokens(total)+" tokens"), text.Style{}), nil)
	for i, part := range shares {
		sheet.AddTerm(layout.Ink(colors[i%len(colors)], fmt.Sprintf("■ %6s", layout.Tokens(part.Tokens))), column, text.Plain(part.Name, text.Style{}))
	}
	if compactsAt > 0 {
		sheet.Add(nil, text.Plain("Compacts at "+layout.Tokens(compactsAt)+"; /compact does it now.", text.Style{FG: text.Muted}))
	}
	return sheet
}
