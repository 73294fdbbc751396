package agent

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"kicode/agent/gate"
	"kicode/agent/hooks"
	"kicode/providers"
	"kicode/sessions"
	"kicode/sessions/checkpoint"
	"kicode/tools"
)

// Model is a chain of routes that knows the window of the one it would use next.
type Model interface {
	providers.Model
	Window() int
}

// Options are what an Agent keeps for its whole life.
type Options struct {
	Log *sessions.Log
	// Emit gets every Event, one at a time. It must not call the Agent.
	Emit func(Event)
	// Approvals and Questions say whether somebody will answer each.
	Approvals, Questions bool
	// Wakes lets a background result start a turn.
	Wakes bool
	// Fatal keeps a record of an error that ends a turn, and returns it with where that is.
	Fatal func(error) error
}

// Setup is what the user can change while a session is open. It is read afresh for each request.
type Setup struct {
	Model     Model
	Workspace *tools.Workspace
	Gate      *gate.Gate
	Hooks     hooks.Hooks
	// Checkpoints is nil in a run that cannot be undone.
	Checkpoints *checkpoint.Store

	// Briefing is the part of the system prompt that comes from the user's files.
	Briefing func() Briefing
	// Nested returns the instructions that apply to a file and are not in the Briefing.
	Nested func(path string) []Instructions
	// External returns the tools of other programs, as they suit a window.
	External func(ctx context.Context, window int) []tools.Tool

	// Subagent makes the log and the setup of a child.
	Subagent func() (*sessions.Log, Setup)
	// Harnesses are other agents that can serve as children, by name.
	Harnesses map[string]Harness

	MaxTurns   int // model turns a request; zero for no limit
	Compaction Compaction
}

// Agent is one conversation. Its methods are safe for concurrent use.
type Agent struct {
	Options
	setup atomic.Pointer[kit]
	// root is the session's own agent, which keeps the totals and talks to the user.
	root   *Agent
	place  place
	opened time.Time

	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup // the driver and the jobs

	emitting sync.Mutex
	history  history
	ledger   ledger
	inbox    inbox
	desk     desk
	jobs     jobs
	lull     lull
	team     team
	warned   warnings // during this turn
	told     warnings // since the session was opened
}

// kit is a Setup with the tools that were made for it.
type kit struct {
	Setup
	tools func() []tools.Tool
}

// New returns an idle agent. It reads its history when it first needs it.
func New(options Options, setup Setup) *Agent {
	a := &Agent{Options: options, opened: time.Now()}
	a.root = a
	a.life, a.end = context.WithCancel(context.Background())
	a.history.log = options.Log
	a.ledger.state = options.Log.State()
	a.desk.turn = make(chan struct{}, 1)
	a.team.slots = make(chan struct{}, maxWorking)
	a.Configure(setup)
	return a
}

// Configure replaces the setup, from the next request on.
func (a *Agent) Configure(setup Setup) {
	k := &kit{Setup: setup}
	k.tools = sync.OnceValue(func() []tools.Tool { return a.builtins(setup) })
	a.setup.Store(k)
}

// Close stops the turn, the jobs and the subagents, lets them record how they ended, and closes the log.
func (a *Agent) Close() error {
	a.inbox.Lock()
	a.end()
	a.inbox.Unlock()
	a.running.Wait()
	a.Dismiss()
	return a.Log.Close()
}

func (a *Agent) emit(event Event) {
	a.emitting.Lock()
	defer a.emitting.Unlock()
	a.Emit(event)
}

// Notify puts a passing line among the agent's events.
func (a *Agent) Notify(text string, warning bool) {
	a.emit(Notice{Text: a.redact(text), Warning: warning})
}

// tellOnce is Notify for what stays true.
func (a *Agent) tellOnce(text string) {
	if a.root.told.first(text) {
		a.root.Notify(text, false)
	}
}

func (a *Agent) redact(text string) string { return a.setup.Load().Workspace.Keys.Redact(text) }

// warnings remembers what the user has been told.
type warnings struct{ sync.Map }

func (w *warnings) first(text string) bool {
	_, seen := w.LoadOrStore(text, true)
	return !seen
}
