package agent

import (
	"slices"
	"sync"

	"kicode/providers"
	"kicode/sessions"
)

// ledger keeps a session's settings and totals. Subagents spend from their root's.
type ledger struct {
	sync.Mutex
	state  sessions.State
	budget int
	// unreported estimates what was spent on replies that came without usage.
	// It counts against the budget, and is never shown.
	unreported int
	// scale is the endpoint's count of tokens over our estimate; zero until it has reported.
	scale float64
	// changes wait for the next item, which keeps those of calls that run side by side in order.
	changes []sessions.FileChange
}

// minScale is the least that a count is believed to be. Below it, the endpoint has cut the prompt.
const minScale = 0.7

// Status returns the session's settings and totals.
func (a *Agent) Status() Status {
	setup := a.setup.Load()
	a.ledger.Lock()
	defer a.ledger.Unlock()
	return Status{State: a.ledger.state, Window: setup.Model.Window(), Budget: a.ledger.budget, Approval: setup.Gate.Approval()}
}

// Update changes the session's state, stores it and reports it.
func (a *Agent) Update(change func(*sessions.State)) error {
	a.ledger.Lock()
	change(&a.ledger.state)
	err := a.Log.SetState(a.ledger.state)
	a.ledger.Unlock()
	a.report()
	return err
}

// SetBudget sets the ceiling on the session's tokens; zero removes it.
func (a *Agent) SetBudget(tokens int) {
	a.ledger.Lock()
	a.ledger.budget = tokens
	a.ledger.Unlock()
	a.report()
}

// report reads the status in its turn among events, so that an older one never follows a newer.
func (a *Agent) report() {
	a.emitting.Lock()
	defer a.emitting.Unlock()
	a.Emit(a.Status())
}

// tally changes totals, which are stored at the end of the turn.
func (a *Agent) tally(change func(*sessions.State)) {
	a.ledger.Lock()
	change(&a.ledger.state)
	a.ledger.Unlock()
}

// charge adds a reply's cost to this agent and to the session.
func (a *Agent) charge(request providers.Request, reply providers.Reply) {
	add := func(s *sessions.State) { s.Usage = s.Usage.Plus(reply.Usage) }
	a.tally(add)
	if a != a.root {
		a.root.tally(add)
	}
	if reply.Usage.Total() == 0 && reply.Finish != "" {
		a.root.ledger.Lock()
		a.root.ledger.unreported += request.Tokens() + reply.Message.Tokens()
		a.root.ledger.Unlock()
	}
	a.root.report()
}

// exhausted returns the ceiling and what was spent, once that has reached it.
func (l *ledger) exhausted() (spent, budget int, over bool) {
	l.Lock()
	defer l.Unlock()
	spent = l.state.Usage.Total() + l.unreported
	return spent, l.budget, l.budget > 0 && spent >= l.budget
}

func (l *ledger) calibrate(estimated, reported int) {
	l.Lock()
	defer l.Unlock()
	if reported > 0 {
		l.scale = max(float64(reported)/float64(max(estimated, 1)), minScale)
	}
}

func (l *ledger) ratio() float64 {
	l.Lock()
	defer l.Unlock()
	if l.scale == 0 {
		return 1
	}
	return l.scale
}

// real turns an estimate into the endpoint's tokens.
func (l *ledger) real(estimate int) int { return int(float64(estimate) * l.ratio()) }

func (l *ledger) addChanges(changes []sessions.FileChange) {
	l.Lock()
	defer l.Unlock()
	l.changes = append(l.changes, changes...)
}

func (l *ledger) takeChanges() []sessions.FileChange {
	l.Lock()
	defer l.Unlock()
	changes := l.changes
	l.changes = nil
	return changes
}

func (l *ledger) restoreChanges(changes []sessions.FileChange) {
	l.Lock()
	defer l.Unlock()
	l.changes = slices.Concat(changes, l.changes)
}
