// Package harness runs another ACP agent as a subagent.
package harness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"kicode/agent"
	"kicode/agent/config"
	"kicode/agent/link"
	"kicode/providers/secrets"
)

// nestedVariable is set for every harness, and so for all that it starts.
const nestedVariable = "KICODE_HARNESS"

// Nested reports whether this program runs under a harness. It must then start none, or there would be no end to them.
func Nested() bool { return os.Getenv(nestedVariable) != "" }

// patience is how long a harness may take.
type patience struct {
	start   time.Duration // to open its session
	silence time.Duration // to say anything
	call    time.Duration // to say anything while a call of its own runs
	settle  time.Duration // to stop once it is told to
}

// Options describe one harness.
type Options struct {
	config.Harness
	Name    string
	Version string // kicode's
	Keys    *secrets.Keys
}

// New returns the function that starts a harness.
func New(options Options) agent.Harness {
	return func(ctx context.Context, liaison agent.Liaison) (agent.Worker, error) {
		return start(ctx, options, liaison, patience{start: 30 * time.Second, silence: 10 * time.Minute, call: time.Hour, settle: 5 * time.Second})
	}
}

// worker is a running harness and its one session.
type worker struct {
	Options
	agent.Liaison
	patience patience
	child    *child
	session  sdk.SessionId
	// passed holds what {env:NAME} stood for, to keep it out of the conversation.
	passed secrets.Keys

	mu   sync.Mutex
	turn *turn // nil between prompts
	seq  int64
}

func start(ctx context.Context, options Options, liaison agent.Liaison, patience patience) (agent.Worker, error) {
	w := &worker{Options: options, Liaison: liaison, patience: patience}
	if err := w.spawn(); err != nil {
		return nil, fmt.Errorf("the harness %q could not start: %w", w.Name, err)
	}
	limit, cancel := context.WithTimeout(ctx, patience.start)
	defer cancel()
	err := w.handshake(limit)
	switch {
	case err == nil:
		return w, nil
	case ctx.Err() != nil:
		w.child.end()
		return nil, ctx.Err()
	case limit.Err() != nil:
		err = fmt.Errorf("it opened no session within %s; check that its command speaks ACP on stdio", patience.start)
	}
	return nil, w.fail(err)
}

func (w *worker) handshake(ctx context.Context) error {
	var hello sdk.InitializeResponse
	// With notices, what the agent says in its own voice stays out of its answer.
	abilities := sdk.ClientCapabilities{Session: &sdk.ClientSessionCapabilities{Notices: &sdk.NoticeCapabilities{}}}
	if err := w.child.Call(sdk.AgentMethodInitialize, sdk.InitializeRequest{ProtocolVersion: link.Version,
		ClientInfo: &sdk.Implementation{Name: link.Name, Version: w.Version}, ClientCapabilities: abilities})(ctx, &hello); err != nil {
		return err
	}
	if hello.ProtocolVersion != link.Version {
		return fmt.Errorf("it speaks version %d of ACP, and kicode speaks %d", hello.ProtocolVersion, link.Version)
	}
	var opened struct{ SessionID sdk.SessionId }
	err := w.child.Call(sdk.AgentMethodSessionNew, sdk.NewSessionRequest{Cwd: w.Dir})(ctx, &opened)
	w.session = opened.SessionID
	return err
}

// fail ends the child, and explains why with what it last printed.
func (w *worker) fail(why error) error {
	exited := w.child.end()
	if code, _ := w.child.Wait(); exited && errors.Is(why, link.ErrClosed) {
		why = fmt.Errorf("it exited with code %d", code)
	}
	if last := w.child.printed.Lines(); last != "" {
		why = fmt.Errorf("%w; it last printed: %s", why, last)
	}
	return w.explain(why)
}

func (w *worker) explain(why error) error {
	return fmt.Errorf("the harness %q failed: %s", w.Name, w.redact(why.Error()))
}

func (w *worker) redact(text string) string { return w.passed.Redact(w.Keys.Redact(text)) }

// Work runs one prompt.
func (w *worker) Work(ctx context.Context, prompt string) (string, error) {
	t := w.begin(ctx, prompt)
	err := w.await(t, prompt)
	return w.conclude(t, err), err
}

func (w *worker) await(t *turn, prompt string) error {
	var response struct{ StopReason sdk.StopReason }
	answered, written := make(chan error, 1), make(chan struct{})
	// A child that has stopped reading holds up a write until it is ended.
	go func() {
		wait := w.child.Call(sdk.AgentMethodSessionPrompt, sdk.PromptRequest{SessionId: w.session, Prompt: []sdk.ContentBlock{sdk.TextBlock(prompt)}})
		close(written)
		answered <- wait(context.Background(), &response)
	}()
	for {
		quiet, limit := w.quiet(t)
		if quiet >= limit {
			return w.fail(fmt.Errorf("it said nothing for %s", limit))
		}
		select {
		case err := <-answered:
			return w.outcome(response.StopReason, err)
		case <-time.After(min(limit-quiet, w.patience.silence)):
		case <-t.ctx.Done():
			go func() {
				<-written
				w.child.Notify(sdk.AgentMethodSessionCancel, sdk.CancelNotification{SessionId: w.session})
			}()
			select {
			case <-answered: //nolint:errcheck // the cancellation is the outcome, whatever the child says
			case <-time.After(w.patience.settle):
				w.child.end()
			}
			return t.ctx.Err()
		}
	}
}

func (w *worker) outcome(reason sdk.StopReason, err error) error {
	switch {
	case errors.Is(err, link.ErrClosed):
		return w.fail(err)
	case err != nil:
		return w.explain(err)
	case reason != sdk.StopReasonEndTurn:
		return w.explain(fmt.Errorf("it stopped before it had answered (%s)", reason))
	}
	return nil
}

// Close ends the harness and all that it started.
func (w *worker) Close() error {
	w.child.end()
	return nil
}

// handle takes what the child sends, in order.
func (w *worker) handle(r *link.Request) {
	switch r.Method {
	case sdk.ClientMethodSessionUpdate:
		// An update of a kind that is newer than kicode is only a sign of life.
		var params struct{ Update sdk.SessionUpdate }
		_ = r.Decode(&params)
		w.update(params.Update)
	case sdk.ClientMethodSessionRequestPermission:
		w.permit(r)
	default:
		r.Refuse(link.UnknownMethod.Errorf("kicode has no method %q", r.Method))
	}
}
