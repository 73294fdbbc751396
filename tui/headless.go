package tui

import (
	"context"

	"kicode/agent/host"
	"kicode/tui/state"
)

// Headless is the loop without its terminal. Whoever drives it applies events and draws.
type Headless struct{ loop *loop }

// NewHeadless returns a loop on a host, its state, and the effects to begin with.
func NewHeadless(ctx context.Context, h *host.Host, opts Options) (Headless, *state.State, []state.Effect) {
	l := newLoop(ctx, h, func(bug error) { panic(bug) })
	s, effects := newState(h, opts)
	l.state = s
	l.loadStored()
	return Headless{l}, s, effects
}

// Begin starts an effect, unless it is one that needs a terminal.
func (h Headless) Begin(effect state.Effect) {
	switch effect.(type) {
	case state.Open, state.Close, state.Call, state.Task, state.Await, state.LoadPage, state.FindBranch, state.Record:
		h.loop.carryOut([]state.Effect{effect})
	}
}

// Take returns the events that have come. Once it has returned none, Ready tells of the next.
func (h Headless) Take() []state.Event { return h.loop.mail.take() }

// Ready receives when there may be events to take.
func (h Headless) Ready() <-chan struct{} { return h.loop.mail.ready }

// Wait returns once the effects begun so far have ended. A turn may still be running.
func (h Headless) Wait() { h.loop.running.Wait() }

// Close ends every session.
func (h Headless) Close() { h.loop.finish() }
