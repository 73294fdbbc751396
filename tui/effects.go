package tui

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"kicode/agent/host"
	"kicode/sessions"
	"kicode/tui/local"
	"kicode/tui/plain"
	"kicode/tui/state"
)

// exitGrace is how long turns get to store what they have, once the user has left.
const exitGrace = 3 * time.Second

// background is the work that runs beside the loop.
type background struct {
	running sync.WaitGroup
	// chores are small jobs that belong to no tab, done in order.
	chores *queue
}

func (l *loop) carryOut(effects []state.Effect) {
	for _, effect := range effects {
		switch effect := effect.(type) {
		case state.Open:
			l.open(effect)
		case state.Close:
			l.close(effect)
		case state.Call:
			l.withSession(effect.Tab, func(env state.Env) { env.Post(effect.Work.Do(env)) })
		case state.Task:
			l.task(effect)
		case state.Await:
			l.await(effect.Work)
		case state.LoadPage:
			l.withSession(effect.Tab, func(env state.Env) { l.mail.send(state.ReadPage(env.Session, effect)) })
		case state.Console:
			l.update(effect(l.term))
		case state.Highlight:
			l.quit.Go(func() {
				coloured := effect.Job.Run()
				l.mail.drip(state.Then(func(*state.State) { effect.Doc.Apply(coloured) }))
			})
		case state.FindBranch:
			l.chore(func() { l.mail.drip(findBranch(effect)) })
		case state.Record:
			l.store(promptHistory(l.host.Home()), effect.Prompt)
		case state.Notify:
			l.term.Notify(effect.Text)
		case state.Redraw:
			l.painter.Reset()
		case state.Suspend:
			if !l.term.Suspend() {
				l.state.Refuse("there is no shell to go back to")
			}
		case state.Quit:
			l.quit(cmp.Or(plain.Usage(effect.Err), errLeft))
		}
	}
}

// spawn starts a goroutine that the exit waits for.
func (l *loop) spawn(job func()) {
	l.running.Add(1)
	l.quit.Go(func() {
		defer l.running.Done()
		job()
	})
}

func (l *loop) chore(job func()) {
	if l.chores == nil {
		l.chores = &queue{spawn: l.spawn}
	}
	l.chores.add(job)
}

func (l *loop) env(ctx context.Context) state.Env {
	return state.Env{Context: ctx, Host: l.host, Post: func(then state.Then) {
		if then != nil {
			l.mail.send(then)
		}
	}}
}

func (l *loop) task(task state.Task) {
	begin := func(env state.Env) { l.spawn(func() { env.Post(task.Work.Do(env)) }) }
	if task.Tab == 0 {
		begin(l.env(l.ctx))
	} else {
		l.withSession(task.Tab, begin)
	}
}

// await holds the keys back for some work, unless a slow disk or clipboard would freeze the screen.
func (l *loop) await(work state.Work) {
	const patience = 1500 * time.Millisecond
	env, result, late := l.env(l.ctx), make(chan state.Then), make(chan struct{})
	l.quit.Go(func() {
		then := work.Do(env)
		select {
		case result <- then:
		case <-late:
			env.Post(then)
		}
	})
	select {
	case then := <-result:
		l.update(then)
	case <-time.After(patience):
		close(late)
	}
}

func (l *loop) store(list storedList, entry string) {
	l.chore(func() {
		if err := list.add(l.host.Keys().Redact(entry)); err != nil {
			l.mail.send(state.Then(func(s *state.State) { s.Refuse("not saved: " + err.Error()) }))
		}
	})
}

// loadStored fetches what earlier runs left, none of which the first frame waits for.
func (l *loop) loadStored() {
	l.chore(func() {
		prompts, historyErr := promptHistory(l.host.Home()).read()
		l.mail.send(state.Recalled{Prompts: prompts})
		stored, listErr := openTabs(l.host)
		l.mail.send(state.Listed{Sessions: stored})
		l.mail.send(state.Failure(errors.Join(historyErr, listErr)))
	})
}

// openTabs lists the folder's sessions whose tabs the user has not closed.
func openTabs(h *host.Host) ([]sessions.Info, error) {
	closed, closedErr := closedTabs(h.Home()).read()
	stored, listErr := h.Store().List()
	return slices.DeleteFunc(stored, func(info sessions.Info) bool { return slices.Contains(closed, info.ID) }), errors.Join(closedErr, listErr)
}

func findBranch(find state.FindBranch) state.Then {
	name := local.Branch(find.Dir)
	return func(s *state.State) {
		if tab := s.TabByKey(find.Tab); tab != nil {
			tab.Branch = name
		}
	}
}

// finish closes every session, and waits for that unless a turn will not stop.
func (l *loop) finish() {
	for tab := range l.workers {
		l.close(state.Close{Tab: tab})
	}
	finished := make(chan struct{})
	go func() {
		l.running.Wait()
		close(finished)
	}()
	within(exitGrace, finished)
}

// within reports whether something is done before a wait is over.
func within(wait time.Duration, done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-time.After(wait):
		return false
	}
}
