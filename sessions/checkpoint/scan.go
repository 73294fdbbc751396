package checkpoint

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"kicode/tools/search"
)

// errTooLarge means that a whole folder cannot be covered. Named files still can.
var errTooLarge = errors.New("this folder is too large for undo to cover what commands change")

const (
	// tooLargeFor spares each command a count of the folder, and lets a new ignore rule take effect.
	tooLargeFor = 5 * time.Minute
	// saveAfter is how many files a restart may have to read again.
	saveAfter = 64
	// clockTick is the most that a file system's times lag behind the clock.
	clockTick = 50 * time.Millisecond
)

// scan brings s.tree up to date. It reads only the files whose Stat has changed.
func (s *Store) scan(ctx context.Context) error {
	if time.Now().Before(s.retryAt) {
		return s.tooLarge
	}
	if s.tree == nil {
		s.tree = loadTree(filepath.Join(s.blobs.dir, treeFile))
	}
	started := time.Now()
	fresh, stale, err := s.survey(ctx)
	if errors.Is(err, errTooLarge) {
		s.tooLarge, s.retryAt = err, started.Add(tooLargeFor)
	}
	if err == nil {
		err = s.read(ctx, stale)
	}
	if err != nil {
		return err
	}
	var next tree // an open span may hold the old one
	if len(fresh)+len(stale) == len(s.tree) && !slices.ContainsFunc(stale, func(e *entry) bool { return s.tree[e.path] == nil }) {
		next = maps.Clone(s.tree)
	} else {
		next = make(tree, len(fresh)+len(stale))
		for _, e := range fresh {
			next[e.path] = e
		}
	}
	for _, e := range stale {
		if e.settled = e.state != absent && covered(e.state) && settled(e.stat, started); e.settled {
			s.unsaved++
		}
		next[e.path] = e
	}
	if s.tree = next; s.unsaved >= saveAfter {
		// The copy on disk only makes a restart quicker.
		s.unsaved, _ = 0, next.save(filepath.Join(s.blobs.dir, treeFile))
	}
	return nil
}

// settled reports whether any write after now must change a file's Stat. One
// made in the same tick of the file system's clock as the last might not.
func settled(stat search.Stat, now time.Time) bool {
	last := time.Unix(0, stat.Changed)
	if stat.Changed == 0 {
		last = time.Unix(0, stat.Modified)
	}
	tick := clockTick
	if last.Nanosecond() == 0 {
		tick = 3 * time.Second // FAT counts in two seconds
	}
	return last.Add(tick).Before(now)
}

// survey sorts what is in the folder into the entries that still hold and those to be read.
func (s *Store) survey(ctx context.Context) (fresh, stale []*entry, err error) {
	var mu sync.Mutex
	var size int64
	fresh, stale = make([]*entry, 0, len(s.tree)), []*entry{{path: "."}}
	home, _ := filepath.Rel(s.dir, s.home)
	if home == "." {
		home = filepath.Base(filepath.Dir(s.blobs.dir))
	}
	home = filepath.ToSlash(home)
	err = search.Walk(ctx, s.dir, search.Options{}, func(found search.Entry) error {
		stat, err := found.Lstat()
		if err != nil || found.Path == home || found.Type&^(fs.ModeDir|fs.ModeSymlink) != 0 {
			return fs.SkipDir
		}
		known := s.tree[found.Path]
		holds := known != nil && known.settled && known.stat == stat && (stat.Mode.IsDir() || s.blobs.has(known.sum))
		mu.Lock()
		defer mu.Unlock()
		if holds {
			fresh = append(fresh, known)
		} else {
			stale = append(stale, &entry{path: found.Path, stat: stat})
		}
		if stat.Mode.IsRegular() && stat.Size <= s.limits.file {
			size += stat.Size
		}
		if len(fresh)+len(stale) > s.limits.entries || size > s.limits.folder {
			return fmt.Errorf("%w (over %d files or %d MiB); work in a smaller one, or add to .gitignore",
				errTooLarge, s.limits.entries, s.limits.folder>>20)
		}
		return nil
	})
	return fresh, stale, err
}

// read fills in entries, and stores their contents.
func (s *Store) read(ctx context.Context, entries []*entry) error {
	const maxReaders = 8 // each may hold the largest file
	var next atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range min(len(entries), runtime.GOMAXPROCS(0), maxReaders) {
		group.Go(func() (err error) {
			var buffer bytes.Buffer
			for i := int(next.Add(1)); i <= len(entries) && ctx.Err() == nil; i = int(next.Add(1)) {
				e := entries[i-1]
				path := filepath.Join(s.dir, e.path)
				if e.state, err = s.capture(path, &buffer); err != nil {
					return err
				}
				if e.sum, _ = parseHash(e.state.Hash); e.state.Mode.IsDir() {
					e.names, e.listed = list(path)
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

func list(dir string) (names []string, ok bool) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err == nil
}
