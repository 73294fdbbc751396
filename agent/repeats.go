package agent

import (
	"fmt"

	"kicode/sessions"
	"kicode/tools"
)

const (
	// maxRepeats is how often a call may fail in the same way before the model is warned.
	maxRepeats = 3
	// A command that exits non-zero gets longer, since it may be waiting for something.
	maxCommandRepeats = 6
	// maxGap is the most rounds between two failures that still makes them a run.
	maxGap = 3
)

// failures notices a model that repeats a failing call, and has changed nothing in between.
type failures struct {
	round int
	runs  map[string]streak
	stuck error
}

type streak struct{ count, round int }

// note counts a call's result, and returns a warning for the model when it is due one.
func (f *failures) note(c *call, result *sessions.Item) string {
	key, limit := c.Name, maxRepeats
	switch kind := c.action.Kind; {
	case result.Message.Failed:
	case kind == tools.KindExecute && result.Card.Failed:
		key, limit = key+result.Message.Text, maxCommandRepeats
	case kind == tools.KindRead, kind == tools.KindSearch:
		return ""
	default:
		clear(f.runs)
		return ""
	}
	if f.runs == nil {
		f.runs = map[string]streak{}
	}
	key += string(c.Args)
	last := f.runs[key]
	if last.round == f.round {
		return ""
	}
	if f.round-last.round > maxGap {
		last.count = 0
	}
	count := last.count + 1
	f.runs[key] = streak{count, f.round}
	if count > limit {
		f.stuck = fmt.Errorf("stopped: the model made the same failing %s call %d times; tell it what to do instead", c.Name, count)
	}
	if count != maxRepeats {
		return ""
	}
	return "\nThis same call has now failed three times. Do not repeat it: try another way, or say what blocks you."
}
