package repair

import (
	"context"
	"strings"

	"kicode/providers"
)

type forgiving struct{ providers.Model }

// Calls returns a Model whose replies have call ids that are unique in the
// conversation, and whose calls written as text at the end of a reply are real
// calls. Text that may be a call is held back, and emitted only if it is not one.
func Calls(model providers.Model) providers.Model { return forgiving{model} }

func (f forgiving) Stream(ctx context.Context, req providers.Request, emit func(providers.Delta)) (providers.Reply, error) {
	if req.NoCalls || len(req.Tools) == 0 {
		reply, err := f.Model.Stream(ctx, req, emit)
		UniqueIDs(reply.Message.Calls, req.Messages)
		return reply, err
	}
	filter := textFilter{tools: req.Tools, emit: emit}
	reply, err := f.Model.Stream(ctx, req, func(delta providers.Delta) {
		if delta.Kind == providers.DeltaText {
			filter.add(delta.Text)
		} else {
			emit(delta)
		}
	})
	message := &reply.Message
	calls, length := filter.end()
	message.Text = message.Text[:max(0, len(message.Text)-length)]
	// Beside real calls, the text is their echo. In a reply that was cut short, it may be incomplete.
	if err == nil && reply.Finish == providers.Finished && len(message.Calls) == 0 {
		if len(calls) == 0 && message.Reasoning != nil && strings.TrimSpace(message.Text) == "" {
			calls = callsEnding(message.Reasoning.Text, req.Tools)
		}
		message.Calls = calls
		for _, call := range calls {
			emit(providers.Delta{Kind: providers.DeltaCall, Text: call.Name})
		}
	}
	UniqueIDs(message.Calls, req.Messages)
	return reply, err
}

// callsEnding finds the calls of a model that never left its reasoning to make them.
func callsEnding(reasoning string, tools []providers.ToolSpec) []providers.Call {
	filter := textFilter{tools: tools, emit: func(providers.Delta) {}}
	filter.add(reasoning)
	calls, _ := filter.end()
	return calls
}
