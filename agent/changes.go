package agent

import (
	"context"
	"fmt"
	"slices"
	"time"

	"kicode/sessions"
	"kicode/sessions/checkpoint"
	"kicode/tools"
)

// launch is how long the start of a background command is watched. A shell empties
// the file that it redirects to at once, and that must not pass for the file's old content.
const launch = 100 * time.Millisecond

// checkpoint starts watching the files that a call can change, and returns the function that stops.
// A background command is credited with what changes as it starts and during the job
// tool's calls. The lull has the rest.
func (a *Agent) checkpoint(ctx context.Context, c *call, confinement tools.Confinement) (end func()) {
	changing := changesFiles(c.action) && confinement != tools.ReadOnlySandbox
	if c.Name == jobName {
		changing = a.jobs.newest(func(j *job) bool { return !j.ended && changesFiles(j.call.action) }) != nil
	}
	if !changing || a.setup.Load().Checkpoints == nil {
		return func() {}
	}
	stop := a.watch(ctx, c.action.Writes)
	return func() {
		if j := a.jobs.newest(func(j *job) bool { return j.call == c }); j != nil {
			if c.action.Background {
				select {
				case <-j.done:
				case <-ctx.Done():
				case <-time.After(launch):
				}
			}
			a.watchBetweenCalls(j)
		}
		stop()
		// Only the session's own calls, and not those of a script, have a result in its log.
		if a != a.root || c.ID == "" {
			a.root.saveChanges()
		}
	}
}

func changesFiles(action *tools.Action) bool {
	return action.Kind == tools.KindEdit || action.Kind == tools.KindExternal || action.Kind == tools.KindExecute
}

// watch credits the session with what happens to paths, or with nil to the whole folder, until end is called.
func (a *Agent) watch(ctx context.Context, paths []string) (end func()) {
	store := a.setup.Load().Checkpoints
	if store == nil {
		return func() {}
	}
	span, err := store.Begin(ctx, paths)
	if err != nil {
		a.warnOfNoUndo(ctx, err)
		return func() {}
	}
	// The lull overlaps the span at both ends, so that no change falls between them.
	resume := a.pauseLull()
	return func() {
		resume()
		a.endSpan(ctx, span)
	}
}

func (a *Agent) endSpan(ctx context.Context, span *checkpoint.Span) {
	changed, err := span.End()
	a.root.ledger.addChanges(changed)
	if err != nil {
		a.warnOfNoUndo(ctx, err)
	}
}

func (a *Agent) warnOfNoUndo(ctx context.Context, err error) {
	if ctx.Err() == nil && a.root.warned.first(err.Error()) {
		a.root.Notify(fmt.Sprintf("/undo will not cover all of this turn's changes: %v", err), true)
	}
}

// saveChanges stores the changes that are waiting for an item. The next one may
// come after a crash, or belong to another turn. After a failure they wait on.
func (a *Agent) saveChanges() {
	item := &sessions.Item{Kind: sessions.Changes, Files: a.ledger.takeChanges()}
	if len(item.Files) > 0 && a.Log.Append(item) != nil {
		a.ledger.restoreChanges(item.Files)
	}
}

// WatchTurnEnd makes what the turnEnd hooks do to the turn's files part of the turn, until end is called.
// Other files are left out, since the user has the answer by now and may be at work on them.
func (a *Agent) WatchTurnEnd(ctx context.Context) (end func()) {
	_, items, err := a.itemsSince(isPrompt)
	if err != nil {
		a.warnOfNoUndo(ctx, err)
	}
	var paths []string
	for _, change := range attributed(changesOf(items)) {
		paths = append(paths, change.Path)
	}
	if paths == nil {
		return func() {}
	}
	slices.Sort(paths)
	stop := a.watch(ctx, slices.Compact(paths))
	return func() {
		stop()
		a.saveChanges()
	}
}

// Diff returns the net change of each file, by the last request or by the whole session.
func (a *Agent) Diff(wholeSession bool) ([]checkpoint.FileDiff, error) {
	_, items, err := a.itemsSince(func(item *sessions.Item) bool { return !wholeSession && isPrompt(item) })
	if err != nil {
		return nil, err
	}
	return a.setup.Load().Checkpoints.Diff(attributed(changesOf(items)))
}

// itemsSince finds the latest item that matches, and the files and outcomes of those after it, oldest first.
// Without a match, those are all of the session's.
func (a *Agent) itemsSince(matches func(*sessions.Item) bool) (found *sessions.Item, later []*sessions.Item, err error) {
	for before, more := int64(0), true; more && found == nil; {
		var page []*sessions.Item
		if page, more, err = a.Log.Page(before, 200); err != nil {
			return nil, nil, err
		}
		for _, item := range slices.Backward(page) {
			if before = item.Seq; matches(item) {
				found = item
				break
			}
			// Without its words, so that a long session is never all in memory.
			brief := &sessions.Item{At: item.At, Files: item.Files}
			if card := item.Card; card != nil {
				brief.Card = &sessions.Card{Tool: card.Tool, Outcome: card.Outcome}
			}
			later = append(later, brief)
		}
	}
	slices.Reverse(later)
	return found, later, nil
}

func changesOf(items []*sessions.Item) (changes []sessions.FileChange) {
	for _, item := range items {
		changes = append(changes, item.Files...)
	}
	return changes
}

// attributed leaves out the changes that may be the user's.
func attributed(changes []sessions.FileChange) []sessions.FileChange {
	return slices.DeleteFunc(slices.Clone(changes), func(change sessions.FileChange) bool { return change.Unattributed })
}
