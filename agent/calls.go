package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"kicode/providers"
	"kicode/sessions"
	"kicode/tools"
)

const (
	// maxTogether is how many calls of one reply run at once.
	maxTogether = 16
	// minResult is the least that a result is cut to, however small the window.
	minResult = 1500
)

// call is a model's call on its way to a result.
type call struct {
	providers.Call
	action *tools.Action
	err    error // why there is no action
	limit  int   // bytes of result
	// started is when the gate let it through.
	started time.Time
}

// prepare finds the tool and checks the arguments. Its Name is then the real tool's.
func prepare(offered []tools.Tool, made providers.Call, limit int) *call {
	c := &call{Call: made, limit: limit}
	tool, found := tools.Find(offered, made.Name)
	switch {
	case made.Problem != "":
		c.err = fmt.Errorf("the call was not run: %s", made.Problem)
	case !found:
		c.err = fmt.Errorf("there is no tool named %q; the tools are %s", made.Name, strings.Join(namesOf(offered), ", "))
	default:
		c.Name = tool.Name
		c.action, c.err = tool.Prepare(made.Args)
	}
	if c.err != nil {
		c.action = &tools.Action{Kind: tools.KindInternal}
	} else if c.action.Name != "" {
		c.Name = c.action.Name
	}
	return c
}

// joins reports whether two calls may run at once: both only read, or both delegate.
func (c *call) joins(other *call) bool {
	return c.action.Concurrent && other.action.Concurrent && (c.Name == taskName) == (other.Name == taskName)
}

// resultLimit gives one result a quarter of the window, and those of one reply half of it.
func (a *Agent) resultLimit(calls int) int {
	window := float64(a.setup.Load().Model.Window()*providers.BytesPerToken) / a.ledger.ratio()
	return min(max(int(window)/max(4, 2*calls), minResult), tools.MaxResult)
}

// runCalls answers every call of a reply, in order, even once the turn is cancelled.
func (a *Agent) runCalls(ctx context.Context, t *turn, made []providers.Call) error {
	offered, limit := a.callable(ctx), a.resultLimit(len(made))
	var touched []string
	t.failures.round++
	for len(made) > 0 {
		// A batch is prepared only now, since the calls before it may have changed what its paths mean.
		batch := []*call{prepare(offered, made[0], limit)}
		for len(batch) < min(len(made), maxTogether) && batch[0].action.Concurrent {
			next := prepare(offered, made[len(batch)], limit)
			if !next.joins(batch[0]) {
				break
			}
			batch = append(batch, next)
		}
		made = made[len(batch):]

		results := make([]chan *sessions.Item, len(batch))
		for i, c := range batch {
			results[i] = make(chan *sessions.Item, 1)
			a.announce(c)
			if len(batch) == 1 {
				results[i] <- a.answer(ctx, c)
			} else {
				go func() { results[i] <- a.answer(ctx, c) }()
			}
		}
		var err error
		for i, c := range batch {
			item := <-results[i]
			if item.Message.Text += t.failures.note(c, item); !item.Message.Failed {
				touched = slices.Concat(touched, c.action.Reads, c.action.Writes)
			}
			if err == nil {
				err = a.add(item)
			}
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(t.failures.stuck, a.remindOfNested(touched))
}

func (a *Agent) announce(c *call) {
	a.root.tally(func(s *sessions.State) { s.Calls++ })
	paths := c.action.Writes
	if paths == nil {
		paths = c.action.Reads
	}
	a.emit(CallStarted{ID: c.ID, Tool: c.Name, Kind: c.action.Kind, Title: a.redact(c.action.Title), Paths: paths,
		Detachable: c.action.Detachable})
}

// answer runs a call and makes its Result.
func (a *Agent) answer(ctx context.Context, c *call) *sessions.Item {
	result, err := a.perform(ctx, c, func(text string) { a.emit(CallOutput{ID: c.ID, Text: text}) })
	text, card := a.describe(c, result, err)
	if !c.started.IsZero() {
		card.Elapsed = time.Since(c.started)
	}
	return &sessions.Item{Kind: sessions.Result, Card: card,
		Message: &providers.Message{Role: providers.Tool, CallID: c.ID, Text: text, Media: result.Media, Failed: err != nil}}
}

// describe is the one step that caps and redacts what a call produced.
func (a *Agent) describe(c *call, result tools.Result, err error) (string, *sessions.Card) {
	text := result.Text
	if errors.Is(err, context.Canceled) {
		err, result.Outcome = errors.New("the user stopped this call"), "stopped"
	}
	if err != nil {
		text = strings.TrimSpace("Error: " + strings.TrimSuffix(err.Error(), text) + "\n" + text)
	} else if strings.TrimSpace(text) == "" {
		text = "(no output)"
	}
	card := &sessions.Card{Tool: c.Name, Title: a.redact(c.action.Title), Outcome: a.redact(result.Outcome),
		Diff: clip(a.redact(result.Diff), maxDiff), Failed: err != nil || result.Troubled, Child: result.Session, Steps: result.Steps}
	return a.setup.Load().Workspace.Cap(text, c.limit), card
}

// maxDiff bounds the diff that is stored for the screen.
const maxDiff = 256 << 10

// remindOfNested brings in the instructions of folders that the model has just entered.
func (a *Agent) remindOfNested(paths []string) error {
	for _, path := range paths {
		for _, file := range a.setup.Load().Nested(path) {
			items, err := a.history.all()
			if topic := "instructions " + file.Path; err == nil && lastTopic(items, topic) == "" {
				err = a.remind(topic, file.within(a.resultLimit(1)))
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
