package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"kicode/agent/compose"
	"kicode/providers"
	"kicode/sessions"
	"kicode/tools"
	"kicode/tools/plural"
)

const composeName = "compose"

type composeArgs struct {
	Script string `json:"script" alias:"code"`
}

func (a *Agent) composeTool() tools.Tool {
	const about = `Run a Starlark script of many tool calls in one step. Tools are functions that take keyword arguments and return text, ` +
		`as in grep(pattern="x"). Only what you print comes back.`
	return tools.Define(composeName, about, func(args composeArgs) (*tools.Action, error) {
		return &tools.Action{Kind: tools.KindInternal, Title: headline(args.Script),
			Run: func(ctx context.Context, run tools.Runtime) (tools.Result, error) {
				return a.runScript(ctx, args.Script, run)
			}}, nil
	})
}

func (a *Agent) runScript(ctx context.Context, script string, run tools.Runtime) (tools.Result, error) {
	offered := slices.DeleteFunc(a.callable(ctx), func(t tools.Tool) bool { return t.Name == composeName })
	var steps []string
	printed := a.setup.Load().Workspace.NewOutput(run.Limit)
	err := compose.Run(ctx, script, namesOf(offered), printed, func(ctx context.Context, name string, args json.RawMessage) string {
		// What an inner call returns never enters the window, so it is not scaled to it.
		c := prepare(offered, providers.Call{Name: name, Args: args}, tools.MaxResult)
		if c.action.Background {
			c.err = errors.New("a script cannot start background calls")
		}
		c.action.Detachable = false
		a.root.tally(func(s *sessions.State) { s.Calls++ })
		result, err := a.perform(ctx, c, func(string) {})
		text, card := a.describe(c, result, err)
		if err != nil {
			card.Outcome = headline(text)
		}
		step := strings.TrimSuffix(fmt.Sprintf("%s %s · %s", card.Tool, headline(card.Title), card.Outcome), " · ")
		steps = append(steps, step)
		run.Progress(step + "\n")
		return text
	})
	return tools.Result{Text: printed.Close(), Outcome: plural.Count(len(steps), "call"), Steps: steps}, err
}
