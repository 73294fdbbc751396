package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"kicode/tools/sandbox"
	"kicode/tools/shell"
)

const (
	defaultTimeout = 120 * time.Second
	// maxTimeout is a day. Models that learned to give milliseconds get no harm from it.
	maxTimeout = 24 * 60 * 60
)

type bashArgs struct {
	Command     string `json:"command" alias:"cmd script"`
	Timeout     int    `json:"timeout,omitempty" alias:"timeout_seconds" doc:"Seconds, default 120"`
	Background  bool   `json:"background,omitempty" alias:"run_in_background"`
	Unsandboxed bool   `json:"unsandboxed,omitempty" doc:"Only after the sandbox blocked it"`
}

// Bash is the tool that runs a command line.
func Bash(ws *Workspace) Tool {
	const description = "Run a command in a new shell, without stdin. Use background for servers."
	return Define("bash", description, func(args bashArgs) (*Action, error) {
		if err := shell.Validate(args.Command); err != nil {
			return nil, err
		}
		if args.Timeout < 0 {
			return nil, fmt.Errorf("timeout must be a number of seconds, not %d", args.Timeout)
		}
		title, _, more := strings.Cut(strings.TrimSpace(args.Command), "\n")
		if more {
			title += " …"
		}
		action := &Action{
			Kind: KindExecute, Title: title, Command: args.Command, Dir: ws.Dir, Unconfined: args.Unsandboxed,
			Concurrent: shell.Choose().MayOverlap(args.Command), Detachable: true, Background: args.Background,
		}
		action.Run = func(ctx context.Context, run Runtime) (Result, error) {
			ctx, stop := withTimeout(ctx, time.Duration(min(args.Timeout, maxTimeout))*time.Second, run.Detached)
			defer stop()
			return runCommand(ctx, ws, action, run)
		}
		return action, nil
	}).Named("shell", "sh", "run", "exec", "terminal", "run_command", "execute_command", "exec_command", "run_shell_command").AsCore()
}

type timeoutError time.Duration

func (e timeoutError) Error() string {
	return fmt.Sprintf("timed out after %.0f s", time.Duration(e).Seconds())
}

// withTimeout applies the timeout asked for, or else a default that lapses once the call is in the background.
func withTimeout(ctx context.Context, asked time.Duration, detached <-chan struct{}) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	limit := cmp.Or(asked, defaultTimeout)
	if asked > 0 {
		detached = nil
	}
	go func() {
		select {
		case <-time.After(limit):
			cancel(timeoutError(limit))
		case <-detached:
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}

// verdictRoom is kept back from the output for what is said after it.
const verdictRoom = 600

func runCommand(ctx context.Context, ws *Workspace, action *Action, run Runtime) (Result, error) {
	output := ws.NewOutput(max(run.Limit-verdictRoom, run.Limit/2))
	live := &transcript{keys: ws.Keys, output: output, progress: run.Progress}
	command := shell.Command{Line: action.Command, Dir: action.Dir, Env: ws.Keys.Environ(), Output: live}
	var box *sandbox.Box
	switch run.Confinement {
	case ReadOnlySandbox:
		command.Env, command.Start = shell.ReadOnlyEnv(command.Env), sandbox.ReadOnly(action.Dir)
	case ProjectSandbox:
		var err error
		if box, err = sandbox.New(action.Sandbox); err != nil {
			return Result{}, fmt.Errorf("the command was not run, for want of a sandbox: %w", err)
		}
		command.Start = box.Start
	}
	code, err := shell.Run(ctx, command)
	live.flush()
	lines := []string{cmp.Or(strings.TrimRight(output.Close(), " \t\r\n"), "(no output)")}
	if box != nil {
		lines = append(lines, box.Close()...)
	}
	result := Result{Outcome: fmt.Sprintf("exit %d", code), Troubled: code != 0 || err != nil || len(lines) > 1}
	timeout, timedOut := errors.AsType[timeoutError](err)
	switch {
	case timedOut:
		result.Outcome = "timed out"
		lines = append(lines, "[Give it a longer timeout, or run it in the background.]")
	case err != nil && ctx.Err() != nil:
		result.Outcome = "stopped"
		lines = append(lines, "[The command was stopped before it finished.]")
	case err != nil:
		return Result{}, err
	case code != 0:
		lines = append(lines, fmt.Sprintf("[exit code %d]", code))
	}
	if box != nil && result.Troubled && result.Outcome != "stopped" {
		lines = append(lines, "[It ran in a sandbox: no network, no secrets, writes only to the project and temporary folders. "+
			"If that is why it failed, call again with unsandboxed: true, and the user is asked.]")
	}
	result.Text = strings.Join(lines, "\n")
	if timedOut {
		return result, fmt.Errorf("the command %w and was ended. Its output so far:\n%s", timeout, result.Text)
	}
	if strings.HasPrefix(result.Text, "Error:") { // which marks a call that failed or was refused, not what a program says
		result.Text = "[The command ran, and printed:]\n" + result.Text
	}
	return result, nil
}
