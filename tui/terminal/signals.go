package terminal

import "time"

const resizeGap = 8 * time.Millisecond // the least time between two reports of the size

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
			if s != windowChanged {
				t.controlJob(s)
			} else if resized == nil {
				resized = time.After(resizeGap - time.Since(reported))
			}
		}
	}
}
