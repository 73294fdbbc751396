package host

import (
	"cmp"
	"errors"
	"fmt"
	"maps"

	"kicode/agent"
	"kicode/agent/config"
	"kicode/agent/gate"
	"kicode/sessions"
)

// Latest is the ID that stands for the newest session.
const Latest = "latest"

// Open says which session to open. With neither ID nor Latest, it is a new one.
type Open struct {
	ID string
	// Latest takes the newest session, or starts one if there is none.
	Latest bool
	// Dir is the folder of a new session; empty for the workspace.
	Dir string
	// Like is the state that a new session starts with, whatever the command line says.
	Like *sessions.State
	// Refreshed hears that the session's settings, folder or MCP servers have changed. It must not block.
	Refreshed func(*Session)
	// OneShot is for a run that ends with its first answer: background results wake nobody.
	OneShot bool
	// Unrecorded keeps a new session off the disk.
	Unrecorded bool
	// Servers are MCP servers for this session alone.
	Servers map[string]config.Server
	// Emit gets the session's events. It must not call the session.
	Emit func(agent.Event)
}

// Open makes a session live. It reads no more of a stored one than its settings.
func (h *Host) Open(open Open) (*Session, error) {
	found, err := h.Find(open)
	if err != nil {
		return nil, err
	}
	var log *sessions.Log
	switch {
	case found.ID != "":
		if log, err = h.store.Open(found.ID); err != nil {
			return nil, err
		}
	case open.Unrecorded:
		log = h.store.Ephemeral()
	default:
		log = h.store.Create("")
	}
	if like := open.Like; like != nil && found.ID == "" {
		return h.start(log, open, *like, false)
	}
	s, err := h.start(log, open, log.State(), true)
	if err == nil && found.PassedOver != nil {
		s.Notify("the latest session was passed over: "+found.PassedOver.Error(), true)
	}
	return s, err
}

// Fork opens a new session that holds this one's items before seq (0: all). Files stay as they are.
func (s *Session) Fork(before int64, open Open) (*Session, error) {
	log, err := s.log.Fork(before)
	if err != nil {
		return nil, err
	}
	fork, err := s.host.start(log, open, log.State(), false)
	if err != nil || before == 0 {
		return fork, err
	}
	if err := fork.Recount(); err != nil {
		return nil, errors.Join(err, fork.Close())
	}
	return fork, nil
}

// Find returns the stored session that open means. Its ID is empty for a new one.
func (h *Host) Find(open Open) (sessions.Latest, error) {
	if open.ID != Latest && (open.ID != "" || !open.Latest) {
		return sessions.Latest{ID: open.ID}, nil
	}
	latest, err := h.store.Latest()
	if err == nil && latest.ID == "" && open.ID == Latest {
		err = cmp.Or(latest.PassedOver, fmt.Errorf("%w: none is recorded for %s", sessions.ErrNotFound, h.Root()))
	}
	return latest, err
}

// settle fills in what a session's state leaves open. If its folder is gone, it moves to the workspace.
func (h *Host) settle(state sessions.State, folder string, flagged bool) (settled sessions.State, gone error) {
	dir, gone := Folder(cmp.Or(state.Dir, folder, h.Root()))
	state.Dir = cmp.Or(dir, h.Root())
	if state.Mode == "" {
		state.Mode, state.Variant = string(gate.Build), h.folder(state.Dir).settings().Variant
	}
	if flagged {
		state = h.override(state)
	}
	return state, gone
}

// Foresee returns the status that a session with a stored state would open with. It opens nothing.
func (h *Host) Foresee(stored sessions.State) agent.Status {
	state, _ := h.settle(stored, "", true) // the status shows where it would move to
	settings := h.folder(state.Dir).settings()
	routes, unusable := route(settings, &state)
	status := agent.Status{State: state, Window: h.model(settings, routes, unusable).Window(),
		Budget: settings.MaxTokens, Approval: gate.Approval(settings.Approve)}
	if h.options.Yes {
		status.Approval = gate.Yes
	}
	return status
}

// start makes a session of a log. With flagged, the command line overrides the stored state.
func (h *Host) start(log *sessions.Log, open Open, stored sessions.State, flagged bool) (*Session, error) {
	state, gone := h.settle(stored, open.Dir, flagged)
	if gone != nil && stored.Dir == "" {
		return nil, errors.Join(gone, log.Close())
	}
	settings := h.folder(state.Dir).settings()

	s := &Session{host: h, log: log, recorded: !open.Unrecorded || log.Path() != "", budget: settings.MaxTokens, refreshed: open.Refreshed}
	s.Agent = agent.New(agent.Options{Log: log, Emit: open.Emit, Wakes: !open.OneShot, Fatal: s.recordFatal,
		Approvals: h.options.Approvals, Questions: h.options.Questions}, s.assemble(&state))
	h.mu.Lock()
	h.sessions = append(h.sessions, s)
	h.mu.Unlock()

	s.SetBudget(settings.MaxTokens)
	if err := s.Update(func(stored *sessions.State) { *stored = state }); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if gone != nil {
		s.Notify(fmt.Sprintf("%v; this session now works in %s", gone, state.Dir), true)
	}
	if stored.Provider != "" && state.Provider == "" && state.BaseURL == stored.BaseURL && !h.choosesEndpoint() {
		s.Notify(fmt.Sprintf("provider %q is no longer declared at %s, where this session stays; move it with /models or --provider",
			stored.Provider, stored.BaseURL), true)
	}
	if len(open.Servers) > 0 && !h.options.NoMCP {
		declared := maps.Clone(open.Servers)
		maps.Copy(declared, settings.MCP)
		s.own.Store(h.startServers(state.Dir, declared))
	}
	s.servers()
	return s, nil
}

// override applies the command line to a session's own settings.
func (h *Host) override(state sessions.State) sessions.State {
	flags := h.options.Flags
	if h.choosesEndpoint() {
		state.Provider, state.BaseURL, state.Model = "", "", ""
	}
	state.Model = cmp.Or(flags.Model, state.Model)
	state.Mode = cmp.Or(string(h.options.Mode), state.Mode)
	if flags.Variant != "" {
		state.Variant = h.folder(state.Dir).settings().Variant
	}
	return state
}

func (h *Host) choosesEndpoint() bool {
	return h.options.Flags.Provider != "" || h.options.Flags.BaseURL != ""
}
