// Package git runs git for the commands that the user gives kicode: reviews and worktrees.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"kicode/tools/process"
)

// Repo is the working tree around a folder.
type Repo struct {
	// Top is the folder at its root.
	Top string
	env []string
}

// Open finds the working tree that dir is in. Git runs with the environment env.
func Open(ctx context.Context, dir string, env []string) (Repo, error) {
	r := Repo{Top: dir, env: slices.Concat(env, []string{"LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0"})}
	top, err := r.output(ctx, "rev-parse", "--show-toplevel")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return Repo{}, errors.New("git is not installed, or is not on PATH")
	case err != nil && strings.Contains(err.Error(), "not a git repository"):
		return Repo{}, fmt.Errorf("%s is not in a git repository; git init makes one", dir)
	}
	return r.at(filepath.FromSlash(top)), err
}

func (r Repo) at(dir string) Repo { return Repo{Top: dir, env: r.env} }

// output returns what a command prints, less its last newline.
func (r Repo) output(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := r.run(ctx, &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// entries returns what a command prints with -z.
func (r Repo) entries(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.output(ctx, args...)
	return strings.FieldsFunc(out, func(c rune) bool { return c == 0 }), err
}

func (r Repo) run(ctx context.Context, out io.Writer, args ...string) error {
	// A bare repository can come inside a clone, with settings that start programs.
	settings := []string{"-c", "safe.bareRepository=explicit", "-c", "core.fsmonitor=", "-c", "core.quotePath=false"}
	var complaint bytes.Buffer
	cmd := exec.Command("git", append(settings, args...)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = r.Top, r.env, out, &complaint
	child, err := process.Start(cmd)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, child.End)()
	switch code, err := child.Wait(); {
	case ctx.Err() != nil:
		return fmt.Errorf("git %s was stopped: %w", args[0], ctx.Err())
	case err != nil || code == 0:
		return err
	default:
		return fmt.Errorf("git %s: %s", args[0], cmp.Or(reason(complaint.String()), fmt.Sprint("exit ", code)))
	}
}

// reason picks the cause out of git's progress and advice.
func reason(complaint string) (last string) {
	for line := range strings.Lines(strings.TrimSpace(complaint)) {
		last = strings.TrimSpace(line)
		if cause, ok := strings.CutPrefix(last, "fatal: "); ok {
			return cause
		}
	}
	return last
}

func (r Repo) hasCommit(ctx context.Context, name string) bool {
	_, err := r.output(ctx, "rev-parse", "--quiet", "--verify", name+"^{commit}")
	return err == nil
}
