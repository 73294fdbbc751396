package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"kicode/agent/gate"
	"kicode/providers"
	"kicode/sessions"
	"kicode/sessions/fatal"
)

// maxStalls is how many times in a row a reply that is no answer is asked for again.
const maxStalls = 3

// ErrFiltered ends a turn whose reply the endpoint withheld.
var ErrFiltered = errors.New("the endpoint's content filter ended the reply; put the request another way, or use another model")

// turn is what the loop remembers during one request of the user's.
type turn struct {
	started  time.Time
	requests int
	stalls   int
	// compactAfter holds back another summary, once one has failed, until the history has grown to it.
	compactAfter int
	// summaryFailed spares one request a second try at a summary, once compacting for it has failed.
	summaryFailed bool
	failures      failures
}

// converse is the loop: ask the model, run its calls, and repeat until it has answered.
func (a *Agent) converse(ctx context.Context, t *turn) (Stop, error) {
	for ctx.Err() == nil {
		if stop := a.overBudget(t); stop != "" {
			return stop, nil
		}
		if err := a.takeNews(ctx); err != nil {
			return StopError, err
		}
		reply, err := a.ask(ctx, t)
		if err != nil {
			return StopError, err
		}
		t.requests++

		switch {
		case len(reply.Message.Calls) > 0:
			t.stalls = 0
			if err = a.runCalls(ctx, t, reply.Message.Calls); err == nil && reply.Finish == providers.CutOff {
				err = a.remind("carry on", "Your reply was cut off at the output limit. Only the calls above ran: make the rest again.")
			}
		case reply.Finish == providers.Filtered:
			err = ErrFiltered
		case reply.Finish != providers.Finished || strings.TrimSpace(reply.Message.Text) == "":
			err = a.nudge(t, reply)
		case !a.inbox.hasNews():
			return StopAnswered, nil
		}
		if err != nil {
			return StopError, err
		}
	}
	return StopCancelled, nil
}

// nudge prepares to ask again after a reply that was cut short or empty.
func (a *Agent) nudge(t *turn, reply providers.Reply) error {
	problem, advice := "the model gave an empty reply", ""
	switch reply.Finish {
	case providers.CutOff:
		problem = "the reply was cut off at the endpoint's output limit"
		advice = "Your reply was cut off at the output limit. Go on from exactly where it ended, without repeating yourself. " +
			"A tool call that was cut did not run: make it again, in smaller parts."
		if reply.Message.Text == "" {
			advice = "Your reply was cut off at the output limit before it had any words or a whole tool call, so nothing ran. " +
				"Think more briefly, and split a large call into smaller ones."
		}
	case providers.Broken:
		problem = "the stream broke in the middle of the reply"
		advice = "The connection broke during your reply. Go on from exactly where it ended, without repeating yourself. " +
			"A tool call that was cut did not run: make it again."
	}
	if t.stalls++; t.stalls > maxStalls {
		return fmt.Errorf("%s, %d times in a row; send a message to try again", problem, t.stalls)
	}
	a.Notify(problem+"; asking again", false)
	if advice == "" || reply.Finish == providers.Broken && reply.Message.Text == "" {
		return nil
	}
	return a.remind("carry on", advice)
}

func (a *Agent) overBudget(t *turn) Stop {
	if spent, budget, over := a.root.ledger.exhausted(); over {
		a.note(fmt.Sprintf("token budget reached: %d of %d spent; raise it with /budget or --max-tokens", spent, budget))
		return StopTokenBudget
	}
	if limit := a.setup.Load().MaxTurns; limit > 0 && t.requests >= limit {
		a.note(fmt.Sprintf("turn budget reached after %d model turns; send a message to carry on, or raise maxTurns", limit))
		return StopTurnBudget
	}
	return ""
}

// remindOfMode tells the model the mode, unless that is what it last heard.
func (a *Agent) remindOfMode() error {
	items, err := a.history.all()
	if err != nil {
		return err
	}
	const topic = "mode "
	mode, told := a.setup.Load().Gate.Mode(), lastTopic(items, topic)
	switch {
	case told == topic+string(mode), told == "" && mode != gate.Plan:
		return nil
	case mode == gate.Plan:
		return a.remind(topic+string(mode), "Plan mode is on: the session is read-only, and changes will be refused. "+
			"Investigate, then set out what you would do.")
	}
	return a.remind(topic+string(mode), "Plan mode is off: you may change files and run commands again.")
}

// runTurn surrounds a turn with its bookkeeping, and tells the user why it ended if that is news.
func (a *Agent) runTurn(ctx context.Context, run func(context.Context, *turn) (Stop, error)) TurnEnded {
	a.emit(TurnStarted{})
	a.warned.Clear()
	if _, err := a.history.all(); err != nil {
		// Nothing may be written to a log that cannot be read.
		a.Notify(err.Error(), true)
		return TurnEnded{Stop: StopError, Err: err}
	}
	stop, err := StopError, error(nil)
	func() {
		// One tab's bug must not take the others, or the terminal, with it.
		defer fatal.Catch(&err)
		stop, err = run(ctx, &turn{started: time.Now()})
	}()
	if errors.As(err, new(*fatal.Panic)) {
		a.history.forget() // reading it again answers any call that the bug left open
	}
	switch {
	case stop != StopAnswered && ctx.Err() != nil:
		stop, err = StopCancelled, nil
		a.note("turn cancelled")
	case err != nil:
		err = a.root.Fatal(err)
		a.note(err.Error())
	}
	if setup := a.setup.Load(); a == a.root && stop != StopCancelled {
		if complaint := setup.Hooks.TurnEnd(ctx, string(stop)); complaint != "" {
			a.Notify(complaint, true)
		}
	}
	if failed := a.Update(func(*sessions.State) {}); failed != nil && err == nil {
		a.Notify("the session's totals could not be saved: "+failed.Error(), true)
	}
	return TurnEnded{Stop: stop, Err: err}
}
