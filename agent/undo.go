package agent

import (
	"context"
	"errors"
	"slices"
	"strings"

	"kicode/sessions"
	"kicode/sessions/checkpoint"
)

// Undone is what Undo, Rewind or Redo did.
type Undone struct {
	// Prompt is the first request that was dropped, to go back in the editor.
	Prompt Prompt
	// Folders are those that came, went or were left with no file in them to show for it.
	Files, Folders []checkpoint.FileReport
	// Unattributed are the files left because a background command or the user may have changed them.
	Unattributed []string
}

// Undo drops the last request and restores its files.
func (a *Agent) Undo() (Undone, error) { return a.rewind(isPrompt, attributed) }

// UndoAll also takes back whatever changed between calls while a background command ran.
func (a *Agent) UndoAll() (Undone, error) { return a.rewind(isPrompt, slices.Clone) }

// Rewind drops the prompt numbered seq and all after it, and restores their files.
func (a *Agent) Rewind(seq int64) (Undone, error) {
	return a.rewind(func(item *sessions.Item) bool { return item.Seq == seq && isPrompt(item) }, attributed)
}

func isPrompt(item *sessions.Item) bool { return item.Kind == sessions.Prompt }

func (a *Agent) rewind(from func(*sessions.Item) bool, choose func([]sessions.FileChange) []sessions.FileChange) (undone Undone, err error) {
	err = a.Exclusively(func() error {
		// Reading the history gives a result to any call that a crash left without one.
		if _, err := a.history.all(); err != nil {
			return err
		}
		first, _, err := a.itemsSince(from)
		if err != nil {
			return err
		}
		if first == nil {
			return errors.New("there is nothing to undo")
		}
		// What the dropped turns left running would change the files again. Earlier work, such as a server, goes on.
		a.endJobs(first.At)
		for _, c := range a.team.list() {
			if c.describe().Started.After(first.At) {
				a.dismiss(c)
			}
		}
		// Their last changes are in the log only now.
		defer a.pauseLull()()
		_, later, err := a.itemsSince(from)
		if err != nil {
			return err
		}
		changes := append(changesOf(later), a.ledger.takeChanges()...)
		chosen := choose(changes)
		undone, err = a.revert(chosen, func(applied []sessions.FileChange) error { return a.Log.Rewind(first.Seq, applied) })
		undone.Prompt = a.PromptOf(first)
		if len(chosen) < len(changes) {
			undone.Unattributed = unattributedFiles(changes)
		}
		for _, why := range a.gaps(later) {
			undone.Folders = append(undone.Folders, checkpoint.FileReport{Path: a.setup.Load().Workspace.Dir, Status: checkpoint.Left, Why: why})
		}
		return err
	})
	return undone, err
}

// unattributedFiles names, in order, the files that unattributed changes did not leave as they found them.
func unattributedFiles(changes []sessions.FileChange) (paths []string) {
	changes = slices.DeleteFunc(slices.Clone(changes), func(change sessions.FileChange) bool { return !change.Unattributed })
	for path, steps := range checkpoint.ByPath(changes) {
		if isFile(steps[0].Before) || isFile(steps[len(steps)-1].After) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// gaps says which changes of some items' calls no checkpoint has seen.
func (a *Agent) gaps(items []*sessions.Item) (reasons []string) {
	for _, item := range items {
		switch card := item.Card; {
		case card == nil:
		case card.Outcome == sessions.Interrupted:
			reasons = append(reasons, "anything changed by the call that was running when kicode died")
		case card.Tool != taskName && strings.HasPrefix(card.Outcome, sessions.Detached) && item.At.Before(a.opened):
			reasons = append(reasons, "a background command's last changes, if kicode died while it ran")
		}
	}
	slices.Sort(reasons)
	return slices.Compact(reasons)
}

// Redo reverses the latest Undo or Rewind.
func (a *Agent) Redo() (undone Undone, err error) {
	err = a.Exclusively(func() error {
		restored, ok, err := a.Log.Redoable()
		if err != nil {
			return err
		}
		if !ok {
			return errors.New("there is nothing to redo")
		}
		undone, err = a.revert(restored, func([]sessions.FileChange) error { return a.Log.Redo() })
		return err
	})
	return undone, err
}

// revert takes changes back and records that. If it cannot be recorded, the files are put back as they were.
func (a *Agent) revert(changes []sessions.FileChange, record func(applied []sessions.FileChange) error) (Undone, error) {
	store := a.setup.Load().Checkpoints
	report, err := store.Revert(changes)
	if err == nil {
		err = record(report.Applied)
	}
	if err != nil {
		_, failed := store.Revert(report.Applied)
		return Undone{}, errors.Join(err, failed)
	}
	wasFile := map[string]bool{}
	for _, change := range slices.Concat(changes, report.Applied) {
		wasFile[change.Path] = wasFile[change.Path] || isFile(change.Before) || isFile(change.After)
	}
	var undone Undone
	for _, entry := range report.Files {
		if wasFile[entry.Path] {
			undone.Files = append(undone.Files, entry)
		} else {
			undone.Folders = append(undone.Folders, entry)
		}
	}
	// The undo has happened, whatever becomes of the figures.
	if err := a.Recount(); err != nil {
		a.Notify(err.Error(), true)
	}
	return undone, nil
}

func isFile(state sessions.FileState) bool {
	return state != sessions.FileState{} && !state.Mode.IsDir()
}

// Recount works out the context's size and the todo list again, after the history has been cut or restored.
func (a *Agent) Recount() error {
	a.history.forget()
	items, err := a.history.all()
	if err != nil {
		return err
	}
	todos, found := latestTodos(items)
	compacted := len(items) > 0 && items[0].Kind == sessions.Summary
	size := a.ledger.real(a.request(context.Background(), items).Tokens())
	return a.Update(func(s *sessions.State) {
		if s.Context = size; found || !compacted {
			s.Todos = todos
		}
	})
}
