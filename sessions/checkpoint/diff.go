package checkpoint

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"kicode/sessions"
	"kicode/sessions/disk"
	"kicode/tools"
)

// Status says what happened to a file.
type Status string

// The statuses. Only a revert gives Merged and Left.
const (
	Modified Status = "M"
	Added    Status = "A"
	Deleted  Status = "D"
	Merged   Status = "merged" // reverted around what was changed since
	Left     Status = "left"   // not touched, for the reason given
)

// FileDiff is the net change to one file.
type FileDiff struct {
	Path           string // absolute
	Status         Status
	Unified        string // without file headers, and with keys redacted
	Added, Removed int
	Why            string // why there are no lines to show, if there are none
}

// Diff returns what changes, oldest first, did to each file, sorted by path.
// Edits that others made between them are left out where they can be told apart.
func (s *Store) Diff(changes []sessions.FileChange) (diffs []FileDiff, err error) {
	if len(changes) == 0 {
		return nil, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	files := ByPath(changes)
	err = s.use(func() error {
		contents := s.library()
		for _, path := range slices.Sorted(maps.Keys(files)) {
			list := files[path]
			after := list[len(list)-1].After
			before, _, err := contents.unwind(after, list)
			if err != nil {
				before = list[0].Before
			}
			if before != after && (before.Hash != "" || after.Hash != "") {
				diff := contents.diff(path, before, after)
				diff.Unified = s.keys.Redact(diff.Unified)
				diffs = append(diffs, diff)
			}
			clear(contents.merged)
		}
		return nil
	})
	return diffs, err
}

func (l *library) diff(path string, before, after sessions.FileState) FileDiff {
	diff := FileDiff{Path: path, Status: Modified}
	if before == absent || before.Hash == movedIn {
		diff.Status = Added
	} else if after == absent {
		diff.Status = Deleted
	}
	old, oldErr := l.read(before)
	now, nowErr := l.read(after)
	switch err := cmp.Or(oldErr, nowErr); {
	case before.Hash == after.Hash && diff.Status == Modified:
		diff.Why = fmt.Sprintf("mode %o to %o", before.Mode&fs.ModePerm, after.Mode&fs.ModePerm)
	case err != nil:
		diff.Why = err.Error()
	case isBinary(old) || isBinary(now):
		diff.Why = "binary"
	default:
		diff.Unified, diff.Added, diff.Removed = tools.Diff(disk.Text(old), disk.Text(now))
	}
	return diff
}
