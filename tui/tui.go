// Package tui is the full-screen UI's loop. It owns the terminal, turns what
// happens into events for package state, carries out the effects that come
// back, and paints what package view draws.
package tui

import (
	"context"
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

// streamPace is the least time between two paints of streaming text.
const streamPace = time.Second / 30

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

// Run shows the UI until the user leaves, and then says how to come back.
func Run(h *host.Host, opts Options) error {
	term, err := terminal.Open()
	if err != nil {
		return err
	}
	defer term.Restore()
	s, effects := newState(h, opts)
	ctx, cancel := context.WithCancel(context.Background())
	l := &loop{
		state: s, host: h, term: term, ctx: ctx, mail: newMailbox[state.Event](), workers: map[int]*worker{},
		painter: screen.Painter{Depth: screen.DetectDepth(os.Getenv)}, mouse: true,
	}
	l.width, l.height = term.Size()
	l.run(effects)

	term.Restore()
	cancel()
	l.finish()
	if tab := s.Tab(); tab.Begun && tab.ID != "" {
		fmt.Println("To resume this session: kicode --session", tab.ID)
	}
	return l.err
}

// loop is the one goroutine that touches the state.
type loop struct {
	state *state.State
	host  *host.Host
	term  *terminal.Terminal
	ctx   context.Context
	mail  *mailbox[state.Event]
	background

	painter       screen.Painter
	width, height int
	mouse         bool
	title         string

	workers map[int]*worker // by tab
	done    bool
	err     error
}

func (l *loop) run(first []state.Effect) {
	l.update(state.Tick{Now: time.Now()})
	l.paint()
	l.carryOut(first)
	l.loadStored()

	alarm := time.NewTimer(time.Hour)
	defer alarm.Stop()
	// nextLook is when the mailbox is due another look. While it is set, streaming text wakes nobody.
	var nextLook time.Time
	for !l.done {
		// While text streams, the spinner moves with it rather than add paints of its own.
		due := nextLook
		if due.IsZero() {
			due = l.state.Wake()
		}
		if alarm.Stop(); !due.IsZero() {
			alarm.Reset(time.Until(due))
		}
		select {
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
		switch event := event.(type) {
		case input.Resize:
			l.width, l.height = event.Width, event.Height
			l.painter.Reset()
		case input.Signal, input.Gone:
			l.done = true
		default:
			l.update(state.Input{Event: event})
		}
		if waiting == 0 || l.done {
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
	return now.Add(streamPace)
}

func (l *loop) update(event state.Event) { l.carryOut(state.Update(l.state, event)) }

func (l *loop) paint() {
	if l.done {
		return
	}
	frame, drawn := view.Frame(l.state, l.width, l.height)
	if changes := l.painter.Paint(frame, l.width, l.height); len(changes) > 0 {
		if _, err := l.term.Write(changes); err != nil {
			l.done = true // the terminal has gone, and there is nobody to tell
		}
	}
	if mouse := l.state.Display.Mouse != "off"; mouse != l.mouse {
		l.mouse = mouse
		l.term.SetMouse(mouse)
	}
	if tab := l.state.Tab(); tab.Title() != l.title {
		l.title = tab.Title()
		l.term.SetTitle("kicode: " + l.title)
	}
	// A slow terminal may have taken a while, and the time to read a card starts only now.
	l.state.Now = time.Now()
	l.update(drawn)
}
