package routes

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"kicode/providers"
)

// State sums up a route's record. Worse states are smaller.
type State int

// The states of a route, worst first.
const (
	Broken    State = iota // refuses the key or the model, or failed three times running
	Capped                 // out of quota
	Throttled              // asked for a pause that is not over
	Flaky                  // answers and faults alternate
	Unknown                // has not answered yet
	Healthy
)

func (s State) String() string {
	return [...]string{"broken", "capped", "throttled", "flaky", "unknown", "healthy"}[s]
}

// Health is one row of /routes.
type Health struct {
	Model, Host string
	State       State
	InUse       bool   // it gave this process its latest answer
	Detail      string // why it is in that state, and what it has left
}

func (h Health) String() string {
	line := fmt.Sprintf("%s @ %s — %s", h.Model, h.Host, h.State)
	if h.InUse {
		line += " (in use)"
	}
	if h.Detail != "" {
		line += " · " + h.Detail
	}
	return line
}

// Health describes every remembered route, worst first. Of endpoints, it asks
// those that report what their key has left.
func (b *Book) Health(ctx context.Context, endpoints []providers.Endpoint) []Health {
	reports := b.keyReports(ctx, endpoints)
	b.mu.Lock()
	inUse := b.inUse
	b.mu.Unlock()
	now := time.Now()
	var rows []Health
	for id, r := range b.store.all() {
		report := reports[r.Host]
		if report.free.Unit != "" && isFree(r.Model) {
			r.Quota = report.free
		}
		rows = append(rows, Health{r.Model, r.Host, r.state(now), id == inUse, join(r.detail(now), report.credit)})
	}
	for host, report := range reports {
		if !slices.ContainsFunc(rows, func(h Health) bool { return h.Host == host }) {
			rows = append(rows, Health{Model: "any model", Host: host, State: Unknown, Detail: join(report.free.describe(now), report.credit)})
		}
	}
	slices.SortFunc(rows, func(a, b Health) int {
		return cmp.Or(cmp.Compare(a.State, b.State), cmp.Compare(a.Host, b.Host), cmp.Compare(a.Model, b.Model))
	})
	return rows
}

func (r *record) state(now time.Time) State {
	f := r.Failure
	switch {
	case f.Kind == providers.Unauthorized, f.Kind == providers.NotFound, strings.HasSuffix(r.Results, strings.Repeat(faulted, 3)):
		return Broken
	case r.Quota.spent(now), f.Kind == providers.OutOfQuota && (f.Until.IsZero() || f.Until.After(now)):
		return Capped
	case f.Until.After(now), f.Kind == providers.Throttled && f.Until.IsZero() && now.Sub(f.At) < time.Minute:
		return Throttled
	case strings.HasSuffix(r.Results, faulted), strings.Count(r.Results, faulted) > 1:
		return Flaky
	case r.Answered.IsZero():
		return Unknown
	}
	return Healthy
}

func (r *record) detail(now time.Time) string {
	var trouble, age, allowance string
	if r.Failure.Kind != "" || r.Quota.spent(now) {
		trouble = r.trouble(now)
	}
	if !r.Quota.spent(now) {
		allowance = r.Quota.describe(now)
	}
	if !r.Answered.IsZero() {
		age = "last answered " + span(now.Sub(r.Answered)) + " ago"
	}
	return join(trouble, allowance, age)
}

// trouble says what last kept the route from answering.
func (r *record) trouble(now time.Time) string {
	f := r.Failure
	if r.Quota.spent(now) {
		return "out of quota: " + r.Quota.describe(now)
	}
	text := f.Reason
	if f.Status != 0 {
		text = fmt.Sprintf("HTTP %d: %s", f.Status, text)
	}
	if f.Until.After(now) {
		return text + ", back in " + span(f.Until.Sub(now))
	}
	return text + " (" + span(now.Sub(f.At)) + " ago)"
}

// describe is empty for an allowance that was never reported or has since been renewed.
func (q quota) describe(now time.Time) string {
	if q.Unit == "" || !q.Reset.IsZero() && !q.Reset.After(now) {
		return ""
	}
	text := fmt.Sprintf("%d %s left", q.Remaining, q.Unit)
	if q.Limit > 0 {
		text = fmt.Sprintf("%d of %d %s left", q.Remaining, q.Limit, q.Unit)
	}
	if !q.Reset.IsZero() {
		text += ", resets in " + span(q.Reset.Sub(now))
	}
	return text
}

func join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

// span writes a duration in its two largest units.
func span(d time.Duration) string {
	const minute, hour, day = 60, 60 * 60, 24 * 60 * 60
	switch s := int(max(d, 0).Round(time.Second).Seconds()); {
	case s >= day:
		return fmt.Sprintf("%dd %dh", s/day, s%day/hour)
	case s >= hour:
		return fmt.Sprintf("%dh %dm", s/hour, s%hour/minute)
	case s >= minute:
		return fmt.Sprintf("%dm %ds", s/minute, s%minute)
	default:
		return fmt.Sprintf("%ds", s)
	}
}

// clock writes a local time, with the date unless it is today's.
func clock(at, now time.Time) string {
	if at = at.Local(); at.Format(time.DateOnly) == now.Format(time.DateOnly) {
		return at.Format("15:04 MST")
	}
	return at.Format("15:04 MST on Jan 2")
}
