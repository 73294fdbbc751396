package terminal

import (
	"context"
	"os"
	"syscall"
	"time"

	"kicode/sessions/fatal"
	"kicode/tools/stack"
)

// signalLag is how long a signal sent during a loan may take to reach us.
const signalLag = 100 * time.Millisecond

var quitSignals = []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}

// Quit is told why the program must end: context.Canceled for a signal or a
// terminal that has gone, and a *fatal.Panic for a bug. It must not block.
type Quit func(cause error)

// Go runs f in a goroutine, and quits if f panics.
func (quit Quit) Go(f func()) {
	go func() {
		stack.Reserve()
		var caught error
		defer func() {
			if caught != nil {
				quit(caught)
			}
		}()
		defer fatal.Catch(&caught)
		f()
	}()
}

// watchQuitSignals takes no lock, so it works while a write to the terminal is stuck.
func (t *Terminal) watchQuitSignals() {
	for {
		select {
		case <-t.closed:
			return
		case s := <-t.quitting:
			// A key pressed in the program that has the terminal signals the whole process group.
			if typed := s == os.Interrupt || s == syscall.SIGQUIT; !typed || time.Now().UnixNano() > t.lentUntil.Load() {
				t.quit(context.Canceled)
			}
		}
	}
}
