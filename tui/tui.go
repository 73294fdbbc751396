// Package tui is the full-screen UI's loop. It owns the terminal, turns what
// happens into events for package state, carries out the effects that come
// back, and paints what package view draws.
package tui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"kicode/agent/host"
	"kicode/tui/input"
	"kicode/tui/screen"
	"kicode/tui/state"
	"kicode/tui/terminal"
	"kicode/tui/view"
)

// Options say how the UI starts.
type Options struct {
	// Session is the session to resume. Continue resumes the latest.
	Session  string
	Continue bool

	// The rest are a preview's: keys to replay, when to use colour (auto, always or never), and the frame's size.
	Keys          string
	Color         string
	Width, Height int
}

func newState(h *host.Host, opts Options) (*state.State, []state.Effect) {
	userHome, _ := os.UserHomeDir() // without one, no path is shortened
	setup := state.Setup{Config: h.Config(), Version: h.Version(), Root: h.Root(), UserHome: userHome, Session: opts.Session, Continue: opts.Continue}
	if routes, err := setup.Config.Routes(); err != nil {
		setup.Problem = err.Error()
	} else {
		setup.Route = routes[0]
	}
	return state.New(setup)
}

// errLeft is why the loop ends when the user asks it to.
var errLeft = errors.New("the user left")

// Run shows the UI until the user leaves, and then says how to come back. It returns
// context.Canceled after a signal or the loss of the terminal, and a *fatal.Panic after a bug.
func Run(h *host.Host, opts Options) error {
	ctx, quit := context.WithCancelCause(context.Background())
	defer quit(nil)
	l := newLoop(ctx, h, terminal.Quit(quit))
	var err error
	if l.term, err = terminal.Open(l.quit); err != nil {
		return err
	}
	stopped := make(chan struct{})
	l.quit.Go(func() {
		defer close(stopped)
		l.run(opts)
	})
	<-ctx.Done()

	// A loop that is stuck is left behind; closing the host still saves every session.
	if l.term.Restore() && within(exitGrace, stopped) {
		l.finish()
		if l.state != nil {
			here, _ := host.Folder("") // if that is gone, the root is named
			fmt.Print(farewell(l.state, here))
		}
	}
	if err = context.Cause(ctx); errors.Is(err, errLeft) {
		return nil
	}
	return err
}

// loop is the one goroutine that touches the state.
type loop struct {
	state *state.State
	host  *host.Host
	term  *terminal.Terminal
	ctx   context.Context // ends when quit is called
	quit  terminal.Quit
	mail  *mailbox[state.Event]
	background

	painter       screen.Painter
	width, height int

	workers map[int]*worker // by tab
}

func newLoop(ctx context.Context, h *host.Host, quit terminal.Quit) *loop {
	return &loop{host: h, ctx: ctx, quit: quit, mail: newMailbox[state.Event](), workers: map[int]*worker{}}
}

func (l *loop) done() bool { return l.ctx.Err() != nil }

func (l *loop) run(opts Options) {
	var first []state.Effect
	l.state, first = newState(l.host, opts)
	l.painter.Depth = screen.DetectDepth(os.Getenv)
	l.width, l.height = l.term.Size()
	l.update(state.Tick{Now: time.Now()})
	l.paint()
	l.carryOut(first)
	l.loadStored()

	alarm := time.NewTimer(time.Hour)
	defer alarm.Stop()
	// nextLook is when the mailbox is due another look. While it is set, streaming text wakes nobody.
	var nextLook time.Time
	for !l.done() {
		// While text streams, the spinner moves with it rather than add paints of its own.
		due := nextLook
		if due.IsZero() {
			due = l.state.Wake()
		}
		if alarm.Stop(); !due.IsZero() {
			alarm.Reset(time.Until(due))
		}
		select {
		case <-l.ctx.Done():
		case event := <-l.term.Events():
			l.receive(event)
		case <-l.mail.ready:
			nextLook = l.readMail()
		case <-alarm.C:
			nextLook = l.readMail()
		}
		l.paint()
	}
}

// receive takes an event of the terminal's, and any that are already waiting behind it.
func (l *loop) receive(event input.Event) {
	l.update(state.Tick{Now: time.Now()})
	for waiting := len(l.term.Events()); ; waiting-- {
		if size, ok := event.(input.Resize); ok {
			l.width, l.height = size.Width, size.Height
			l.painter.Reset()
		} else {
			l.update(state.Input{Event: event})
		}
		if waiting == 0 || l.done() {
			return
		}
		event = <-l.term.Events()
	}
}

// readMail applies what has come from other goroutines, and returns when to look again.
func (l *loop) readMail() time.Time {
	now := time.Now()
	l.update(state.Tick{Now: now})
	events := l.mail.take()
	for _, event := range events {
		l.update(event)
	}
	if len(events) == 0 {
		return time.Time{}
	}
	return now.Add(pace(len(events)))
}

func (l *loop) update(event state.Event) { l.carryOut(state.Update(l.state, event)) }

func (l *loop) paint() {
	if l.done() {
		return
	}
	frame, drawn := view.Frame(l.state, l.width, l.height)
	if changes := l.painter.Paint(frame, l.width, l.height); len(changes) > 0 {
		if _, err := l.term.Write(changes); err != nil {
			l.quit(context.Canceled) // the terminal has gone, and there is nobody to tell
		}
	}
	l.term.SetMouse(l.state.Display.Mouse != "off")
	l.term.SetTitle("kicode: " + l.state.Tab().Title())
	// A slow terminal may have taken a while, and the time to read a card starts only now.
	l.state.Now = time.Now()
	l.update(drawn)
}
