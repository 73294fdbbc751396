package routes

import (
	"context"
	"errors"
	"net/http/httptrace"
	"slices"
	"sync"
	"time"

	"kicode/providers"
	"kicode/providers/catalog"
	"kicode/providers/wire"
)

// maxFixes bounds how often one request is adjusted and repeated.
const maxFixes = 8

// link is one route of a chain, with what this chain has found out about it.
type link struct {
	providers.Route
	book    *Book
	service catalog.Service
	listed  sync.Once // its list of models has been waited for

	mu       sync.Mutex
	model    providers.Model // kept between requests, for its cache of encoded messages
	fixes    []wire.Fix
	window   int // learned here, and so beyond doubt; 0 until then
	gauge    gauge
	relisted bool
	// avoidUntil passes over a route that was slow to fail, so that a turn does not pay for it each time.
	avoidUntil time.Time
}

// current returns the wire format with every fix so far applied.
func (l *link) current() (providers.Model, []wire.Fix) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.model == nil {
		known := l.book.store.get(l.Route)
		if l.fixes == nil {
			l.fixes = known.fixes(time.Now())
		}
		route := l.book.catalog.Resolve(l.Route)
		if (l.API == "" || l.API == providers.Chat) && slices.Contains(l.fixes, wire.UseResponses) {
			route.API = providers.Responses
		}
		opts := wire.Options{Header: l.service.Header(), Fixes: l.fixes, CacheMarks: catalog.NeedsCacheMarks(route),
			Unopened: known.Unopened, LearnUnopened: l.learnUnopened}
		if route.API == providers.Anthropic {
			opts.MaxOutput = l.book.catalog.Lookup(l.Route).MaxOutput
		}
		l.model = l.book.open(route, opts)
	}
	return l.model, l.fixes
}

// learnUnopened is for later runs, each of which would otherwise take its first reasoning for an answer.
func (l *link) learnUnopened(unopened bool) {
	l.book.store.change(l.Route, func(r *record) { r.Unopened = unopened })
}

func (l *link) adopt(fix wire.Fix) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.fixes, l.model = merge(l.fixes, []wire.Fix{fix}), nil
}

// retract drops fixes that cured nothing, or the next answer would be put down to them.
func (l *link) retract(tried []wire.Fix) {
	if len(tried) == 0 {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.fixes, l.model = slices.DeleteFunc(slices.Clone(l.fixes), func(fix wire.Fix) bool { return slices.Contains(tried, fix) }), nil
}

// ask makes one request, repeated for as long as a refusal names a fix, and
// records how it went. A failure after output comes back as a Broken reply.
func (l *link) ask(ctx context.Context, req providers.Request, emit func(providers.Delta)) (providers.Reply, error) {
	// The list of models is asked for only once the request is on its way.
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		WroteRequest: func(httptrace.WroteRequestInfo) { l.book.listModels(l.Endpoint, false) },
	})
	var tried []wire.Fix
	for {
		model, fixes := l.current()
		began := false
		reply, err := model.Stream(ctx, req, func(delta providers.Delta) {
			began = began || isOutput(delta)
			emit(delta)
		})
		reply.Model = l.Model
		l.price(&reply.Usage)
		if err == nil {
			l.book.noteAnswer(l.Route, reply.Header, fixes)
			l.measure(req, reply.Usage, emit)
			return reply, nil
		}
		if ctx.Err() != nil {
			return reply, ctx.Err()
		}
		cause, ok := errors.AsType[*providers.Error](err)
		if !ok {
			return reply, err
		}
		began = began || reply.Message.Text != ""
		if fix, loss, ok := wire.FixFor(err, fixes); ok && !began && len(tried) < maxFixes {
			l.adopt(fix)
			tried = append(tried, fix)
			if loss != "" {
				note(emit, "%s: %s", l.Route, loss)
			}
			continue
		}
		if cause.Kind == providers.Rejected {
			l.retract(tried)
		}
		failed := l.failed(req, *cause)
		if !began {
			return reply, failed
		}
		note(emit, "the reply broke off: %v", failed)
		reply.Finish = providers.Broken
		return reply, nil
	}
}

func isOutput(delta providers.Delta) bool {
	return delta.Kind != providers.DeltaNote && delta.Kind != providers.DeltaWait
}

// price fills in the cost where the endpoint gave prices and counts but no total.
func (l *link) price(usage *providers.Usage) {
	if usage.Cost != nil || usage.Total() == 0 {
		return
	}
	if price := l.book.catalog.Lookup(l.Route).Price; price != nil {
		usage.Cost = new(price.Cost(*usage))
	}
}

// failed learns what it can from an error, and returns it redacted and with its reset time.
func (l *link) failed(req providers.Request, err providers.Error) *providers.Error {
	err.Route, err.Reason = l.String(), l.book.keys.Redact(err.Reason)
	now := time.Now()
	switch err.Kind {
	case providers.Overflow:
		l.overflowed(req, &err)
		return &err
	case providers.Rejected:
		return &err
	case providers.Throttled, providers.OutOfQuota:
		if allowance := readQuota(err.Header, now); err.RetryAt.IsZero() && allowance.spent(now) {
			err.RetryAt = allowance.Reset
		}
	}
	if tooLargeForPlan(err.Status) || !err.RetryAt.After(now) {
		err.RetryAt = time.Time{}
	}
	l.book.noteFailure(l.Route, &err)
	return &err
}
