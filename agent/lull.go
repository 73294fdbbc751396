package agent

import (
	"context"
	"sync"

	"kicode/sessions/checkpoint"
)

// lull watches the folder while a background command runs and no call does. What
// changes then may as well be the user's doing, so it is recorded as unattributed.
// Only the root agent's is used.
type lull struct {
	sync.Mutex
	commands, pauses int
	span             *checkpoint.Span
}

// watchBetweenCalls keeps the folder watched for as long as a job lives.
func (a *Agent) watchBetweenCalls(j *job) {
	a.root.adjustLull(func(l *lull) { l.commands++ })
	a.running.Go(func() {
		<-j.done
		a.root.adjustLull(func(l *lull) { l.commands-- })
	})
}

// pauseLull stores what has changed between calls, and leaves further changes to the caller until resume.
func (a *Agent) pauseLull() (resume func()) {
	a.root.adjustLull(func(l *lull) { l.pauses++ })
	return func() { a.root.adjustLull(func(l *lull) { l.pauses-- }) }
}

func (a *Agent) adjustLull(change func(*lull)) {
	l := &a.lull
	l.Lock()
	defer l.Unlock()
	change(l)
	var err error
	switch wanted := l.commands > 0 && l.pauses == 0; {
	case wanted && l.span == nil:
		l.span, err = a.setup.Load().Checkpoints.BeginUnattributed(a.life)
	case !wanted && l.span != nil:
		a.endSpan(context.Background(), l.span)
		a.saveChanges()
		l.span = nil
	}
	if err != nil {
		a.warnOfNoUndo(a.life, err)
	}
}
