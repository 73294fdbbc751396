package agent

import (
	"context"
	"slices"

	"kicode/providers"
	"kicode/sessions"
)

// Share is a part of what fills the window, in estimated tokens.
type Share struct {
	Name   string
	Tokens int
}

// Breakdown says what the next request would be made of, and the size at which it would be compacted.
func (a *Agent) Breakdown(ctx context.Context) (shares []Share, compactsAt int, err error) {
	items, err := a.history.all()
	if err != nil {
		return nil, 0, err
	}
	add := func(name string, estimate int) {
		i := slices.IndexFunc(shares, func(s Share) bool { return s.Name == name })
		if i < 0 {
			i, shares = len(shares), append(shares, Share{Name: name})
		}
		shares[i].Tokens += estimate
	}
	request := a.request(ctx, nil)
	add("System prompt and instructions", providers.Request{System: request.System}.Tokens())
	add("Tool definitions", providers.Request{Tools: request.Tools}.Tokens())
	for _, item := range items {
		switch tokens := tokensOf(item); {
		case tokens == 0:
		case item.Card != nil:
			add("Output of "+item.Card.Tool, tokens)
		case item.Kind == sessions.Reply:
			add("Replies and calls", tokens)
		case item.Kind == sessions.Prompt || item.Kind == sessions.Steer:
			add("Your messages", tokens)
		default:
			add("Checkpoint and reminders", tokens)
		}
	}
	for i := range shares {
		shares[i].Tokens = a.ledger.real(shares[i].Tokens)
	}
	if setup := a.setup.Load(); setup.Compaction.Enabled {
		compactsAt, _ = setup.Compaction.limits(setup.Model.Window())
	}
	return shares, compactsAt, nil
}
