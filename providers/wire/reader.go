package wire

import (
	"bytes"
	"io"
	"time"
)

// Waking for each token of a fast model costs more than parsing it. Once a
// stream has shown itself fast, its packets are left to gather between reads.
const (
	leastWait  = 100 * time.Microsecond // a read that is quicker found its bytes waiting
	fastReads  = 32                     // that waited, within fastPeriod
	fastPeriod = 250 * time.Millisecond
	gatherTime = 12 * time.Millisecond // well under a frame
)

// lineReader feeds the watchdog, and reads on to the end of a line: the event
// parser scans its whole buffer after each read, so a long line in small
// packets would take quadratic time.
type lineReader struct {
	body  io.Reader
	watch *watchdog

	since    time.Time
	waits    int
	fast     bool
	caughtUp bool // the last read had to wait
}

func (r *lineReader) Read(p []byte) (int, error) {
	if r.fast && r.caughtUp && !r.watch.finished {
		time.Sleep(gatherTime)
	}
	total, began := 0, time.Now()
	for {
		n, err := r.body.Read(p[total:])
		r.watch.heard()
		total += n
		if err != nil || total == len(p) || bytes.ContainsAny(p[total-n:total], "\r\n") {
			r.pace(began)
			return total, err
		}
	}
}

func (r *lineReader) pace(began time.Time) {
	now := time.Now()
	if r.caughtUp = now.Sub(began) > leastWait; r.fast || !r.caughtUp {
		return
	}
	if r.waits++; r.waits%fastReads == 1 {
		r.fast, r.since = now.Sub(r.since) < fastPeriod, now
	}
}
