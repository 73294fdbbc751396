package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"kicode/providers"
	"kicode/sessions"
	"kicode/tools"
)

// Shell runs the user's own command, which needs no approval, and adds its output to the conversation.
func (a *Agent) Shell(command string) {
	a.enqueue(errand{Prompt{Text: "!" + command}, func(ctx context.Context, t *turn) (Stop, error) {
		args, err := json.Marshal(map[string]string{"command": command})
		if err != nil {
			return StopError, err
		}
		id := fmt.Sprintf("user-%d", t.started.UnixNano())
		c := prepare(a.setup.Load().tools(), providers.Call{ID: id, Name: "bash", Args: args}, a.resultLimit(1))
		if c.err != nil {
			return StopError, c.err
		}
		a.emit(CallStarted{ID: id, Tool: c.Name, Kind: c.action.Kind, Title: a.redact(c.action.Title)})
		// As in the background, there is no time limit: the user can stop it.
		unlimited := make(chan struct{})
		close(unlimited)
		result, err := c.action.Run(ctx, tools.Runtime{Limit: c.limit, Detached: unlimited,
			Progress: func(text string) { a.emit(CallOutput{ID: id, Text: text}) }})
		text, card := a.describe(c, result, err)
		card.Elapsed = time.Since(t.started)
		message := userMessage(fmt.Sprintf("I ran this command myself:\n$ %s\n%s", a.redact(command), text))
		card.Call = id
		if err := a.add(&sessions.Item{Kind: sessions.Report, Card: card, Shown: text, Message: message}); err != nil {
			return StopError, err
		}
		return StopAnswered, nil
	}})
}
