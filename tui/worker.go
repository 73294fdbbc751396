package tui

import (
	"context"
	"sync"

	"kicode/agent"
	"kicode/agent/host"
	"kicode/tui/state"
)

// queue runs jobs one after another, on a goroutine that exists only while there are any.
type queue struct {
	spawn func(func())
	mu    sync.Mutex
	jobs  []func() // the first is running
}

func (q *queue) add(job func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.jobs = append(q.jobs, job); len(q.jobs) == 1 {
		q.spawn(func() {
			for ; job != nil; job = q.next() {
				job()
			}
		})
	}
}

func (q *queue) next() func() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.jobs = q.jobs[1:]; len(q.jobs) == 0 {
		return nil
	}
	return q.jobs[0]
}

// worker makes one tab's calls in order, so that the loop never waits for a session.
type worker struct {
	queue
	cancel context.CancelFunc
	env    state.Env // only jobs touch it; its Session is nil until one has opened
}

func (l *loop) open(open state.Open) {
	w := l.workers[open.Tab]
	if w == nil {
		ctx, cancel := context.WithCancel(l.ctx)
		w = &worker{spawn: l.spawn, cancel: cancel, env: l.env(ctx)}
		l.workers[open.Tab] = w
	}
	w.add(func() {
		w.env.Stream = func(then state.Then) { l.mail.drip(then) }
		ctx := w.env.Context
		refreshed := func(session *host.Session) { l.spawn(func() { l.loadCommands(ctx, session, open.Tab) }) }
		session, err := l.openSession(open, refreshed)
		if err != nil {
			l.mail.send(state.Opened{Tab: open.Tab, Err: err})
			return
		}
		w.env.Session = session
		if open.Stored() {
			l.mail.send(state.ReadPage(session, state.LoadPage{Tab: open.Tab}))
		}
		l.mail.send(state.Opened{Tab: open.Tab, ID: session.ID(), Status: session.Status()})
		refreshed(session)
	})
	if open.ID != "" {
		// Failing that, the tab only stays off the bar of a later run.
		l.chore(func() { _ = closedTabs(l.host.Home()).remove(open.ID) })
	}
}

func (l *loop) openSession(open state.Open, refreshed func(*host.Session)) (*host.Session, error) {
	wanted := host.Open{ID: open.ID, Latest: open.Latest, Dir: open.Dir, Like: open.Like, Refreshed: refreshed,
		Emit: func(event agent.Event) { l.relay(open.Tab, event) }}
	if open.Fork != nil {
		return open.Fork.Fork(open.Before, wanted)
	}
	return l.host.Open(wanted)
}

// loadCommands reads the user's own commands, and again once MCP servers have had time to add theirs.
func (l *loop) loadCommands(ctx context.Context, session *host.Session, tab int) {
	l.mail.drip(state.ReadCommands(session, tab))
	if session.AwaitServers(ctx) && ctx.Err() == nil {
		l.mail.drip(state.ReadCommands(session, tab))
	}
}

// relay passes on a session's event. Only what the user is waiting for wakes the loop at once.
func (l *loop) relay(tab int, event agent.Event) {
	switch event.(type) {
	case agent.TurnEnded, agent.ApprovalNeeded, agent.AnswersNeeded:
		l.mail.send(state.FromAgent{Tab: tab, Event: event})
	default:
		l.mail.drip(state.FromAgent{Tab: tab, Event: event})
	}
}

func (l *loop) withSession(tab int, job func(state.Env)) {
	if w := l.workers[tab]; w != nil {
		w.add(func() {
			if w.env.Session != nil {
				job(w.env)
			}
		})
	}
}

func (l *loop) close(closing state.Close) {
	if w := l.workers[closing.Tab]; w != nil {
		w.cancel()
		l.withSession(closing.Tab, func(env state.Env) { env.Post(state.Failure(env.Session.Close())) })
		delete(l.workers, closing.Tab)
	}
	if closing.Hide != "" {
		l.store(closedTabs(l.host.Home()), closing.Hide)
	}
}
