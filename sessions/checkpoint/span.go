package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"kicode/sessions"
	"kicode/tools"
)

// Span is the time that one call runs for. It must be ended, once.
type Span struct {
	store *Store
	began time.Time
	// A span has either the named files as they were, or the whole folder.
	named map[string]sessions.FileState
	whole tree
	// foreign is what others are known to have done meanwhile, by path.
	foreign map[string][]foreignChange
	// An unattributed span gets only what no other claims.
	unattributed bool
}

type foreignChange struct {
	sessions.FileChange
	inside bool // it began after the span did, so what came before it is the span's own
}

// Begin stores the files that a call may change. Those are paths, even if
// ignored or outside the folder, or with nil the whole folder less what git ignores.
func (s *Store) Begin(ctx context.Context, paths []string) (*Span, error) {
	return s.begin(ctx, paths, new(Span))
}

// BeginUnattributed watches the whole folder for changes whose author will not be known.
func (s *Store) BeginUnattributed(ctx context.Context) (*Span, error) {
	return s.begin(ctx, nil, &Span{unattributed: true})
}

func (s *Store) begin(ctx context.Context, paths []string, span *Span) (*Span, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	span.store, span.began = s, time.Now()
	span.named, span.foreign = map[string]sessions.FileState{}, map[string][]foreignChange{}
	err := s.use(func() (err error) {
		if paths == nil {
			err = s.scan(ctx)
			span.whole = s.tree
		}
		for i := 0; i < len(paths) && err == nil; i++ {
			err = span.watch(paths[i])
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	s.open = append(s.open, span)
	return span, nil
}

// watch stores the file that a write to path would reach, and notes the folders that it would make.
func (span *Span) watch(path string) (err error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(span.store.dir, path)
	}
	path = tools.Canonical(path)
	span.named[path], err = span.store.look(path)
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		span.named[dir] = absent
	}
	return err
}

// End returns what changed since Begin, sorted by path. Folders are among the
// changes, with fs.ModeDir. If the call made the folder too large, an error
// comes with the changes to the files that were there before.
func (span *Span) End() ([]sessions.FileChange, error) {
	s := span.store
	s.mu.Lock()
	defer s.mu.Unlock()
	position := slices.Index(s.open, span)
	if position < 0 {
		return nil, nil
	}
	var changes []sessions.FileChange
	var overflow error
	err := s.use(func() (err error) {
		if span.whole == nil {
			changes, err = s.changedSince(span.named)
			return err
		}
		var now tree
		if now, err = span.lastSight(position); err == nil {
			changes, err = span.compare(now)
			span.markArrivals(now, changes)
		} else if errors.Is(err, errTooLarge) {
			overflow = err
			changes, err = span.compare(nil)
		} else if _, gone := os.Lstat(s.dir); gone != nil {
			changes, err = span.compare(nil)
		}
		return err
	})
	changes = span.own(changes, position)
	s.open = slices.Delete(s.open, position, position+1)
	if err != nil {
		return nil, err
	}
	// Of two whole-folder spans, one within the other, the shorter is the likelier author.
	for i, other := range s.open {
		if !span.unattributed && (i < position || span.whole == nil || other.unattributed) {
			other.disown(changes, i < position)
		}
	}
	for i := range changes {
		changes[i].Unattributed = span.unattributed
	}
	slices.SortStableFunc(changes, func(a, b sessions.FileChange) int { return cmp.Compare(a.Path, b.Path) })
	return changes, overflow
}

// lastSight returns the folder at the end of a whole-folder span. An unattributed one ends where a call's began.
func (span *Span) lastSight(position int) (tree, error) {
	s := span.store
	if next := s.open[len(s.open)-1]; span.unattributed && position < len(s.open)-1 && next.whole != nil && !next.unattributed {
		return next.whole, nil
	}
	err := s.scan(context.Background())
	return s.tree, err
}

func (s *Store) changedSince(states map[string]sessions.FileState) (changes []sessions.FileChange, err error) {
	for path, before := range states {
		after, err := s.look(path)
		if err != nil {
			return nil, err
		}
		if after != before {
			changes = append(changes, sessions.FileChange{Path: path, Before: before, After: after})
		}
	}
	return changes, nil
}

// compare returns how now differs from the folder at Begin.
func (span *Span) compare(now tree) ([]sessions.FileChange, error) {
	dir := span.store.dir
	// What the walk no longer finds may only have become ignored.
	unseen := map[string]sessions.FileState{}
	for name, was := range span.whole {
		if now[name] == nil {
			unseen[filepath.Join(dir, name)] = was.state
		}
	}
	changes, err := span.store.changedSince(unseen)
	for name, is := range now {
		was := span.whole[name]
		if was == nil && !span.whole.hides(name) {
			was = new(entry)
		}
		// Another's change may have cancelled out one of ours.
		if was != nil && (was.state != is.state || len(span.foreign) > 0 && span.foreign[filepath.Join(dir, name)] != nil) {
			changes = append(changes, sessions.FileChange{Path: filepath.Join(dir, name), Before: was.state, After: is.state})
		}
	}
	return changes, err
}

// disown tells a whole-folder span of changes that are not its own.
func (span *Span) disown(changes []sessions.FileChange, inside bool) {
	if span.whole == nil {
		return
	}
	for _, change := range changes {
		span.foreign[change.Path] = append(span.foreign[change.Path], foreignChange{change, inside})
	}
}

// own cuts from a whole-folder span's changes what others did, or are doing, to the same files.
func (span *Span) own(changes []sessions.FileChange, position int) (own []sessions.FileChange) {
	if span.whole == nil {
		return changes
	}
	for _, change := range changes {
		foreign := span.foreign[change.Path]
		for i, other := range span.store.open {
			if before, ok := other.named[change.Path]; ok && before != change.After {
				foreign = append(foreign, foreignChange{sessions.FileChange{Before: before, After: change.After}, i > position})
			}
		}
		for _, other := range foreign {
			if other.inside && change.Before != other.Before {
				own = append(own, sessions.FileChange{Path: change.Path, Before: change.Before, After: other.Before})
			}
			change.Before = other.After
		}
		if change.Before != change.After {
			own = append(own, change)
		}
	}
	return own
}
