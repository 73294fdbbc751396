package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"kicode/sessions/fatal"
	"kicode/tools"
)

// perform takes one call past the hooks and the gate, and runs it. Every call
// comes through here, whether from a reply, a script or a subagent.
func (a *Agent) perform(ctx context.Context, c *call, progress func(string)) (tools.Result, error) {
	return a.guard(func() (tools.Result, error) { return a.admitAndRun(ctx, c, progress) })
}

func (a *Agent) admitAndRun(ctx context.Context, c *call, progress func(string)) (tools.Result, error) {
	if c.err != nil {
		return tools.Result{}, c.err
	}
	if err := ctx.Err(); err != nil {
		return tools.Result{}, err
	}
	setup := a.setup.Load()
	// Otherwise a write would make the folder again, and a search would find nothing.
	if _, err := os.Stat(setup.Workspace.Dir); err != nil && c.action.Kind != tools.KindInternal {
		return tools.Result{}, fmt.Errorf("the working folder is gone (%w); tell the user, who can choose another with /cd", err)
	}
	if err := setup.Hooks.BeforeTool(ctx, c.Name, c.Args, c.action); err != nil {
		return tools.Result{}, err
	}
	asker := a.asker(c.ID)
	confinement, err := setup.Gate.Check(ctx, c.Name, c.action, asker)
	if err != nil {
		return tools.Result{}, err
	}
	runtime := tools.Runtime{
		Limit:       c.limit,
		Confinement: confinement,
		Progress:    progress,
		Hidden:      setup.Gate.Hidden,
		Permit: func(ctx context.Context, action *tools.Action) error {
			_, err := setup.Gate.Check(ctx, c.Name, action, asker)
			return err
		},
	}

	defer a.checkpoint(ctx, c, confinement)()
	if c.started = time.Now(); c.action.Detachable {
		return a.runDetachable(ctx, c, runtime)
	}
	result, err := c.action.Run(ctx, runtime)
	if err != nil {
		return result, err
	}
	for _, path := range c.action.Writes {
		if complaints := a.afterEdit(ctx, path); complaints != "" {
			result.Text, result.Troubled = result.Text+"\n"+complaints, true
		}
	}
	return result, nil
}

// afterEdit runs the hooks for a changed file. Like any command, they may change other files too.
func (a *Agent) afterEdit(ctx context.Context, path string) (complaints string) {
	setup := a.setup.Load()
	if !setup.Hooks.Follow(path) {
		return ""
	}
	defer a.watch(ctx, nil)()
	defer setup.Workspace.Refresh(path)
	return setup.Hooks.AfterEdit(ctx, path)
}

// guard makes a bug in a tool, or on the way to one, a failed call.
func (a *Agent) guard(run func() (tools.Result, error)) (result tools.Result, err error) {
	defer func() {
		if errors.As(err, new(*fatal.Panic)) {
			err = a.root.Fatal(err)
		}
	}()
	defer fatal.Catch(&err)
	return run()
}
