package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"kicode/agent/gate"
	"kicode/tools"
)

// desk puts one thing at a time to the user, for the session's agent and all its subagents.
type desk struct {
	turn chan struct{} // held by whoever is asking

	mu    sync.Mutex
	id    int
	reply chan response // nil while nothing is asked
}

type response struct {
	approval gate.Answer
	answers  []string
}

// Approve answers an ApprovalNeeded.
func (a *Agent) Approve(id int, answer gate.Answer) { a.desk.respond(id, response{approval: answer}) }

// Answer answers an AnswersNeeded, with one text a question. An empty one was dismissed.
func (a *Agent) Answer(id int, answers []string) { a.desk.respond(id, response{answers: answers}) }

func (d *desk) respond(id int, r response) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.id == id && d.reply != nil {
		d.reply <- r
		d.reply = nil
	}
}

// consult emits the event that pose makes for a new id, and waits for the response.
func (a *Agent) consult(ctx context.Context, pose func(id int) Event) (response, error) {
	d := &a.desk
	select {
	case d.turn <- struct{}{}:
		defer func() { <-d.turn }()
	case <-ctx.Done():
		return response{}, ctx.Err()
	}
	reply := make(chan response, 1)
	d.mu.Lock()
	d.id++
	id := d.id
	d.reply = reply
	d.mu.Unlock()

	a.emit(pose(id))
	select {
	case r := <-reply:
		return r, ctx.Err()
	case <-ctx.Done():
		a.emit(Withdrawn{ID: id})
		return response{}, ctx.Err()
	}
}

// asker is how the gate reaches the user about a call. It is nil when nobody can answer.
func (a *Agent) asker(callID string) gate.Asker {
	return a.root.askerFor(a.place.name, callID)
}

func (a *Agent) askerFor(from, callID string) gate.Asker {
	if !a.Approvals {
		return nil
	}
	return func(ctx context.Context, request gate.Request) (gate.Answer, error) {
		r, err := a.consult(ctx, func(id int) Event {
			return ApprovalNeeded{ID: id, CallID: callID, From: from, Request: request}
		})
		return r.approval, err
	}
}

const maxQuestions, maxOptions = 8, 8

type askArgs struct {
	Questions []Question `json:"questions"`
}

func (a *Agent) askTool() tools.Tool {
	const about = "Ask the user to choose when the code cannot tell you. They can always type their own answer."
	return tools.Define("ask", about, func(args askArgs) (*tools.Action, error) {
		if len(args.Questions) == 0 || len(args.Questions) > maxQuestions {
			return nil, fmt.Errorf("ask from 1 to %d questions", maxQuestions)
		}
		for _, q := range args.Questions {
			if strings.TrimSpace(q.Question) == "" || len(q.Options) > maxOptions {
				return nil, errors.New("each question needs its text, and at most 8 options")
			}
		}
		return &tools.Action{Kind: tools.KindInternal, Title: headline(args.Questions[0].Question),
			Run: func(ctx context.Context, _ tools.Runtime) (tools.Result, error) {
				r, err := a.consult(ctx, func(id int) Event { return AnswersNeeded{ID: id, Questions: args.Questions} })
				return tools.Result{Text: transcribe(args.Questions, r.answers)}, err
			}}, nil
	}).Named("question", "ask_user", "AskUserQuestion")
}

func transcribe(questions []Question, answers []string) string {
	lines := make([]string, len(questions))
	for i, q := range questions {
		answer := "(dismissed by the user; this is not agreement)"
		if i < len(answers) && answers[i] != "" {
			answer = answers[i]
		}
		lines[i] = fmt.Sprintf("Q: %s\nA: %s", q.Question, answer)
	}
	return strings.Join(lines, "\n")
}
