package terminal

import (
	"os"
	"syscall"
	"time"

	"kicode/tui/input"
)

const (
	resizeGap = 20 * time.Millisecond // the least time between two reports of the size
	// signalLag is how long a signal sent during a loan may take to reach us.
	signalLag = 100 * time.Millisecond
)

// resizeSignal stands for SIGWINCH where the console reports its size as input.
type resizeSignal struct{}

func (resizeSignal) Signal()        {}
func (resizeSignal) String() string { return "resize" }

func (t *Terminal) signalResize() {
	select {
	case t.signals <- resizeSignal{}:
	default:
	}
}

func (t *Terminal) watchSignals() {
	var resized <-chan time.Time
	var reported time.Time
	for {
		select {
		case <-t.closed:
			return
		case <-resized:
			resized, reported = nil, time.Now()
			t.postSize()
		case s := <-t.signals:
			switch {
			case s == windowChanged:
				if resized == nil {
					resized = time.After(resizeGap - time.Since(reported))
				}
			case t.controlJob(s), t.meantForBorrower(s):
			default:
				t.post(input.Signal{Signal: s})
			}
		}
	}
}

// meantForBorrower reports a signal from a key pressed in the program that has
// the terminal, which reaches the whole process group.
func (t *Terminal) meantForBorrower(s os.Signal) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return (s == os.Interrupt || s == syscall.SIGQUIT) && (t.lent || time.Since(t.lentUntil) < signalLag)
}
