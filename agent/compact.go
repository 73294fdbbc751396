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
	after := a.shrink(ctx, request, target, trigger)
	// When that was not enough, trying again before every request would only cost more.
	t.compactAfter = after + window/10
	return after < size
}

// compactAfterOverflow reports whether it freed anything.
func (a *Agent) compactAfterOverflow(ctx context.Context, request providers.Request, window int) bool {
	setup := a.setup.Load()
	size := a.ledger.real(request.Tokens())
	// The endpoint has just shown that this much does not fit, whatever we estimate.
	trigger, target := setup.Compaction.limits(min(cmp.Or(window, setup.Model.Window()), size))
	return a.shrink(ctx, request, target, trigger) < size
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
			a.shrink(ctx, request, target, trigger)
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
func (a *Agent) shrink(ctx context.Context, request providers.Request, target, ceiling int) int {
	before := a.ledger.real(request.Tokens())
	items, err := a.history.all()
	if err != nil {
		return before
	}
	// From here on, sizes are estimates and leave out the system prompt and the tools.
	fixed := request.Tokens() - tokensOf(items...)
	room := func(tokens int) int { return int(float64(tokens)/a.ledger.ratio()) - fixed }

	kept, dropped := dropOldOutput(items, room(target))
	summary, did := &sessions.Item{Kind: sessions.Summary}, fmt.Sprintf("dropped the output of %d old calls", dropped)
	allowance := max(room(target)/5, minSummary)
	cut := cutPoint(kept, room(target)-allowance, room(ceiling)-allowance)
	if tokensOf(kept...) > room(target) && tokensOf(kept[:cut]...) > allowance {
		a.emit(Activity{Text: "compacting"})
		if message, err := a.summarise(ctx, items[:cut], allowance); err == nil {
			summary.Message, kept, did = message, kept[cut:], fmt.Sprintf("compacted %d earlier messages", cut)
		} else if ctx.Err() == nil {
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

// repeatable are the tools whose output the model can have again by asking.
var repeatable = []string{"read", "grep", "glob", "fetch"}

// dropOldOutput replaces results that can be had again, oldest first, until
// the items fit. Those that the model has not seen yet are spared.
func dropOldOutput(items []*sessions.Item, room int) (kept []*sessions.Item, dropped int) {
	kept = slices.Clone(items)
	size := tokensOf(items...)
	for i, item := range items[:lastRound(items)] {
		if size <= room {
			break
		}
		if item.Kind != sessions.Result || item.Card == nil || !slices.Contains(repeatable, item.Card.Tool) {
			continue
		}
		stub, message := *item, *item.Message
		message.Text, message.Media = "[Old output dropped to save room. Call the tool again if you need it.]", nil
		stub.Message = &message
		if saved := tokensOf(item) - tokensOf(&stub); saved > 0 {
			kept[i], size, dropped = &stub, size-saved, dropped+1
		}
	}
	return kept, dropped
}

// lastRound is where the part begins that the model has yet to act on: its latest calls, or the latest prompt.
func lastRound(items []*sessions.Item) int {
	for i, item := range slices.Backward(items) {
		if item.Kind == sessions.Reply || item.Kind == sessions.Prompt {
			return i
		}
	}
	return 0
}

// cutPoint returns where the longest tail that fits room begins: at a prompt
// if one will do, else at a reply, and never between a call and its result.
// Failing both, the last round is kept if it fits ceiling, and a prompt always is.
func cutPoint(items []*sessions.Item, room, ceiling int) int {
	size, atPrompt, atReply := 0, -1, -1
	for i, item := range slices.Backward(items) {
		if size += tokensOf(item); size > room {
			break
		}
		switch item.Kind {
		case sessions.Prompt:
			atPrompt = i
		case sessions.Reply:
			atReply = i
		}
	}
	switch last := lastRound(items); {
	case atPrompt >= 0:
		return atPrompt
	case atReply >= 0:
		return atReply
	case len(items) > 0 && (items[last].Kind == sessions.Prompt || tokensOf(items[last:]...) <= ceiling):
		return last
	}
	return len(items)
}
