package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"kicode/sessions"
	"kicode/tools"
)

const taskName = "task"

type taskArgs struct {
	Prompt     string `json:"prompt" alias:"task message"`
	Name       string `json:"name,omitempty" alias:"description" doc:"Its role"`
	Resume     string `json:"resume,omitempty" doc:"Name of one to continue"`
	Fork       string `json:"fork,omitempty" doc:"Name of one to copy"`
	Harness    string `json:"harness,omitempty"`
	Background bool   `json:"background,omitempty"`
}

func (a *Agent) taskTool(harnesses map[string]Harness) tools.Tool {
	about := "Give a subagent a self-contained job. It starts with an empty context and returns only its answer. Several in one reply run at once."
	declared := strings.Join(slices.Sorted(maps.Keys(harnesses)), ", ")
	if declared != "" {
		about += " harness runs it on another agent: " + declared + "."
	}
	return tools.Define(taskName, about, func(args taskArgs) (*tools.Action, error) {
		// Models also send fork as a flag on resume.
		if args.Fork == "true" && args.Resume != "" {
			args.Fork, args.Resume = args.Resume, ""
		} else if args.Fork == "false" {
			args.Fork = ""
		}
		var source *child
		if name := cmp.Or(args.Resume, args.Fork); name != "" {
			if source = a.team.find(name); source == nil {
				return nil, fmt.Errorf("there is no subagent named %q; leave out resume and fork to start one\n%s", name, a.listJobs())
			}
			args.Harness = source.harness
		}
		switch {
		case strings.TrimSpace(args.Prompt) == "":
			return nil, errors.New("the prompt is empty")
		case args.Harness != "" && harnesses[args.Harness] == nil:
			return nil, fmt.Errorf("there is no harness named %q; those declared are [%s]", args.Harness, declared)
		case args.Harness != "" && args.Resume == "" && source != nil:
			return nil, errors.New("a subagent on another harness cannot be forked")
		}

		action := &tools.Action{Kind: tools.KindInternal, Concurrent: true, Detachable: true, Background: args.Background,
			Title: headline(strings.TrimPrefix(cmp.Or(args.Resume, args.Name)+": "+args.Prompt, ": ")),
			Run: func(ctx context.Context, run tools.Runtime) (tools.Result, error) {
				return a.delegate(ctx, args, source, harnesses[args.Harness], run.Progress)
			}}
		if args.Harness != "" {
			action.Kind, action.Detail = tools.KindExternal, fmt.Sprintf("harness %s\n%s", args.Harness, args.Prompt)
		}
		return action, nil
	}).Named("agent", "subagent")
}

func (a *Agent) delegate(ctx context.Context, args taskArgs, source *child, harness Harness, progress func(string)) (tools.Result, error) {
	c := source
	if args.Resume == "" {
		c = a.hire(args.Name, args.Harness)
	}
	ctx, release, err := c.claim(ctx, headline(a.redact(args.Prompt)))
	if err != nil {
		return tools.Result{}, err
	}
	name := c.describe().Name
	result := tools.Result{Outcome: name}
	worker, err := a.employ(ctx, c, source, harness)
	if err != nil {
		release(true)
		a.dismiss(c)
		return result, err
	}
	if own, ok := worker.(*Agent); ok {
		result.Session = own.Log.ID()
	}
	select {
	case a.team.slots <- struct{}{}:
		c.update(func(info *Subagent) { info.Phase = Working })
		progress(name + " is working\n")
		result.Text, err = worker.Work(ctx, args.Prompt)
		<-a.team.slots
	case <-ctx.Done():
		err = ctx.Err()
	}
	release(err != nil && ctx.Err() == nil)
	result.Text += fmt.Sprintf("\n\n(subagent %q)", name)
	return result, err
}

// employ returns a claimed child's worker, which it starts if need be, as a copy of source if there is one.
func (a *Agent) employ(ctx context.Context, c, source *child, harness Harness) (Worker, error) {
	worker, err := c.current(), error(nil)
	switch {
	case worker != nil:
		return worker, nil
	case harness != nil:
		worker, err = harness(ctx, a.liaison(c))
	default:
		worker, err = a.spawn(c, source)
	}
	if err == nil {
		c.mu.Lock()
		c.worker = worker
		c.mu.Unlock()
	}
	return worker, err
}

func (c *child) current() Worker {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.worker
}

func (a *Agent) spawn(c, source *child) (Worker, error) {
	info := c.describe()
	log, setup := a.setup.Load().Subagent()
	sub := New(Options{Log: log, Emit: c.relay(info.ID)}, setup)
	sub.root, sub.place = a.root, place{id: info.ID, name: info.Name, depth: a.place.depth + 1}
	if source == nil {
		return sub, nil
	}
	original, ok := source.current().(*Agent)
	if !ok {
		return nil, errors.Join(errors.New("that subagent has nothing to copy"), sub.Close())
	}
	if err := sub.copyHistory(original); err != nil {
		return nil, errors.Join(err, sub.Close())
	}
	return sub, nil
}

func (a *Agent) copyHistory(original *Agent) error {
	items, err := original.history.all()
	if err != nil {
		return err
	}
	if _, err := a.history.all(); err != nil {
		return err
	}
	for _, item := range settled(items) {
		if !sent(item) {
			continue
		}
		duplicate := *item
		if duplicate.Kind == sessions.Summary {
			duplicate.Kind = sessions.Reminder
		}
		if err := a.add(&duplicate); err != nil {
			return err
		}
	}
	return nil
}

// Work runs one prompt as a subagent does: to its end, with nothing left running behind it.
func (a *Agent) Work(ctx context.Context, prompt string) (string, error) {
	ended := a.runTurn(ctx, a.errandFor(Prompt{Text: prompt}).run)
	a.endJobs(time.Time{})
	a.emit(ended)
	items, _ := a.history.all() // a failure is already in ended
	answer := answerOf(items)
	switch ended.Stop {
	case StopAnswered, StopError:
		return answer, ended.Err
	case StopCancelled:
		return answer, context.Canceled
	}
	return answer, fmt.Errorf("the subagent reached its %s before it had answered", strings.ReplaceAll(string(ended.Stop), "_", " "))
}

// answerOf joins the replies since the last prompt or result, of which there are several after a cut-off.
func answerOf(items []*sessions.Item) string {
	answer := ""
	for _, item := range slices.Backward(items) {
		switch item.Kind {
		case sessions.Reply:
			answer = item.Message.Text + answer
		case sessions.Prompt, sessions.Result, sessions.Report:
			return answer
		}
	}
	return answer
}
