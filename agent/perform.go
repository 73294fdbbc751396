package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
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
	return a.runWithHooks(ctx, c, runtime)
}

// complaintsKey finds, in the context of a script's call, the list of what hooks have said during the script.
type complaintsKey struct{}

// runWithHooks runs a call and its afterEdit hooks. What they say of a script's
// edits is also added to the script's result, since it need not print theirs.
func (a *Agent) runWithHooks(ctx context.Context, c *call, runtime tools.Runtime) (tools.Result, error) {
	var complaints []string
	result, err := c.action.Run(context.WithValue(ctx, complaintsKey{}, &complaints), runtime)
	for i := 0; i < len(c.action.Writes) && err == nil; i++ {
		if complaint := a.afterEdit(ctx, c.action.Writes[i]); complaint != "" {
			complaints = append(complaints, complaint)
		}
	}
	for _, complaint := range complaints {
		if result.Troubled = true; !strings.Contains(result.Text, complaint) {
			result.Text += "\n" + complaint
		}
	}
	// A subagent that a script started has read its own.
	if outer, ok := ctx.Value(complaintsKey{}).(*[]string); ok && c.ID == "" {
		*outer = append(*outer, complaints...)
	}
	return result, err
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
