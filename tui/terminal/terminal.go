// Package terminal owns the user's terminal while the full-screen UI runs: its
// modes, its input and its signals, and giving it back on every way out.
package terminal

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"kicode/tui/input"
)

const (
	// The keyboard flags come after the alternate screen, which has its own stack of them.
	enterModes = "\x1b[22;2t\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h\x1b[?1004h\x1b[>4;2m\x1b[>5u"
	leaveModes = "\x1b[?2026l\x1b[<u\x1b[>4m" + mouseOff + "\x1b[?1004l\x1b[?2004l\x1b[?2027l" +
		"\x1b[?7h\x1b[0m\x1b]112\a\x1b[?25h\x1b[?1049l\x1b[23;2t"
	mouseOn    = "\x1b[?1000h\x1b[?1002h\x1b[?1006h"
	mouseOff   = "\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l"
	clustersOn = "\x1b[?2027h"

	// answerWait bounds how long leaving waits for answers still on their way,
	// which would otherwise be typed into the shell.
	answerWait = 150 * time.Millisecond
	// stuckWait bounds how long Restore waits for a terminal that has stopped reading.
	stuckWait   = time.Second
	eventBuffer = 256
)

// Terminal is a terminal in raw mode, on its alternate screen. Its methods may
// be called from any goroutine.
type Terminal struct {
	out       *os.File
	events    chan input.Event
	quit      Quit
	quitting  chan os.Signal
	signals   chan os.Signal // of size and job control
	closed    chan struct{}
	clusters  atomic.Bool
	lentUntil atomic.Int64 // Unix nanoseconds

	mu       sync.Mutex
	console  *console
	reader   *reader
	active   bool // our modes are set and the reader runs
	lent     bool
	poll     *time.Timer // runs only while we are a background job
	restored bool
	mouse    bool
	title    string
}

// Open takes over standard input and output, with the mouse on. It asks the
// terminal about itself but waits for no answer. Call Restore when done.
func Open(quit Quit) (*Terminal, error) { return open(os.Stdin, os.Stdout, quit) }

func open(in, out *os.File, quit Quit) (*Terminal, error) {
	if !term.IsTerminal(int(in.Fd())) || !term.IsTerminal(int(out.Fd())) {
		return nil, errors.New("the full-screen interface needs a terminal on standard input and output: use -p or --no-tui")
	}
	console, err := newConsole(in, out)
	if err != nil {
		return nil, fmt.Errorf("cannot use the terminal: %w", err)
	}
	t := &Terminal{
		out: out, console: console, mouse: true, quit: quit, quitting: make(chan os.Signal, len(quitSignals)),
		events: make(chan input.Event, eventBuffer), signals: make(chan os.Signal, 16), closed: make(chan struct{}),
	}
	cellWidth, cellHeight := console.cellSize()
	t.reader = &reader{terminal: t, probe: newProbe(os.Getenv, cellWidth, cellHeight), answered: make(chan struct{})}
	signal.Notify(t.quitting, quitSignals...)
	notifyOfChanges(t.signals)
	t.mu.Lock()
	err = t.enter(queries)
	t.mu.Unlock()
	if err != nil {
		t.Restore()
		return nil, fmt.Errorf("cannot put the terminal in raw mode: %w", err)
	}
	quit.Go(t.watchSignals)
	quit.Go(t.watchQuitSignals)
	return t, nil
}

// Events delivers keys, pastes, the mouse and focus, input.Resize and
// input.Capabilities. It is never closed.
func (t *Terminal) Events() <-chan input.Event { return t.events }

// Size returns the size in cells, or 80 by 24 if the terminal gives none.
func (t *Terminal) Size() (w, h int) {
	w, h, err := term.GetSize(int(t.out.Fd()))
	if err != nil || w <= 0 || h <= 0 {
		return 80, 24
	}
	return w, h
}

// Write sends a frame or a sequence in one piece. While the terminal is
// suspended, lent or restored, the bytes are dropped.
func (t *Terminal) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.active || len(p) == 0 {
		return len(p), nil
	}
	return t.out.Write(p)
}

// send ignores failure: the reader reports a terminal that has gone.
func (t *Terminal) send(sequence string) { _, _ = t.Write([]byte(sequence)) }

// SetMouse turns mouse reports on, or off to leave selection to the terminal.
func (t *Terminal) SetMouse(on bool) {
	t.mu.Lock()
	changed := t.mouse != on
	t.mouse = on
	t.mu.Unlock()
	switch {
	case changed && on:
		t.send(mouseOn)
	case changed:
		t.send(mouseOff)
	}
}

// Restore gives the terminal back as it was found, for good. It reports false
// if the terminal has stopped reading, when only raw mode can be undone.
// Signals to quit stay caught, so that a second one cannot cut the saving short.
func (t *Terminal) Restore() bool {
	done := make(chan struct{})
	go func() {
		defer close(done)
		t.mu.Lock()
		defer t.mu.Unlock()
		t.restored = true
		t.leave()
		signal.Stop(t.signals)
		close(t.closed)
		t.console.close()
	}()
	select {
	case <-done:
		return true
	case <-time.After(stuckWait):
		t.console.cook()
		return false
	}
}

// Lend restores the terminal and stops reading it while f runs a program such
// as an editor, then takes it again. An input.Resize follows.
func (t *Terminal) Lend(f func() error) error {
	t.mu.Lock()
	if t.lent {
		t.mu.Unlock()
		return errors.New("another program already has the terminal")
	}
	t.leave()
	t.lent = true
	t.lentUntil.Store(math.MaxInt64)
	t.mu.Unlock()

	err := f()

	t.mu.Lock()
	t.lent = false
	t.lentUntil.Store(time.Now().Add(signalLag).UnixNano())
	t.mu.Unlock()
	t.resume()
	return err
}

// enter sets the modes and starts reading. The caller holds mu.
func (t *Terminal) enter(ask string) error {
	if err := t.console.makeRaw(); err != nil {
		return err
	}
	modes := enterModes + titleSequence(t.title)
	if t.mouse {
		modes += mouseOn
	}
	if t.clusters.Load() {
		modes += clustersOn
	}
	if t.active { // continued after SIGSTOP: the keyboard flags and the title must not be pushed twice
		modes = leaveModes + modes
	} else {
		t.active = true
		t.reader.start()
	}
	_, err := t.out.WriteString(modes + ask)
	return err
}

// leave is the one way out of our modes. The caller holds mu.
func (t *Terminal) leave() {
	if !t.active {
		return
	}
	t.active = false
	t.reader.stop()
	if t.console.foreground() { // else the shell has the terminal, and touching it would stop us
		_, _ = t.out.WriteString(leaveModes) // fails only if the terminal has gone
		t.console.restore()
	}
}

// resume takes the terminal again after a loan or a stop.
func (t *Terminal) resume() {
	const backgroundPoll = 200 * time.Millisecond
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.lent || t.restored {
		return
	}
	if t.poll != nil {
		t.poll.Stop()
	}
	if !t.console.foreground() {
		// After bg, work goes on unseen; some shells' fg then sends no signal.
		t.leave()
		t.poll = time.AfterFunc(backgroundPoll, t.resume)
		return
	}
	if err := t.enter(""); err != nil {
		t.quit(context.Canceled)
		return
	}
	t.quit.Go(t.postSize)
}

func (t *Terminal) postSize() {
	w, h := t.Size()
	select {
	case t.events <- input.Resize{Width: w, Height: h}:
	case <-t.closed:
	}
}
