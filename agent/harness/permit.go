package harness

import (
	"encoding/json"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"kicode/agent/link"
	"kicode/tools"
)

// permit puts a permission request to the session's gate. It never picks an
// "always" option, which would take later calls out of the gate's sight.
func (w *worker) permit(r *link.Request) {
	var request sdk.RequestPermissionRequest
	if err := r.Decode(&request); err != nil {
		r.Refuse(err)
		return
	}
	answer := func(kind sdk.PermissionOptionKind) {
		outcome := sdk.NewRequestPermissionOutcomeCancelled()
		for _, option := range request.Options {
			if kind != "" && option.Kind == kind {
				outcome = sdk.NewRequestPermissionOutcomeSelected(option.OptionId)
				break
			}
		}
		r.Reply(sdk.RequestPermissionResponse{Outcome: outcome})
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	t := w.turn
	if t == nil || t.asking >= maxOpen {
		go answer("")
		return
	}
	var c call
	if known := t.find(request.ToolCall.ToolCallId); known != nil {
		c = *known
	}
	c.apply(request.ToolCall)
	t.asking++
	t.approvals.Go(func() {
		tool, action := w.action(&c)
		kind := sdk.PermissionOptionKindAllowOnce
		if err := w.Permit(t.ctx, tool, action); t.ctx.Err() != nil {
			kind = ""
		} else if err != nil {
			kind = sdk.PermissionOptionKindRejectOnce
		}
		w.mu.Lock()
		t.asking, t.heard = t.asking-1, time.Now()
		w.mu.Unlock()
		go answer(kind) // the turn must be able to end while the child is not reading
	})
}

// action says what a call would do in the gate's terms. One that is not described
// well enough is external, under a name that no rule for our own tools covers.
func (w *worker) action(c *call) (tool string, action *tools.Action) {
	tool, kind := c.tool()
	action = &tools.Action{Kind: kind, Title: w.redact(c.subject()), Dir: w.Dir}
	paths, changes := c.paths(w.Dir), c.changes(w.Dir)
	var described bool
	switch kind {
	case tools.KindRead:
		action.Reads, described = paths, len(paths) > 0
	case tools.KindEdit:
		action.Reads, action.Writes, described = paths, paths, len(changes) > 0
		if len(paths) == 1 && len(changes) == 1 {
			action.Preview = func() (*tools.Change, error) { return changes[0], nil }
		} else {
			action.Detail = w.detail(c, paths, changes)
		}
	case tools.KindExecute:
		described = describeCommand(action, c.input)
	case tools.KindFetch:
		if ours, err := tools.Fetch().Prepare(c.input); err == nil {
			action.Host, action.Detail, described = ours.Host, ours.Title, true
		}
	}
	if described {
		return tool, action
	}
	return "harness_" + w.Name, &tools.Action{Kind: tools.KindExternal, Title: action.Title, Detail: w.detail(c, paths, changes)}
}

// describeCommand fills in a command line, unless the input has anything else that could change what that does.
func describeCommand(action *tools.Action, rawInput json.RawMessage) bool {
	var input map[string]json.RawMessage
	if json.Unmarshal(rawInput, &input) != nil {
		return false
	}
	for name, value := range input {
		var err error
		switch name {
		case "command":
			err = json.Unmarshal(value, &action.Command)
		case "cwd", "workdir":
			var dir string
			err = json.Unmarshal(value, &dir)
			action.Dir = resolve(action.Dir, dir)
		case "description", "timeout", "background", "run_in_background", "unsandboxed":
		default:
			return false
		}
		if err != nil {
			return false
		}
	}
	return strings.TrimSpace(action.Command) != ""
}

// detail is everything that the harness said of a call.
func (w *worker) detail(c *call, paths []string, changes []*tools.Change) string {
	parts := append([]string{c.title, c.text(), string(c.input)}, paths...)
	for _, change := range changes {
		parts = append(parts, change.Path+"\n"+change.Diff)
	}
	var detail strings.Builder
	for _, part := range parts {
		if part != "" {
			detail.WriteString(part + "\n")
		}
	}
	return w.redact(strings.TrimSpace(detail.String()))
}
