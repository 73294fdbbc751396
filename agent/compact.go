package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"kicode/providers"
	"kicode/sessions"
)

// Compaction says when a conversation is made smaller, and how far.
type Compaction struct {
	Enabled       bool
	ReserveTokens int
	TargetPercent int
	CompactAt     int // zero when unset
}

// limits returns the size at which compaction starts, and the size that it aims for.
func (c Compaction) limits(window int) (trigger, target int) {
	trigger = min(window*8/10, window-min(c.ReserveTokens, window/4))
	target = window * c.TargetPercent / 100
	if c.CompactAt > 0 && c.CompactAt < trigger {
		trigger = c.CompactAt
		target = min(target, trigger/2)
	}
	return trigger, target
}

// compactIfFull reports whether it changed the history.
func (a *Agent) compactIfFull(ctx context.Context, t *turn, request providers.Request) bool {
	setup := a.setup.Load()
	window := setup.Model.Window()
	trigger, target := setup.Compaction.limits(window)
	size := a.ledger.real(request.Tokens())
	if !setup.Compaction.Enabled || size < max(trigger, t.compactAfter) {
		return false
	}
	after := a.shrink(ctx, t, request, target, trigger)
	// When that was not enough, trying again before every request would only cost more.
	t.compactAfter = after + window/10
	return after < size
}

// compactAfterOverflow reports whether it freed anything.
func (a *Agent) compactAfterOverflow(ctx context.Context, t *turn, request providers.Request, named int, again bool) bool {
	setup := a.setup.Load()
	size := a.ledger.real(request.Tokens())
	// The endpoint has just shown that this much does not fit, whatever we estimate.
	window := min(cmp.Or(named, setup.Model.Window()), size)
	if again {
		window /= overflowStep
	}
	t.summaryFailed = t.summaryFailed && again
	trigger, target := setup.Compaction.limits(window)
	return a.shrink(ctx, t, request, target, trigger) < size
}

// Compact summarises the conversation now, in a turn of its own. A prompt, if given, is then sent.
func (a *Agent) Compact(then Prompt) {
	a.enqueue(errand{Prompt{Text: "/compact " + then.typed()}, func(ctx context.Context, t *turn) (Stop, error) {
		items, err := a.history.all()
		if err != nil {
			return StopError, err
		}
		setup, request := a.setup.Load(), a.request(ctx, items)
		trigger, target := setup.Compaction.limits(setup.Model.Window())
		if size := a.ledger.real(request.Tokens()); size <= target {
			a.Notify(fmt.Sprintf("nothing to compact: ~%d tokens, and the target is ~%d", size, target), false)
		} else {
			a.shrink(ctx, t, request, target, trigger)
		}
		if ctx.Err() != nil {
			return StopCancelled, nil
		}
		if then.check() != nil {
			return StopAnswered, nil
		}
		return a.errandFor(then).run(ctx, t)
	}})
}

// shrink brings the request down toward target, and returns the size that it reached.
// The latest round stays whole if that fits under ceiling. Failures are told to the user.
func (a *Agent) shrink(ctx context.Context, t *turn, request providers.Request, target, ceiling int) int {
	before := a.ledger.real(request.Tokens())
	items, err := a.history.all()
	if err != nil {
		return before
	}
	// From here on, sizes are estimates and leave out the system prompt and the tools.
	fixed := request.Tokens() - tokensOf(items...)
	room := func(tokens int) int { return int(float64(tokens)/a.ledger.ratio()) - fixed }

	allowance := max(room(target)/5, minSummary)
	// The request in hand outlasts every summary, word for word.
	asked := latestRequest(items, room(ceiling)/3)
	reserved := allowance + tokensOf(asked)
	kept, dropped := dropOldOutput(items, room(target))
	dropped += cutNewOutput(a.setup.Load().Workspace, kept, room(ceiling)-reserved-allowance)
	summary, did := &sessions.Item{Kind: sessions.Summary}, fmt.Sprintf("dropped output of %d calls", dropped)

	cut := cutPoint(kept, room(target)-reserved, room(ceiling)-reserved)
	tail := kept[cut:]
	if slices.Contains(kept[:cut], asked) {
		tail = append([]*sessions.Item{asked}, tail...)
	}
	if size := tokensOf(kept...); size > room(target) && size-tokensOf(tail...) > allowance && !t.summaryFailed {
		a.emit(Activity{Text: "compacting"})
		if message, err := a.summarise(ctx, items[:cut], asked, allowance); err == nil {
			summary.Message, kept, did = message, tail, fmt.Sprintf("compacted %d earlier messages", len(kept)-len(tail))
		} else if ctx.Err() == nil {
			t.summaryFailed = true
			a.Notify("the conversation could not be summarised, and is kept: "+err.Error(), true)
		}
	}
	after := a.ledger.real(fixed + tokensOf(summary) + tokensOf(kept...))
	if after >= before || ctx.Err() != nil {
		return before
	}

	summary.At, summary.Shown = time.Now(), fmt.Sprintf("%s: ~%d → ~%d tokens, target ~%d", did, before, after, target)
	if err := a.history.write(
		func() error { return a.Log.Compact(summary, kept) },
		func([]*sessions.Item) []*sessions.Item { return append(extend(nil, summary), kept...) },
	); err != nil {
		a.Notify(err.Error(), true)
		return before
	}
	a.emit(Added{Item: summary})
	a.tally(func(s *sessions.State) { s.Context = after })
	a.report()
	return after
}

// minSummary is the fewest tokens that a summary is allowed.
const minSummary = 200
