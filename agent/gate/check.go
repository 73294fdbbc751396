package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"kicode/tools"
)

// check is one call on its way through the gate.
type check struct {
	*Gate
	tool    string
	action  *tools.Action
	ask     Asker
	request Request
}

// edit asks about reading before Preview runs, since a failed match tells what a file holds.
func (c check) edit(ctx context.Context) error {
	writing := func(p policy) verdict { return p.writing(c.action.Writes) }
	if v := writing(c.now()); v.refusal != nil || v.question != nil && c.ask == nil {
		_, err := c.settle(ctx, writing)
		return err
	}
	if _, err := c.settle(ctx, func(p policy) verdict { return p.readingToEdit(c.action.Reads) }); err != nil {
		return err
	}
	if c.action.Preview != nil {
		change, err := c.action.Preview()
		if err != nil {
			return err
		}
		c.request.Change, c.request.Detail = change, ""
	}
	_, err := c.settle(ctx, writing)
	return err
}

// settle gets the user's word where decide wants it.
func (c check) settle(ctx context.Context, decide func(policy) verdict) (tools.Confinement, error) {
	v := decide(c.now())
	if v.question == nil {
		return v.confinement, v.refusal
	}
	if c.ask == nil {
		because := ""
		if v.question.reason != "" {
			because = " (" + v.question.reason + ")"
		}
		return tools.NoSandbox, fmt.Errorf("this %s call needs approval%s, and nobody is here to give it. "+
			"Do what you can without it, and tell the user that --yes allows it", c.tool, because)
	}
	select {
	case c.asking <- struct{}{}:
	default:
		select {
		case c.asking <- struct{}{}:
			v = decide(c.now())
		case <-ctx.Done():
			return tools.NoSandbox, ctx.Err()
		}
	}
	defer func() { <-c.asking }()
	if v.question == nil {
		return v.confinement, v.refusal
	}
	if err := c.put(ctx, v.question); err != nil {
		return tools.NoSandbox, err
	}
	// The mode, the rules or the files may have changed while the user thought.
	if refusal := decide(c.now()).refusal; refusal != nil {
		return tools.NoSandbox, refusal
	}
	return v.confinement, nil
}

func (c check) put(ctx context.Context, q *question) error {
	c.request.Reason, c.request.Rules = q.reason, slices.Clone(q.rules)
	answer, err := c.ask(ctx, c.request)
	if err != nil {
		return err
	}
	switch answer.Decision {
	case Once:
	case ForSession, ForProject:
		// A rule that cannot be stored still holds for the session, and is listed as the session's.
		kept := answer.Decision == ForProject && len(q.rules) > 0 && c.keep != nil && c.keep(q.rules) == nil
		c.change(func(p *policy) {
			if kept {
				p.allow = p.allow.with(q.rules, p.project)
			} else {
				p.session = p.session.with(q.rules, p.project)
			}
		})
	default:
		if message := strings.TrimSpace(answer.Message); message != "" {
			return fmt.Errorf("the user refused this call, and said: %s", message)
		}
		return errors.New("the user refused this call. Do not repeat it; take another way, or ask what they want")
	}
	return nil
}
