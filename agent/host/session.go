package host

import (
	"slices"
	"sync"
	"sync/atomic"

	"kicode/agent"
	"kicode/agent/config"
	"kicode/agent/gate"
	"kicode/mcp"
	"kicode/providers"
	"kicode/sessions"
	"kicode/sessions/fatal"
	"kicode/tools"
)

// Session is a live conversation: an Agent, and the settings that the user can change.
type Session struct {
	*agent.Agent
	host     *Host
	log      *sessions.Log
	recorded bool
	own      atomic.Pointer[servers] // in place of the folder's, when the front end brought some
	closing  sync.Once
	// refreshed is Open.Refreshed.
	refreshed func(*Session)

	// mu is held while the setup is rebuilt.
	mu        sync.Mutex
	gate      *gate.Gate
	workspace *tools.Workspace
	routes    []providers.Route
	unusable  error // why there are no routes
	onDefault bool  // its first route is the configured one
	chain     chain
	approve   string
	budget    int
}

// ID names the session.
func (s *Session) ID() string { return s.log.ID() }

func (s *Session) recordFatal(err error) error {
	if !s.recorded {
		return s.host.RecordFatal(err)
	}
	return fatal.Record(s.host.home, s.ID(), s.host.Version(), err)
}

// Page returns up to n items that come before seq (0: the end), oldest first, and whether there are older ones.
func (s *Session) Page(before int64, n int) ([]*sessions.Item, bool, error) {
	return s.log.Page(before, n)
}

// Config is the settings of the folder that the session works in.
func (s *Session) Config() *config.Config { return s.folder().settings() }

func (s *Session) folder() *folder { return s.host.folder(s.Status().Dir) }

// MCP returns the session's servers.
func (s *Session) MCP() *mcp.Pool { return s.servers().Pool }

func (s *Session) servers() *servers {
	if own := s.own.Load(); own != nil {
		return own
	}
	return s.host.serversOf(s.folder())
}

// Routes returns the session's first choice and its backups, or says what to do to get one.
func (s *Session) Routes() ([]providers.Route, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.routes, s.unusable
}

// Send starts a turn, or steers the running one. After an error the prompt is still the caller's.
func (s *Session) Send(prompt agent.Prompt) error {
	if _, err := s.Routes(); err != nil {
		return err
	}
	return s.Agent.Send(prompt)
}

// Queue runs a prompt after the running turn. After an error the prompt is still the caller's.
func (s *Session) Queue(prompt agent.Prompt) error {
	if _, err := s.Routes(); err != nil {
		return err
	}
	return s.Agent.Queue(prompt)
}

// CompactThen summarises the conversation in a turn of its own, and then sends a prompt unless that is empty.
func (s *Session) CompactThen(prompt agent.Prompt) error {
	if _, err := s.Routes(); err != nil {
		return err
	}
	s.Compact(prompt)
	return nil
}

// SetMode takes effect from the next call on.
func (s *Session) SetMode(mode gate.Mode) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.gate.SetMode(mode)
	return s.Update(func(state *sessions.State) { state.Mode = string(mode) })
}

// SetApproval sets how much runs without a question.
func (s *Session) SetApproval(level gate.Approval) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.gate.SetApproval(level)
	return s.Update(func(*sessions.State) {})
}

// SetVariant sets the reasoning effort. Empty or "default" leaves it to the endpoint.
func (s *Session) SetVariant(variant string) error {
	if variant == "default" {
		variant = ""
	}
	if err := (config.Flags{Variant: variant}).Check(); err != nil {
		return err
	}
	return s.Update(func(state *sessions.State) { state.Variant = variant })
}

// Rename gives the session a title.
func (s *Session) Rename(title string) error {
	return s.Update(func(state *sessions.State) { state.Title = s.host.keys.Redact(title) })
}

// SetModel moves the session to a model. A zero endpoint keeps the present one.
func (s *Session) SetModel(endpoint providers.Endpoint, model string) error {
	state := s.Status().State
	if endpoint.BaseURL != "" {
		state.Provider, state.BaseURL = endpoint.Name, endpoint.BaseURL
	}
	if _, err := s.Config().RoutesFrom(state.Provider, state.BaseURL, model); err != nil {
		return err
	}
	return s.reassemble(func(next *sessions.State) {
		next.Provider, next.BaseURL, next.Model = state.Provider, state.BaseURL, model
	})
}

// ChangeDir moves an idle session to a folder, with that folder's settings and instructions.
func (s *Session) ChangeDir(path string) error {
	dir, err := Folder((&tools.Workspace{Dir: s.Status().Dir}).Resolve(path))
	if err != nil {
		return err
	}
	return s.Exclusively(func() error {
		// Subagents would keep the old folder's gate.
		s.Dismiss()
		defer s.announce()
		return s.reassemble(func(state *sessions.State) { state.Dir = dir })
	})
}

// refresh applies settings that have been read again.
func (s *Session) refresh(follow bool) {
	err := s.reassemble(func(state *sessions.State) {
		if follow && s.onDefault {
			state.Provider, state.BaseURL, state.Model = "", "", ""
		}
	})
	if err != nil {
		s.Notify(err.Error(), true)
	}
	s.announce()
}

// announce starts the servers that the settings now name, and tells the front end of the change.
func (s *Session) announce() {
	if s.MCP(); s.refreshed != nil {
		s.refreshed(s)
	}
}

func (s *Session) reassemble(change func(*sessions.State)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	next := s.Status().State
	change(&next)
	s.Configure(s.assemble(&next))
	if budget := s.host.folder(next.Dir).settings().MaxTokens; budget != s.budget {
		s.budget = budget
		s.SetBudget(budget)
	}
	return s.Update(func(state *sessions.State) {
		state.Provider, state.BaseURL, state.Model, state.Dir = next.Provider, next.BaseURL, next.Model, next.Dir
	})
}

// Rules are the permission rules in force, by where they come from.
type Rules struct {
	Session, Project []string // granted on approval cards
	Configured       config.Permissions
}

// Rules lists the permission rules.
func (s *Session) Rules() Rules {
	f := s.folder()
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := config.KeptRules(s.host.home, f.dir)
	granted := slices.DeleteFunc(s.gate.SessionRules(), func(rule string) bool { return slices.Contains(kept, rule) })
	return Rules{Session: granted, Project: kept, Configured: f.settings().Permissions}
}

// DropRule takes back a rule that was granted on an approval card.
func (s *Session) DropRule(rule string) error {
	s.mu.Lock()
	s.gate.Forget(rule)
	s.mu.Unlock()
	defer s.host.Refresh()
	return config.DropRule(s.host.home, s.Status().Dir, rule)
}

// Close stops the session's work, saves how it ended and releases it.
func (s *Session) Close() (err error) {
	s.closing.Do(func() {
		err = s.Agent.Close()
		if own := s.own.Load(); own != nil {
			own.Close()
		}
		s.host.mu.Lock()
		defer s.host.mu.Unlock()
		s.host.sessions = slices.DeleteFunc(s.host.sessions, func(other *Session) bool { return other == s })
	})
	return err
}
