package acp

import (
	"context"
	"errors"
	"fmt"

	sdk "github.com/coder/acp-go-sdk"

	"kicode/agent"
	"kicode/agent/host"
	"kicode/agent/link"
)

const compactCommand = "compact"

// turn is the prompts that wait for the agent to go idle. A second one steers the first, and both end together.
type turn struct {
	prompts   []*link.Request
	ended     agent.TurnEnded
	cancelled bool
	// watches counts the waits for the agent to go idle. Only the latest is believed.
	watches int
	// abandon ends the expansion of a command; nil when there is none.
	abandon context.CancelFunc
}

func (s *session) prompt(r *link.Request) error {
	d, err := s.compose(r)
	if err != nil {
		return err
	}
	if _, err := s.live.Routes(); err != nil {
		s.host.Reload() // the user may have done what the last error said
	}
	name, arguments, isCommand := host.SplitCommand(d.typed)
	switch {
	case s.turn.abandon != nil:
		return agent.ErrBusy
	case isCommand && name == compactCommand:
		if err := s.live.CompactThen(d.prompt(arguments, arguments)); err != nil {
			return err
		}
		s.await(r)
	case isCommand:
		s.expand(r, d)
	default:
		return s.submit(r, d.prompt(d.typed, d.typed))
	}
	return nil
}

// expand works apart from the queue, since a command may come from a slow MCP server.
func (s *session) expand(r *link.Request, d draft) {
	ctx, abandon := context.WithCancel(s.life)
	stop := context.AfterFunc(ctx, func() { r.Reply(sdk.PromptResponse{StopReason: sdk.StopReasonCancelled}) })
	s.turn.abandon = abandon
	s.chores.Go(func() {
		expanded, _, err := s.live.Expand(ctx, d.typed)
		s.post(func() {
			if ctx.Err() != nil || !stop() {
				return
			}
			abandon()
			s.turn.abandon = nil
			if err == nil {
				err = s.submit(r, d.prompt(expanded.Text, d.typed))
			}
			if err != nil {
				r.Refuse(err)
			}
		})
	})
}

func (s *session) submit(r *link.Request, prompt agent.Prompt) error {
	err := s.live.Send(prompt)
	if err == nil {
		s.await(r)
	}
	return err
}

func (s *session) await(r *link.Request) {
	if s.turn.cancelled {
		s.settle() // the prompts before this one were cancelled, and it was not
	}
	s.turn.prompts = append(s.turn.prompts, r)
	s.watch()
}

func (s *session) watch() {
	s.turn.watches++
	watch := s.turn.watches
	s.chores.Go(func() {
		s.live.Wait()
		s.post(func() {
			if watch == s.turn.watches {
				s.showCommands()
				s.settle()
			}
		})
	})
}

// settle answers the waiting prompts by how the last turn ended.
func (s *session) settle() {
	reason := sdk.StopReasonEndTurn
	switch stop := s.turn.ended.Stop; {
	case s.turn.cancelled || stop == agent.StopCancelled:
		reason = sdk.StopReasonCancelled
	case stop == agent.StopTurnBudget:
		reason = sdk.StopReasonMaxTurnRequests
	case stop == agent.StopTokenBudget:
		reason = sdk.StopReasonMaxTokens
	case errors.Is(s.turn.ended.Err, agent.ErrFiltered):
		reason = sdk.StopReasonRefusal
	}
	for _, r := range s.turn.prompts {
		if err := s.turn.ended.Err; err != nil && reason == sdk.StopReasonEndTurn {
			r.Refuse(err)
		} else {
			r.Reply(sdk.PromptResponse{StopReason: reason})
		}
	}
	s.turn.prompts, s.turn.cancelled = nil, false
}

// steer adds a message to the prompt in hand. Without one it does nothing, and the client sends a prompt instead.
func (s *session) steer(r *link.Request) error {
	type steered struct {
		Outcome string `json:"outcome"`
	}
	if len(s.turn.prompts) == 0 || s.turn.cancelled {
		r.Reply(steered{"promptRequired"})
		return nil
	}
	d, err := s.compose(r)
	if err != nil {
		return err
	}
	if err := s.live.Send(d.prompt(d.typed, d.typed)); err != nil {
		return err
	}
	s.watch()
	r.Reply(steered{"injected"})
	return nil
}

func (s *session) cancel() {
	if s.turn.abandon != nil {
		s.turn.abandon()
		s.turn.abandon = nil
	}
	s.turn.cancelled = len(s.turn.prompts) > 0
	for _, unsent := range s.live.Stop() {
		s.live.Notify(fmt.Sprintf("stopped before the model read this, so send it again if it still applies: %.200s", unsent.Text), true)
	}
}
