package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"kicode/agent"
	"kicode/providers"
	"kicode/sessions"
	"kicode/tools"
)

const (
	// maxReply bounds the words, and the thoughts, between two calls.
	maxReply = 256 << 10
	// maxOpen bounds the calls that are followed at once.
	maxOpen = 256
)

// turn is one prompt in hand. The worker's lock guards it.
type turn struct {
	ctx    context.Context
	cancel context.CancelFunc

	heard         time.Time
	text, thought strings.Builder
	answer        string // the last words that were not empty
	calls         []*call
	asking        int
	approvals     sync.WaitGroup
}

func (w *worker) begin(ctx context.Context, prompt string) *turn {
	t := &turn{heard: time.Now()}
	t.ctx, t.cancel = context.WithCancel(ctx)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.turn = t
	w.Emit(agent.TurnStarted{})
	w.add(&sessions.Item{Kind: sessions.Prompt, Message: &providers.Message{Role: providers.User, Text: w.redact(prompt)}})
	return t
}

// conclude closes whatever the harness left open, and returns its answer.
func (w *worker) conclude(t *turn, err error) string {
	w.mu.Lock()
	w.turn = nil
	for len(t.calls) > 0 {
		w.finish(t, t.calls[0], err != nil)
	}
	w.endReply(t)
	w.mu.Unlock()
	t.cancel()
	t.approvals.Wait()

	ended := agent.TurnEnded{Stop: agent.StopAnswered}
	if errors.Is(err, context.Canceled) {
		ended.Stop = agent.StopCancelled
	} else if err != nil {
		ended = agent.TurnEnded{Stop: agent.StopError, Err: err}
		w.add(&sessions.Item{Kind: sessions.Note, Shown: err.Error()})
	}
	w.Emit(ended)
	return t.answer
}

// quiet is how long the harness has said nothing, and how long it may. Waiting for the user does not count.
func (w *worker) quiet(t *turn) (quiet, limit time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case t.asking > 0:
		return 0, w.patience.silence
	case len(t.calls) > 0:
		return time.Since(t.heard), w.patience.call
	}
	return time.Since(t.heard), w.patience.silence
}

func (w *worker) add(item *sessions.Item) {
	w.seq++
	item.Seq, item.At = w.seq, time.Now()
	w.Emit(agent.Added{Item: item})
}

func (w *worker) update(u sdk.SessionUpdate) {
	w.mu.Lock()
	defer w.mu.Unlock()
	t := w.turn
	if t == nil {
		return
	}
	t.heard = time.Now()
	switch {
	case u.AgentMessageChunk != nil:
		if text := extend(&t.text, u.AgentMessageChunk.Content); text != "" {
			w.Emit(agent.Text{Text: w.redact(text)})
		}
	case u.AgentThoughtChunk != nil:
		if text := extend(&t.thought, u.AgentThoughtChunk.Content); text != "" {
			w.Emit(agent.Thought{Text: w.redact(text)})
		}
	case u.Notice != nil:
		w.Emit(agent.Notice{Text: w.redact(u.Notice.Title), Warning: u.Notice.Severity != sdk.NoticeSeverityInfo})
	case u.ToolCall != nil && len(t.calls) < maxOpen:
		c := u.ToolCall
		w.start(t, call{id: c.ToolCallId, title: c.Title, kind: c.Kind, input: c.RawInput, locations: c.Locations, content: c.Content})
		w.advance(t, t.find(c.ToolCallId), c.Status)
	case u.ToolCallUpdate != nil:
		if c := t.find(u.ToolCallUpdate.ToolCallId); c != nil {
			next := u.ToolCallUpdate
			c.apply(sdk.ToolCallUpdate{Title: next.Title, Kind: next.Kind, RawInput: next.RawInput, Locations: next.Locations, Content: next.Content})
			status, _ := next.Status.Value()
			w.advance(t, c, status)
		}
	}
}

// extend adds what there is room for of a chunk, and returns that.
func extend(reply *strings.Builder, block sdk.ContentBlock) string {
	room := maxReply - reply.Len()
	if block.Text == nil || room < 0 {
		return ""
	}
	text := block.Text.Text
	if len(text) > room {
		text = strings.ToValidUTF8(text[:room], "") + fmt.Sprintf("\n[the rest was over the limit of %d KiB]", maxReply>>10)
	}
	reply.WriteString(text)
	return text
}

func (w *worker) endReply(t *turn) {
	if t.text.Len()+t.thought.Len() == 0 {
		return
	}
	message := &providers.Message{Role: providers.Assistant, Text: w.redact(t.text.String())}
	if t.thought.Len() > 0 {
		message.Reasoning = &providers.Reasoning{Text: w.redact(t.thought.String())}
	}
	t.answer = cmp.Or(strings.TrimSpace(message.Text), t.answer)
	t.text.Reset()
	t.thought.Reset()
	w.add(&sessions.Item{Kind: sessions.Reply, Message: message, Stats: &sessions.Stats{Model: w.Name}})
}

func (t *turn) find(id sdk.ToolCallId) *call {
	if i := slices.IndexFunc(t.calls, func(c *call) bool { return c.id == id }); i >= 0 {
		return t.calls[i]
	}
	return nil
}

// start opens a call. Some agents announce one again once they have its arguments.
func (w *worker) start(t *turn, c call) {
	if known := t.find(c.id); known != nil {
		c.started = known.started
		*known = c
		return
	}
	w.endReply(t)
	c.started = time.Now()
	t.calls = append(t.calls, &c)
	tool, kind := c.tool()
	w.Emit(agent.CallStarted{ID: string(c.id), Tool: tool, Kind: kind, Title: w.redact(c.subject()), Paths: c.paths(w.Dir)})
}

func (w *worker) advance(t *turn, c *call, status sdk.ToolCallStatus) {
	if status == sdk.ToolCallStatusCompleted || status == sdk.ToolCallStatusFailed {
		w.finish(t, c, status == sdk.ToolCallStatusFailed)
	}
}

func (w *worker) finish(t *turn, c *call, failed bool) {
	t.calls = slices.DeleteFunc(t.calls, func(other *call) bool { return other == c })
	tool, _ := c.tool()
	card := &sessions.Card{Tool: tool, Title: w.redact(c.subject()), Failed: failed, Elapsed: time.Since(c.started)}
	for _, change := range c.changes(w.Dir) {
		card.Diff += w.redact(change.Diff)
	}
	card.Diff = fmt.Sprintf("%.*s", maxReply, card.Diff)
	w.add(&sessions.Item{Kind: sessions.Result, Card: card, Message: &providers.Message{Role: providers.Tool,
		CallID: string(c.id), Text: fmt.Sprintf("%.*s", tools.MaxResult, w.redact(c.text())), Failed: failed}})
}
