package checkpoint

import (
	"errors"
	"path/filepath"
	"slices"
	"time"

	"kicode/sessions"
)

// movedIn is the Hash that a file had before a call moved it in from an ignored
// path or from outside. To take it for the call's own would delete the only copy.
const movedIn = uncovered + "moved"

var errMovedIn = errors.New("it was moved here from a place that undo does not cover")

// markArrivals marks the new files that are older than the span, and yet were not in the folder when it began.
func (span *Span) markArrivals(now tree, changes []sessions.FileChange) {
	if !slices.ContainsFunc(changes, isNewFile) {
		return
	}
	// The file system's clock may not be ours, so the start is worked out from its latest change.
	var latest int64
	for _, e := range now {
		latest = max(latest, e.stat.Changed)
	}
	start := min(latest-int64(time.Since(span.began)), span.began.UnixNano()) - int64(clockTick)

	old := map[uint64][]int{} // places in changes, by inode
	for i, change := range changes {
		name, _ := filepath.Rel(span.store.dir, change.Path)
		if e := now[filepath.ToSlash(name)]; e != nil && isNewFile(change) {
			if born, ok := birth(change.Path); ok && born < start {
				old[e.stat.Inode] = append(old[e.stat.Inode], i)
			}
		}
	}
	for _, e := range span.whole {
		delete(old, e.stat.Inode)
	}
	for _, places := range old {
		for _, i := range places {
			changes[i].Before.Hash = movedIn
		}
	}
}

func isNewFile(change sessions.FileChange) bool {
	return change.Before == absent && isFile(change.After)
}
