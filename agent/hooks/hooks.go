// Package hooks runs the user's commands at fixed points of a turn.
package hooks

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"kicode/agent/config"
	"kicode/tools"
	"kicode/tools/shell"
)

const (
	defaultTimeout = 60 // seconds
	maxComplaint   = 4000
)

// Hooks are the commands of one workspace. The zero value has none.
type Hooks struct {
	Config    config.Hooks
	Workspace *tools.Workspace
	// WatchTurnEnd is called before the turnEnd hooks, and what it returns after them.
	WatchTurnEnd func(context.Context) (end func())
}

// event is what a hook reads on its standard input.
type event struct {
	Event     string         `json:"event"`
	Tool      string         `json:"tool,omitempty"`
	Arguments jsontext.Value `json:"arguments,omitempty"`
	Command   string         `json:"command,omitempty"`
	File      string         `json:"file,omitempty"`
	Stop      string         `json:"stop,omitempty"`
}

// BeforeTool returns an error when a hook vetoes a call. One that cannot run vetoes too.
func (h Hooks) BeforeTool(ctx context.Context, tool string, args jsontext.Value, action *tools.Action) error {
	for _, hook := range h.Config.BeforeTool {
		// A guard that is written "Bash" must not pass everything in silence.
		if !matches(strings.ToLower(hook.Match), strings.ToLower(tool)) {
			continue
		}
		e := event{Event: "beforeTool", Tool: tool, Arguments: args, Command: action.Command}
		if paths := slices.Concat(action.Writes, action.Reads); len(paths) > 0 {
			e.File = paths[0]
		}
		if complaint := h.run(ctx, hook, e); complaint != "" {
			return cmp.Or(ctx.Err(), errors.New("the call was vetoed: "+complaint))
		}
	}
	return nil
}

// Follow reports whether a change to a file has afterEdit hooks.
func (h Hooks) Follow(file string) bool { return len(h.following(file)) > 0 }

func (h Hooks) following(file string) (found []config.Hook) {
	for _, hook := range h.Config.AfterEdit {
		if name := h.Workspace.Display(file); matches(hook.Match, name) || matches(hook.Match, path.Base(name)) {
			found = append(found, hook)
		}
	}
	return found
}

// AfterEdit runs the hooks for a changed file, and returns what those that failed had to say.
func (h Hooks) AfterEdit(ctx context.Context, file string) (complaints string) {
	return h.runAll(ctx, h.following(file), event{Event: "afterEdit", File: file})
}

// TurnEnd runs the hooks for the end of a turn, and returns what those that failed had to say.
func (h Hooks) TurnEnd(ctx context.Context, stop string) (complaints string) {
	if len(h.Config.TurnEnd) == 0 {
		return ""
	}
	defer h.WatchTurnEnd(ctx)()
	return h.runAll(ctx, h.Config.TurnEnd, event{Event: "turnEnd", Stop: stop})
}

func (h Hooks) runAll(ctx context.Context, hooks []config.Hook, e event) string {
	var complaints []string
	for _, hook := range hooks {
		if complaint := h.run(ctx, hook, e); complaint != "" {
			complaints = append(complaints, complaint)
		}
	}
	return strings.Join(complaints, "\n")
}

// matches takes globs with "|" between them, or none for any name.
func matches(globs, name string) bool {
	for glob := range strings.SplitSeq(globs, "|") {
		// A bad glob matches nothing.
		if matched, _ := doublestar.Match(strings.TrimPrefix(strings.TrimSpace(glob), "./"), name); matched {
			return true
		}
	}
	return globs == ""
}

// run returns nothing when the hook succeeds. Values reach it as variables, never as part of its command.
func (h Hooks) run(ctx context.Context, hook config.Hook, e event) (complaint string) {
	timeout := time.Duration(cmp.Or(hook.Timeout, defaultTimeout)) * time.Second
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	// A guard may well search its input for "&&" or ">", which encoding/json would escape.
	input, err := json.Marshal(e, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if err != nil {
		return err.Error()
	}
	output := h.Workspace.NewOutput(maxComplaint)
	code, err := shell.Run(ctx, shell.Command{
		Line: hook.Command, Dir: h.Workspace.Dir, Stdin: bytes.NewReader(input), Output: output,
		Env: append(h.Workspace.Keys.Environ(), "KICODE_EVENT="+e.Event, "KICODE_TOOL="+e.Tool, "KICODE_FILE="+e.File, "KICODE_STOP="+e.Stop),
	})
	outcome := fmt.Sprintf("exited with %d", code)
	said := output.Close()
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		outcome = fmt.Sprintf("did not end within %s", timeout)
	case err != nil:
		outcome = "failed: " + err.Error()
	case code == 0:
		return ""
	}
	return strings.TrimSpace(fmt.Sprintf("the %s hook `%s` %s\n%s", e.Event, hook.Command, outcome, said))
}
