package host

import (
	"context"
	"path/filepath"
	"reflect"
	"slices"
	"sync"

	"kicode/agent"
	"kicode/agent/config"
	"kicode/agent/gate"
	"kicode/agent/hooks"
	"kicode/agent/instructions"
	"kicode/sessions"
	"kicode/tools"
)

// assemble builds the setup for a state, and fills in the route where the state names none.
func (s *Session) assemble(state *sessions.State) agent.Setup {
	h, f := s.host, s.host.folder(state.Dir)
	settings := f.settings()
	s.routes, s.unusable = route(settings, state)
	usual, err := settings.Routes()
	s.onDefault = err == nil && s.unusable == nil && usual[0].ID() == s.routes[0].ID()
	if window := settings.Compaction.ContextTokens; s.unusable != nil || s.chain.window != window || !reflect.DeepEqual(s.chain.routes, s.routes) {
		s.chain = chain{h.model(settings, s.routes, s.unusable), s.routes, window}
	}
	if s.workspace == nil || s.workspace.Dir != f.dir {
		s.workspace = s.newWorkspace(f.dir)
		s.gate, s.approve = s.newGate(f.dir), ""
		s.gate.SetMode(gate.Mode(state.Mode))
	}
	s.gate.SetRules(slices.Concat(settings.Permissions.Allow, config.KeptRules(h.home, f.dir)), settings.Permissions.Deny)
	// A level chosen in the session stands until the setting itself changes.
	if s.approve != settings.Approve && !h.options.Yes {
		s.approve = settings.Approve
		s.gate.SetApproval(gate.Approval(s.approve))
	}

	g, c := s.gate, settings.Compaction
	setup := agent.Setup{
		Model:     s.chain.model,
		Workspace: s.workspace,
		Gate:      g,
		Hooks: hooks.Hooks{Config: settings.Hooks, Workspace: s.workspace,
			WatchTurnEnd: func(ctx context.Context) func() { return s.WatchTurnEnd(ctx) }},
		Briefing: sync.OnceValue(func() agent.Briefing { return s.briefing(f.dir, g) }),
		Nested: func(path string) []agent.Instructions {
			return asInstructions(f.dir, instructions.Nested(f.dir, path, readable(g)))
		},
		External:  s.externalTools,
		Harnesses: h.harnesses(settings),
		MaxTurns:  settings.MaxTurns,
		Compaction: agent.Compaction{Enabled: c.Enabled, ReserveTokens: c.ReserveTokens,
			TargetPercent: c.TargetPercent, CompactAt: c.CompactAt},
	}
	if s.recorded {
		setup.Checkpoints = f.checkpoints
	}
	s.allowSubagents(&setup, settings, *state)
	return setup
}

// allowSubagents gives children their parent's setup, with their own log and memory of files, and perhaps a cheaper model.
func (s *Session) allowSubagents(setup *agent.Setup, settings *config.Config, state sessions.State) {
	h := s.host
	setup.Subagent = func() (*sessions.Log, agent.Setup) {
		child := *setup
		child.Workspace = s.newWorkspace(state.Dir)
		child.Hooks.Workspace = child.Workspace
		if settings.SubagentModel != "" {
			cheaper, err := settings.RoutesFrom(state.Provider, state.BaseURL, settings.SubagentModel)
			child.Model = h.model(settings, cheaper, err)
		}
		if s.recorded {
			return h.store.Create(s.ID()), child
		}
		return h.store.Ephemeral(), child
	}
}

func (s *Session) outputDir() string { return filepath.Join(tools.Canonical(s.log.Dir()), "output") }

func (s *Session) newWorkspace(dir string) *tools.Workspace {
	return &tools.Workspace{Dir: dir, OutputDir: s.outputDir(), Keys: &s.host.keys}
}

func (s *Session) newGate(dir string) *gate.Gate {
	h := s.host
	options := gate.Options{
		Project:   dir,
		Protected: []string{h.home},
		Keep:      func(rules []string) error { return config.KeepRules(h.home, dir, rules) },
	}
	if h.options.Yes {
		options.Approval = gate.Yes
	}
	g := gate.New(options)
	g.SetFree(s.outputDir())
	return g
}

func (s *Session) externalTools(ctx context.Context, window int) []tools.Tool {
	pool := s.servers()
	pool.await(ctx)
	return pool.Offer(window)
}
