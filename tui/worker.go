package tui

import (
	"context"
	"sync"

	"kicode/agent"
	"kicode/agent/host"
	"kicode/sessions"
	"kicode/tui/state"
)

// pageItems is how many stored items are read at a time.
const pageItems = 100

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
		w = &worker{queue: queue{spawn: l.spawn}, cancel: cancel, env: l.env(ctx)}
		l.workers[open.Tab] = w
	}
	w.add(func() {
		session, err := l.host.Open(host.Open{ID: open.ID, Latest: open.Latest, Emit: func(event agent.Event) { l.relay(open.Tab, event) }})
		if err != nil {
			l.mail.send(state.Opened{Tab: open.Tab, Err: err})
			return
		}
		w.env.Session = session
		if open.ID != "" || open.Latest {
			l.mail.send(readPage(session, state.LoadPage{Tab: open.Tab}))
		}
		l.mail.send(state.Opened{Tab: open.Tab, ID: session.ID(), Status: session.Status()})
	})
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

// pager is a live session, or the log of one that is only looked at.
type pager interface {
	Page(before int64, n int) (items []*sessions.Item, more bool, err error)
}

func readPage(from pager, load state.LoadPage) state.Paged {
	items, more, err := from.Page(load.Before, pageItems)
	return state.Paged{Tab: load.Tab, Items: items, More: more, Err: err}
}
