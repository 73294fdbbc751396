package state

import (
	"context"

	"kicode/agent/host"
	"kicode/sessions"
	"kicode/tui/markdown"
	"kicode/tui/terminal"
)

// Effect is something that the loop is asked to do. Call, Task and Console
// carry their own code, so a new feature needs no new kind of effect.
type Effect interface{ effect() }

// Do asks for an effect. Effects are begun in the order that they were asked for.
func (s *State) Do(effect Effect) { s.effects = append(s.effects, effect) }

func (s *State) takeEffects() []Effect {
	effects := s.effects
	s.effects = nil
	return effects
}

// Work is code that runs off the loop. It must not touch the State, but
// returns what to do to it, or nil. A preview never runs any.
type Work interface{ Do(Env) Then }

// WorkFunc makes Work of a function.
type WorkFunc func(Env) Then

// Do implements Work.
func (f WorkFunc) Do(env Env) Then { return f(env) }

// Env is what Work may use.
type Env struct {
	// Context ends when the tab closes or the UI exits.
	Context context.Context
	Host    *host.Host
	Session *host.Session
	// Post hands back a result before the Work has ended.
	Post func(Then)
	// Stream is Post for a tab's streaming text, which is painted at a steady pace.
	Stream func(Then)
}

// Call runs brief Work on a tab's session, after the calls before it.
// It is dropped if the session could not be opened.
type Call struct {
	Tab  int
	Work Work
}

// Task runs Work that may take long, beside everything else. With a Tab it
// begins after that tab's earlier calls; without one, its Env has no Session.
type Task struct {
	Tab  int
	Work Work
}

// Await runs Work, without a Session, whose result belongs before the next key.
// Keys wait for it, though not for long: a late result arrives as a Task's does.
type Await struct{ Work Work }

// Console runs on the loop with the terminal, and no key is read meanwhile.
type Console func(*terminal.Terminal) Then

// Open starts a tab's session: a stored one, the latest, or a new one. Opened answers it.
type Open struct {
	Tab    int
	ID     string
	Latest bool
	// A new session may work in Dir, start with the state Like, or copy Fork's items before one (0: all).
	Dir    string
	Like   *sessions.State
	Fork   *host.Session
	Before int64
}

// Stored reports whether the session may come with items.
func (o Open) Stored() bool { return o.ID != "" || o.Latest || o.Fork != nil }

// Close ends a tab's session. A stored one, named by Hide, stays off the bar in later runs.
type Close struct {
	Tab  int
	Hide string
}

// LoadPage reads the items before one. Paged answers it.
type LoadPage struct {
	Tab    int
	Before int64
}

// ReadPage answers LoadPage from a live session, or the log of one that is only looked at.
func ReadPage(from interface {
	Page(before int64, n int) (items []*sessions.Item, more bool, err error)
}, load LoadPage) Paged {
	const pageItems = 100
	items, more, err := from.Page(load.Before, pageItems)
	return Paged{Tab: load.Tab, Before: load.Before, Items: items, More: more, Err: err}
}

// Highlight colours a piece of code.
type Highlight struct {
	Doc *markdown.Doc
	Job markdown.Job
}

// FindBranch looks for the git branch of a tab's folder.
type FindBranch struct {
	Tab int
	Dir string
}

// Record keeps a prompt for later runs.
type Record struct{ Prompt string }

// Notify gets the attention of a user who is looking elsewhere.
type Notify struct{ Text string }

// Redraw paints the whole screen again.
type Redraw struct{}

// Suspend gives the terminal back to the shell until the job is resumed.
type Suspend struct{}

// Quit ends the UI, with a reason if it cannot go on.
type Quit struct{ Err error }

func (Call) effect()       {}
func (Task) effect()       {}
func (Await) effect()      {}
func (Console) effect()    {}
func (Open) effect()       {}
func (Close) effect()      {}
func (LoadPage) effect()   {}
func (Highlight) effect()  {}
func (FindBranch) effect() {}
func (Record) effect()     {}
func (Notify) effect()     {}
func (Redraw) effect()     {}
func (Suspend) effect()    {}
func (Quit) effect()       {}
