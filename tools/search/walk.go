// Package search walks a folder as git sees it, and finds lines in its files.
package search

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// batchSize lets several workers share one large folder.
const batchSize = 64

// Options adjust a walk. The zero value visits all that git would not ignore, less .git and node_modules.
type Options struct {
	// Project is the highest folder whose .gitignore counts when root is in no repository.
	Project string
	// NodeModules lets the walk enter node_modules where git does not ignore it.
	NodeModules bool
	// Unreadable is told of each folder that could not be listed, from several goroutines.
	Unreadable func(path string)
}

// Entry is a file, folder or symbolic link that a walk found.
type Entry struct {
	Path string      // relative to the root, with slashes
	Type fs.FileMode // only the type bits: 0 for a regular file

	name   string
	parent *folder
}

// Stat is what tells whether a file has changed.
type Stat struct {
	Mode     fs.FileMode
	Size     int64
	Modified int64 // nanoseconds since 1970
	// Changed and Inode are zero except on Linux.
	Changed int64
	Inode   uint64
}

// Lstat describes the entry itself, not a link's target. It works only during the visit.
func (e Entry) Lstat() (Stat, error) {
	return e.parent.handle.lstat(e.name)
}

// folder stays open until its last entry has been visited, so that no path is looked up twice.
type folder struct {
	handle  handle
	rules   *rules
	batches atomic.Int32
}

// task is a folder to list or, when it has entries, a part of one to visit.
type task struct {
	prefix  string // the folder's path with a final slash; empty for the root
	rules   *rules
	entries []Entry
}

type walker struct {
	root  string
	opts  Options
	visit func(Entry) error
	ctx   context.Context
	stop  context.CancelCauseFunc

	mu      sync.Mutex
	wake    sync.Cond
	stack   []task // last in, first out, which keeps few folders open
	running int
}

// Walk calls visit for everything under root, from several goroutines and in no
// order. It follows no link. Visit may return fs.SkipDir to stay out of a folder
// or fs.SkipAll to end the walk; any other error ends it and is returned.
// A root that git ignores is walked all the same, since it was asked for by name.
func Walk(ctx context.Context, root string, opts Options, visit func(Entry) error) error {
	root, err := filepath.Abs(root)
	if err != nil {
		return err
	}
	w := &walker{root: root, opts: opts, visit: visit}
	w.ctx, w.stop = context.WithCancelCause(ctx)
	defer w.stop(nil)
	w.wake.L = &w.mu
	w.stack = []task{{rules: rulesAbove(root, opts.Project)}}
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(w.work)
	}
	workers.Wait()
	if err := context.Cause(w.ctx); !errors.Is(err, fs.SkipAll) {
		return err
	}
	return nil
}

func (w *walker) work() {
	buffer := make([]byte, 32<<10)
	w.mu.Lock()
	defer w.mu.Unlock()
	for len(w.stack) > 0 || w.running > 0 {
		if len(w.stack) == 0 {
			w.wake.Wait()
			continue
		}
		next := w.stack[len(w.stack)-1]
		w.stack = w.stack[:len(w.stack)-1]
		w.running++
		w.mu.Unlock()
		var more []task
		if next.entries != nil {
			more = w.visitAll(next.entries)
		} else if w.ctx.Err() == nil {
			more = w.list(next, buffer)
		}
		w.mu.Lock()
		w.running--
		w.stack = append(w.stack, more...)
		w.wake.Broadcast()
	}
}

func (w *walker) list(t task, buffer []byte) (batches []task) {
	path := filepath.Join(w.root, t.prefix)
	opened, entries, err := openFolder(path, t.prefix, buffer)
	switch {
	case err != nil && t.prefix == "":
		w.stop(err)
		return nil
	case err != nil:
		if w.opts.Unreadable != nil {
			w.opts.Unreadable(t.prefix)
		}
		return nil
	case len(entries) == 0:
		opened.close()
		return nil
	}
	parent := &folder{handle: opened, rules: t.rules}
	if t.prefix != "" && slices.ContainsFunc(entries, func(e Entry) bool { return e.name == ".git" }) {
		parent.rules = repositoryRules(path)
		parent.rules.skip = len(t.prefix)
	}
	for i, entry := range entries {
		entries[i].parent = parent
		if entry.name == ".gitignore" && entry.Type.IsRegular() {
			parent.rules = parent.rules.with(filepath.Join(path, entry.name), parent.rules.fromTop(t.prefix))
		}
	}
	for batch := range slices.Chunk(entries, batchSize) {
		batches = append(batches, task{entries: batch})
		parent.batches.Add(1)
	}
	return batches
}

func (w *walker) visitAll(entries []Entry) (folders []task) {
	parent := entries[0].parent
	for _, entry := range entries {
		if w.ctx.Err() != nil {
			break
		}
		if entry.name == ".git" || entry.name == "node_modules" && !w.opts.NodeModules {
			continue
		}
		below := parent.rules.admit(entry)
		if below == nil {
			continue
		}
		switch err := w.visit(entry); {
		case err == nil && entry.Type.IsDir():
			folders = append(folders, task{prefix: entry.Path + "/", rules: below})
		case err != nil && !errors.Is(err, fs.SkipDir):
			w.stop(err)
		}
	}
	if parent.batches.Add(-1) == 0 {
		parent.handle.close()
	}
	return folders
}

// Files returns the sorted paths of the files and links under root. It stops
// looking once it has found limit of them; 0 is no limit.
func Files(ctx context.Context, root string, limit int) ([]string, error) {
	var mu sync.Mutex
	var paths []string
	err := Walk(ctx, root, Options{}, func(entry Entry) error {
		if entry.Type&^fs.ModeSymlink != 0 {
			return nil
		}
		mu.Lock()
		defer mu.Unlock()
		if limit > 0 && len(paths) == limit {
			return fs.SkipAll
		}
		paths = append(paths, entry.Path)
		return nil
	})
	slices.Sort(paths)
	return paths, err
}
