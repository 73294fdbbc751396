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

	defer a.checkpoint(ctx, c.action, confinement)()
	if c.started = time.Now(); c.action.Detachable {
		return a.runDetachable(ctx, c, runtime)
	}
	result, err := c.action.Run(ctx, runtime)
	if err != nil {
		return result, err
	}
	for _, path := range c.action.Writes {
		ran, complaints := setup.Hooks.AfterEdit(ctx, path)
		if ran {
			setup.Workspace.Refresh(path)
		}
		if complaints != "" {
			result.Text, result.Troubled = result.Text+"\n"+complaints, true
		}
	}
	return result, nil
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

// checkpoint starts watching the files that an action can change, and returns the function that stops.
func (a *Agent) checkpoint(ctx context.Context, action *tools.Action, confinement tools.Confinement) (end func()) {
	store := a.setup.Load().Checkpoints
	changes := action.Kind == tools.KindEdit || action.Kind == tools.KindExternal ||
		action.Kind == tools.KindExecute && confinement != tools.ReadOnlySandbox
	// What changes while a call is in the background may as well be the user's doing.
	if store == nil || !changes || action.Background {
		return func() {}
	}
	span, err := store.Begin(ctx, action.Writes)
	if err != nil {
		a.warnOfNoUndo(ctx, err)
		return func() {}
	}
	return func() {
		changed, err := span.End()
		a.root.ledger.addChanges(changed)
		if err != nil {
			a.warnOfNoUndo(ctx, err)
		}
	}
}

func (a *Agent) warnOfNoUndo(ctx context.Context, err error) {
	if ctx.Err() == nil && a.root.warned.first(err.Error()) {
		a.root.Notify(fmt.Sprintf("/undo will not cover all of this turn's changes: %v", err), true)
	}
}
