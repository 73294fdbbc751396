package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"kicode/providers"
	"kicode/sessions"
)

const (
	// maxOverflows bounds the compactions that one request may cause.
	maxOverflows = 3
	// overflowStep divides what is sent when a smaller request has overflowed too, so that an unknown window is soon found.
	overflowStep = 3
)

// request asks for what follows items.
func (a *Agent) request(ctx context.Context, items []*sessions.Item) providers.Request {
	window := a.setup.Load().Model.Window()
	request := providers.Request{
		System:       a.systemPrompt(window),
		Messages:     messagesOf(items),
		Effort:       a.root.Status().Variant,
		Conversation: a.Log.ID(),
	}
	for _, tool := range a.offered(ctx, window) {
		request.Tools = append(request.Tools, tool.ToolSpec)
	}
	return request
}

// ask gets the next reply and adds it to the conversation, compacting first where it has to.
func (a *Agent) ask(ctx context.Context, t *turn) (providers.Reply, error) {
	t.summaryFailed = false
	for overflows := 0; ; {
		// A compaction may have taken the last reminder with it.
		if err := a.remindOfMode(); err != nil {
			return providers.Reply{}, err
		}
		items, err := a.history.all()
		if err != nil {
			return providers.Reply{}, err
		}
		request := a.request(ctx, items)
		if a.compactIfFull(ctx, t, request) {
			continue
		}
		reply, err := a.stream(ctx, t, request)

		refusal := overflowOf(err)
		if refusal == nil {
			return reply, err
		}
		overflows++
		if overflows <= maxOverflows && a.request(ctx, items).Tokens() < request.Tokens() {
			continue // the window is known now, and the prompt and the tools suit it
		}
		if !a.setup.Load().Compaction.Enabled {
			return reply, fmt.Errorf("%w; the context is full and compaction is off, so use /compact or /clear", err)
		}
		if overflows > maxOverflows || !a.compactAfterOverflow(ctx, t, request, refusal.Window, overflows > 1) {
			return reply, fmt.Errorf("%w; compacting cannot make the context fit, so send less or use a model with a larger window", err)
		}
	}
}

// overflowOf returns the refusal in err, if it says that a request did not fit.
func overflowOf(err error) *providers.Error {
	if refusal, ok := errors.AsType[*providers.Error](err); ok && refusal.Kind == providers.Overflow {
		return refusal
	}
	return nil
}

// stream makes one request. Whatever words arrive are kept, even if it then fails.
func (a *Agent) stream(ctx context.Context, t *turn, request providers.Request) (providers.Reply, error) {
	setup := a.setup.Load()
	saver := partialSaver{log: a.Log, keys: setup.Workspace.Keys}
	var first, lastThought time.Time
	reply, err := setup.Model.Stream(ctx, request, func(delta providers.Delta) {
		if first.IsZero() && delta.Kind <= providers.DeltaCall {
			first = time.Now()
		}
		switch delta.Kind {
		case providers.DeltaText:
			saver.add(delta.Text, "")
			a.emit(Text{delta.Text})
		case providers.DeltaReasoning:
			lastThought = time.Now()
			saver.add("", delta.Text)
			a.emit(Thought{delta.Text})
		case providers.DeltaCall:
			a.emit(Activity{Text: "preparing " + delta.Text})
		default:
			a.relay(delta)
		}
	})
	saver.stop()

	estimate := request.Tokens()
	a.ledger.calibrate(estimate, reply.Usage.Input)
	used := a.ledger.real(estimate + reply.Message.Tokens())
	a.tally(func(s *sessions.State) { s.Context = used })
	a.charge(request, reply)
	if m := reply.Message; m.Text == "" && m.Reasoning == nil && len(m.Calls) == 0 {
		return reply, err
	}

	stats := &sessions.Stats{Mode: string(setup.Gate.Mode()), Model: reply.Model, Usage: reply.Usage, Turn: time.Since(t.started)}
	if !first.IsZero() {
		stats.Writing = time.Since(first)
	}
	if !lastThought.IsZero() {
		stats.Thinking = lastThought.Sub(first)
	}
	if failed := a.add(&sessions.Item{Kind: sessions.Reply, Message: a.redactedReply(reply.Message), Stats: stats}); failed != nil {
		return reply, failed
	}
	return reply, err
}

// relay passes on news about getting a reply.
func (a *Agent) relay(delta providers.Delta) {
	switch delta.Kind {
	case providers.DeltaNote:
		a.Notify(delta.Text, false)
	case providers.DeltaWait:
		a.emit(Activity{Text: a.redact(delta.Text), Until: delta.Until})
	}
}

func (a *Agent) redactedReply(m providers.Message) *providers.Message {
	m.Role, m.Text, m.Calls = providers.Assistant, a.redact(m.Text), slices.Clone(m.Calls)
	for i, call := range m.Calls {
		m.Calls[i].Args, m.Calls[i].Problem = []byte(a.redact(string(call.Args))), a.redact(call.Problem)
	}
	if m.Reasoning != nil {
		reasoning := *m.Reasoning
		reasoning.Text, reasoning.Blocks = a.redact(reasoning.Text), []byte(a.redact(string(reasoning.Blocks)))
		if len(reasoning.Blocks) == 0 {
			reasoning.Blocks = nil
		}
		m.Reasoning = &reasoning
	}
	return &m
}

// Aside answers a question from the conversation so far. Only its cost is recorded.
func (a *Agent) Aside(ctx context.Context, question string, words func(text string)) error {
	items, err := a.history.all()
	if err != nil {
		return err
	}
	request := a.request(ctx, settled(items))
	request.NoCalls = true
	request.Messages = append(request.Messages,
		userMessage("A side question. Answer it briefly from what you already know, without tools:\n"+a.redact(question)))
	reply, err := a.setup.Load().Model.Stream(ctx, request, func(delta providers.Delta) {
		if delta.Kind == providers.DeltaText {
			words(delta.Text)
		}
	})
	a.charge(request, reply)
	return err
}
