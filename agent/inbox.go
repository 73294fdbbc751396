package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"kicode/providers"
	"kicode/sessions"
	"kicode/tools/stack"
)

// MaxPrompt is the most bytes of text that one prompt may have.
const MaxPrompt = 16 << 20

// ErrBusy refuses what cannot be done while a turn runs.
var ErrBusy = errors.New("a turn is running; stop it first")

// Prompt is what the user sends.
type Prompt struct {
	Text string
	// Shown is the text as typed, when Text has files or a command expanded into it.
	Shown string
	Media []providers.Media
}

func (p Prompt) typed() string { return cmp.Or(p.Shown, p.Text) }

func (p Prompt) check() error {
	if len(p.Text) > MaxPrompt {
		return fmt.Errorf("the prompt is over the limit of %d MiB; save it to a file and name that instead", MaxPrompt>>20)
	}
	if strings.TrimSpace(p.Text) == "" && len(p.Media) == 0 {
		return errors.New("the prompt is empty")
	}
	return nil
}

// errand is a turn that waits to run.
type errand struct {
	prompt Prompt // what to show while it waits, and to hand back if it never runs
	run    func(ctx context.Context, t *turn) (Stop, error)
}

// inbox holds what has not reached the model yet. One driver at a time empties it.
type inbox struct {
	sync.Mutex
	steering []Prompt
	reports  []*sessions.Item
	errands  []errand

	busy   chan struct{} // closed when the driver stops; nil when there is none
	cancel context.CancelFunc
}

// Send starts a turn, or steers the one that is running.
func (a *Agent) Send(prompt Prompt) error {
	if err := prompt.check(); err != nil {
		return err
	}
	a.post(func(in *inbox) {
		if in.busy != nil {
			in.steering = append(in.steering, prompt)
		} else {
			in.errands = append(in.errands, a.errandFor(prompt))
		}
	})
	return nil
}

// Queue runs a prompt as a turn of its own, after those before it.
func (a *Agent) Queue(prompt Prompt) error {
	if err := prompt.check(); err != nil {
		return err
	}
	a.enqueue(a.errandFor(prompt))
	return nil
}

func (a *Agent) enqueue(e errand) {
	a.post(func(in *inbox) { in.errands = append(in.errands, e) })
}

// Stop cancels the running turn, and returns the prompts that were waiting behind it.
func (a *Agent) Stop() []Prompt {
	in := &a.inbox
	in.Lock()
	defer in.Unlock()
	if in.cancel != nil {
		in.cancel()
	}
	unsent := in.steering
	for _, e := range in.errands {
		unsent = append(unsent, e.prompt)
	}
	if len(unsent) > 0 {
		in.steering, in.errands = nil, nil
		a.reportPending()
	}
	return unsent
}

// Wait returns once no turn is running or waiting.
func (a *Agent) Wait() {
	a.inbox.Lock()
	busy := a.inbox.busy
	a.inbox.Unlock()
	if busy != nil {
		<-busy
	}
}

// post changes the inbox, and starts a driver if there is none.
func (a *Agent) post(change func(*inbox)) {
	in := &a.inbox
	in.Lock()
	defer in.Unlock()
	change(in)
	if in.busy != nil {
		a.reportPending()
		return
	}
	in.busy = make(chan struct{})
	a.advance(true)
}

// advance starts the next turn, or leaves the agent idle. The inbox is locked.
func (a *Agent) advance(first bool) {
	in := &a.inbox
	var next errand
	switch {
	case a.life.Err() != nil:
	case len(in.steering) > 0: // it came too late for its turn
		next, in.steering = a.errandFor(in.steering[0]), in.steering[1:]
	case len(in.errands) > 0:
		next, in.errands = in.errands[0], in.errands[1:]
	case len(in.reports) > 0 && a.Wakes:
		next.run = a.converse
	}
	if next.run == nil {
		close(in.busy)
		in.busy, in.cancel = nil, nil
		return
	}
	if !first {
		a.reportPending()
	}
	ctx, cancel := context.WithCancel(a.life)
	in.cancel = cancel
	a.running.Go(func() {
		stack.Reserve()
		defer cancel()
		ended := a.runTurn(ctx, next.run)
		// Under the lock, so that whoever hears of the end finds the agent idle.
		in.Lock()
		defer in.Unlock()
		a.emit(ended)
		if ended.Stop != StopAnswered && len(in.steering)+len(in.errands) == 0 {
			// Reports wait for the user: waking now would undo a stop, or repeat a failure.
			close(in.busy)
			in.busy, in.cancel = nil, nil
			return
		}
		a.advance(false)
	})
}

// Exclusively runs change while no turn can start.
func (a *Agent) Exclusively(change func() error) error {
	in := &a.inbox
	in.Lock()
	if in.busy != nil {
		in.Unlock()
		return ErrBusy
	}
	in.busy = make(chan struct{})
	in.Unlock()
	defer func() {
		in.Lock()
		defer in.Unlock()
		a.advance(false)
	}()
	return change()
}

// reportPending is called with the inbox locked.
func (a *Agent) reportPending() {
	var pending Pending
	for _, prompt := range a.inbox.steering {
		pending.Steering = append(pending.Steering, prompt.typed())
	}
	for _, e := range a.inbox.errands {
		pending.Queued = append(pending.Queued, e.prompt.typed())
	}
	a.emit(pending)
}

func (in *inbox) hasNews() bool {
	in.Lock()
	defer in.Unlock()
	return len(in.steering)+len(in.reports) > 0
}

// takeNews moves background results and steering into the conversation.
func (a *Agent) takeNews(ctx context.Context) error {
	in := &a.inbox
	in.Lock()
	if ctx.Err() != nil { // what came after a Stop is for the next turn
		in.Unlock()
		return ctx.Err()
	}
	items := slices.Clip(in.reports)
	for _, prompt := range in.steering {
		items = append(items, a.itemFor(sessions.Steer, prompt))
	}
	steered := len(in.steering) > 0
	in.reports, in.steering = nil, nil
	if steered {
		a.reportPending()
	}
	in.Unlock()

	for _, item := range items {
		if err := a.add(item); err != nil {
			return err
		}
	}
	return nil
}

func (a *Agent) itemFor(kind sessions.Kind, prompt Prompt) *sessions.Item {
	message := userMessage(a.redact(prompt.Text))
	message.Media = prompt.Media
	return &sessions.Item{Kind: kind, Message: message, Shown: a.redact(prompt.Shown)}
}

func (a *Agent) errandFor(prompt Prompt) errand {
	return errand{prompt, func(ctx context.Context, t *turn) (Stop, error) {
		a.pauseLull()() // what has changed so far belongs with the request before
		if err := a.remindOfMode(); err != nil {
			return StopError, err
		}
		if err := a.add(a.itemFor(sessions.Prompt, prompt)); err != nil {
			return StopError, err
		}
		return a.converse(ctx, t)
	}}
}
