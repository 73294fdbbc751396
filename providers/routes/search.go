package routes

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"kicode/providers"
)

const (
	// patience is how long routes that are down are retried before that is reported.
	patience     = 18 * time.Second
	firstBackoff = 500 * time.Millisecond
	maxBackoff   = 8 * time.Second
	// A remembered wait longer than this is checked rather than sat out: credit may have been added since.
	trustedWait = time.Minute
	// A route that takes slowFailure to fail is passed over for slowRest.
	slowFailure = 5 * time.Second
	slowRest    = 2 * time.Minute
)

// state is where a route stands in the search for one request's answer.
type state int

const (
	ready     state = iota // to be asked now
	doubted                // remembered as out; asked only when nothing else is left
	faltering              // failed in a way that may pass, and named no time
	waiting                // named a time to come back
	spent                  // not to be asked again
)

// trial is one route's part in a search.
type trial struct {
	*link
	state    state
	until    time.Time
	why      string           // what kept it from answering
	err      *providers.Error // nil if it has not failed in this search
	failures int
	failedAt time.Time
	took     time.Duration // how long the last failure took
}

// search decides which route is asked next for one request, and when.
type search struct {
	trials  []*trial
	maxWait time.Duration
	waited  time.Duration
	since   time.Time // when patience began to run
}

func (c *Chain) newSearch(conversation string) *search {
	c.mu.Lock()
	unfinished := c.unfinished[conversation]
	c.mu.Unlock()
	s := &search{maxWait: c.opts.MaxWait, since: time.Now()}
	for _, l := range c.links {
		t := l.standing(s.since)
		if l != unfinished {
			s.trials = append(s.trials, t)
			continue
		}
		if t.state == doubted {
			t.state = ready
		}
		s.trials = slices.Insert(s.trials, 0, t)
	}
	return s
}

// standing is what is remembered of the route before it has been asked.
func (l *link) standing(now time.Time) *trial {
	known := l.book.store.get(l.Route)
	if report := l.book.lastReport(l.Key); isFree(l.Model) && report.free.spent(now) && report.at.After(known.Answered) {
		known.Quota = report.free
	}
	t := &trial{link: l, until: known.restsUntil(now)}
	l.mu.Lock()
	avoided := l.avoidUntil.After(now) && known.Failure.Kind != ""
	l.mu.Unlock()
	switch stated := known.Failure.Until; {
	case stated.After(now) && stated.Sub(now) <= trustedWait:
		t.state = waiting
	case t.until.After(now) || avoided:
		t.state = doubted
	default:
		return t
	}
	t.why = l.String() + ": " + known.trouble(now)
	return t
}

func (s *search) fail(t *trial, err *providers.Error, started time.Time) {
	t.err, t.why, t.until, t.took = err, err.Error(), err.RetryAt, time.Since(started)
	t.failures++
	t.failedAt = time.Now()
	if t.hung() {
		s.since = t.failedAt
	}
	switch {
	case !err.RetryAt.IsZero():
		t.state = waiting
	case err.Kind == providers.Unreachable, err.Kind == providers.ServerFault, err.Kind == providers.Throttled:
		t.state = faltering
	default:
		t.state = spent
	}
	if t.state == faltering && t.took >= slowFailure {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.avoidUntil = time.Now().Add(slowRest)
	}
}

// hung reports a first failure that alone outlasted patience, and still deserves a second try.
func (t *trial) hung() bool { return t.failures == 1 && t.took > patience }

func (t *trial) backoff() time.Duration {
	return min(firstBackoff<<min(max(t.failures-1, 0), 8), maxBackoff)
}

// next returns the route to ask, once it is time to, or the error to report.
func (s *search) next(ctx context.Context, emit func(providers.Delta)) (*trial, error) {
	if t := s.first(ready); t != nil {
		return t, ctx.Err()
	}
	now := time.Now()
	due := s.soonest(now)
	if t := s.retryable(now); t != nil && (due == nil || due.until.After(now.Add(t.backoff()))) {
		note(emit, "%s; retrying in %s", t.why, span(t.backoff()))
		return t, s.sleep(ctx, now.Add(t.backoff()))
	}
	if t := s.first(doubted); t != nil {
		return t, ctx.Err()
	}
	if due == nil {
		return nil, s.report(s.lastFailed())
	}
	wait := due.until.Sub(now)
	switch {
	case s.maxWait > 0 && s.waited+wait > s.maxWait:
		return nil, s.report(due)
	case wait <= 0:
		return due, ctx.Err()
	case wait < patience:
		note(emit, "%s; retrying in %s", due.why, span(wait))
	default:
		emit(providers.Delta{Kind: providers.DeltaWait, Text: due.why, Until: due.until})
		s.restart(due.until)
	}
	return due, s.sleep(ctx, due.until)
}

func (s *search) first(wanted state) *trial {
	if i := slices.IndexFunc(s.trials, func(t *trial) bool { return t.state == wanted }); i >= 0 {
		return s.trials[i]
	}
	return nil
}

// retryable returns the last faltering route, if another try would end within patience.
func (s *search) retryable(now time.Time) *trial {
	for _, t := range slices.Backward(s.trials) {
		if t.state != faltering {
			continue
		}
		if t.hung() || now.Add(t.backoff()+t.took).Sub(s.since) <= patience {
			return t
		}
		return nil
	}
	return nil
}

// soonest returns the waiting route that comes back first. One that only ever
// asks for a moment more is as good as down, unless it is a rate limit and someone can cancel.
func (s *search) soonest(now time.Time) (due *trial) {
	for _, t := range s.trials {
		if t.state != waiting {
			continue
		}
		if t.failures > 2 && t.until.Sub(now) < patience {
			if backedOff := t.failedAt.Add(t.backoff()); backedOff.After(t.until) {
				t.until = backedOff
			}
			if t.until.Sub(s.since) > patience && (s.maxWait > 0 || t.err.Kind != providers.Throttled) {
				continue
			}
		}
		if due == nil || t.until.Before(due.until) {
			due = t
		}
	}
	return due
}

// restart gives routes that were down a fresh chance after a long wait.
func (s *search) restart(at time.Time) {
	s.since = at
	for _, t := range s.trials {
		t.failures = 0
	}
}

// sleep follows the wall clock, which unlike a timer runs on while a laptop sleeps.
func (s *search) sleep(ctx context.Context, until time.Time) error {
	until = until.Round(0)
	s.waited += time.Until(until)
	for left := time.Until(until); left > 0; left = time.Until(until) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(left, time.Minute)):
		}
	}
	return ctx.Err()
}

func (s *search) lastFailed() *trial {
	last := s.trials[0]
	for _, t := range s.trials {
		if !t.failedAt.Before(last.failedAt) {
			last = t
		}
	}
	return last
}

// others says what kept the routes other than l from answering.
func (s *search) others(l *link) string {
	var reasons []string
	for _, t := range s.trials {
		if t.link != l && t.why != "" {
			reasons = append(reasons, t.why)
		}
	}
	return strings.Join(reasons, "; ")
}

// report makes t's failure the request's, with what to do about it.
func (s *search) report(t *trial) error {
	err := providers.Error{Kind: providers.Throttled, Route: t.String(), Reason: "it asked for a pause", RetryAt: t.until}
	if t.err != nil {
		err = *t.err
	}
	if advice := t.advice(&err); advice != "" {
		err.Reason = strings.TrimSuffix(err.Reason, ".") + "; " + advice
	}
	if others := s.others(t.link); others != "" {
		err.Reason += " (also " + others + ")"
	}
	return &err
}

func (l *link) advice(err *providers.Error) string {
	switch {
	case time.Until(err.RetryAt) > 0:
		return "try again at " + clock(err.RetryAt, time.Now()) + ", in " + span(time.Until(err.RetryAt)) + ", or name a fallback route"
	case err.Kind == providers.Unauthorized && l.service.Warning != "":
		return "note that " + l.service.Warning
	case err.Kind == providers.Unauthorized && l.Key == "":
		return "no key was sent; give one in " + cmp.Or(l.KeyEnv, "--api-key")
	case err.Kind == providers.Unauthorized:
		return "check the key in " + cmp.Or(l.KeyEnv, "--api-key")
	case err.Kind == providers.NotFound:
		return "check the model and the base URL (kicode --models lists what is served)"
	case err.Kind == providers.OutOfQuota:
		return "check the plan, or name a fallback route"
	}
	return ""
}
