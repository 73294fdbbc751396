package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"kicode/providers"
)

const (
	remoteIdle = 10 * time.Minute // some reasoning models think in silence
	localIdle  = time.Hour        // a CPU can take this long over a full window
	// afterFinish is how long usage and the end marker may trail the finish reason.
	afterFinish = 3 * time.Second
	// The end of a body nearly always follows its last event at once. Waiting for
	// it lets the next request have the connection.
	releaseWait = 10 * time.Millisecond
)

var errSilent = errors.New("silent")

func defaultIdle(endpoint providers.Endpoint) time.Duration {
	if endpoint.Reach() == providers.Internet {
		return remoteIdle
	}
	return localIdle
}

// watchdog ends a request whose endpoint has gone silent.
type watchdog struct {
	ctx      context.Context
	cancel   context.CancelCauseFunc
	timer    *time.Timer
	idle     time.Duration
	finished bool
}

func newWatchdog(ctx context.Context, idle time.Duration) *watchdog {
	ctx, cancel := context.WithCancelCause(ctx)
	return &watchdog{ctx: ctx, cancel: cancel, idle: idle, timer: time.AfterFunc(idle, func() { cancel(errSilent) })}
}

// heard notes a sign of life. Once the reply has finished, keep-alives no longer count.
func (w *watchdog) heard() {
	if !w.finished {
		w.timer.Reset(w.idle)
	}
}

func (w *watchdog) finish() {
	w.finished = true
	w.timer.Reset(min(w.idle, afterFinish))
}

func (w *watchdog) stop() {
	w.timer.Stop()
	w.cancel(nil)
}

func (w *watchdog) blame(err error) error {
	if errors.Is(context.Cause(w.ctx), errSilent) {
		return &providers.Error{Kind: providers.Unreachable, Reason: fmt.Sprintf("the endpoint sent nothing for %v", w.idle)}
	}
	return err
}

// release frees the connection for reuse, without waiting on a server that holds it open.
func (w *watchdog) release(body io.ReadCloser) {
	w.finish()
	go func() {
		_, _ = io.CopyN(io.Discard, body, maxErrorBody) // a failure costs only the connection
		body.Close()
		w.stop()
	}()
	select {
	case <-w.ctx.Done():
	case <-time.After(releaseWait):
	}
}
