package terminal

import (
	"context"
	"runtime"
	"sync"
	"time"

	"kicode/tui/input"
)

// reader turns the console's bytes into events. One goroutine at a time runs
// it, and what it has parsed outlasts a stop.
type reader struct {
	terminal *Terminal
	parser   input.Parser
	probe    probe
	unsent   []input.Event

	answered       chan struct{} // closed once no more answers are expected
	closeAnswered  sync.Once
	stopping, done chan struct{}
}

func (r *reader) start() {
	r.stopping, r.done = make(chan struct{}), make(chan struct{})
	r.terminal.quit.Go(r.run)
}

// stop returns once nothing is reading the terminal.
func (r *reader) stop() {
	select {
	case <-r.answered:
	case <-r.done:
	case <-time.After(answerWait):
		r.settle()
	}
	close(r.stopping)
	r.terminal.console.wake()
	<-r.done
}

func (r *reader) settle() { r.closeAnswered.Do(func() { close(r.answered) }) }

func (r *reader) run() {
	defer close(r.done)
	for r.deliver() {
		wait := time.Duration(-1)
		if deadline, held := r.parser.Deadline(); held {
			wait = max(time.Until(deadline), 0)
		}
		data, resized, err := r.terminal.console.read(wait)
		if err != nil {
			r.terminal.quit(context.Canceled)
			return
		}
		if resized {
			r.terminal.signalResize()
		}
		if len(data) > 0 {
			r.queue(r.parser.Feed(data, time.Now()))
		} else {
			r.queue(r.parser.Expire(time.Now()))
		}
	}
}

func (r *reader) queue(events []input.Event) {
	t := r.terminal
	for _, event := range events {
		if !r.probe.take(event) {
			r.unsent = append(r.unsent, event)
		}
	}
	if !r.probe.complete {
		return
	}
	r.settle()
	if capabilities, changed := r.probe.report(); changed {
		if capabilities.Clusters && !t.clusters.Swap(true) {
			// Not through Write: leave holds the lock while it waits for us.
			_, _ = t.out.WriteString(clustersOn)
		}
		r.unsent = append(r.unsent, capabilities)
	}
}

// deliver sends what is waiting, and reports whether to go on reading.
func (r *reader) deliver() bool {
	for ; len(r.unsent) > 0; r.unsent = r.unsent[1:] {
		select {
		case r.terminal.events <- r.unsent[0]:
		case <-r.stopping:
			return false
		}
	}
	// The receiver runs on this thread, which is awake, rather than wait for another.
	runtime.Gosched()
	select {
	case <-r.stopping:
		return false
	default:
		return true
	}
}
