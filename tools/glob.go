package tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/bmatcuk/doublestar/v4"

	"kicode/tools/plural"
	"kicode/tools/search"
)

type globArgs struct {
	Pattern string `json:"pattern" alias:"glob glob_pattern file_pattern query"`
	Path    string `json:"path,omitempty" alias:"dir directory folder root cwd target_directory"`
}

// Glob is the tool that finds files by name.
func Glob(ws *Workspace) Tool {
	return Define("glob", "Find files by pattern, e.g. **/*.{ts,tsx}. Follows .gitignore.", func(args globArgs) (*Action, error) {
		if args.Pattern == "" {
			return nil, errors.New("pattern is empty; **/* finds every file")
		}
		pattern := filepath.ToSlash(args.Pattern)
		if strings.HasSuffix(pattern, "/") {
			pattern += "*"
		}
		// The folders that a pattern starts with are where the walk starts, and so what the gate must judge.
		base, rest := doublestar.SplitPattern(pattern)
		if !filepath.IsAbs(base) && !strings.HasPrefix(base, "~") && args.Path != "" {
			base = args.Path + "/" + base
		}
		filter, err := newNameFilter(rest)
		if err != nil {
			return nil, err
		}
		root := ws.locate(base)
		return &Action{
			Kind: KindSearch, Title: searchTitle(args.Pattern, args.Path), Reads: []string{root}, Concurrent: true,
			Run: func(ctx context.Context, run Runtime) (Result, error) {
				return ws.glob(ctx, root, filter, newListing(run.Limit))
			},
		}, nil
	}).Named("find", "find_files", "file_search", "list_files", "glob_file_search").AsCore()
}

func searchTitle(pattern, path string) string {
	if path == "" || path == "." {
		return pattern
	}
	return pattern + " in " + path
}

// nameFilter matches paths against a glob and, as web frameworks name folders
// like [slug], against the same glob with its brackets taken as they stand.
type nameFilter []string

func newNameFilter(pattern string) (nameFilter, error) {
	pattern = strings.ReplaceAll(pattern, "**.", "**/*.")
	escaped := strings.NewReplacer(`\[`, `\[`, `\]`, `\]`, "[", `\[`, "]", `\]`).Replace(pattern)
	filter := slices.DeleteFunc(slices.Compact([]string{pattern, escaped}), func(p string) bool { return !doublestar.ValidatePattern(p) })
	if len(filter) == 0 {
		return nil, fmt.Errorf("%q is not a valid glob; check its braces", pattern)
	}
	return filter, nil
}

func (f nameFilter) matches(file string) bool {
	return slices.ContainsFunc(f, func(pattern string) bool {
		if name, ok := strings.CutPrefix(pattern, "**/"); ok && !strings.Contains(name, "/") {
			return doublestar.MatchUnvalidated(name, path.Base(file)) // the usual form, and much quicker
		}
		return doublestar.MatchUnvalidated(pattern, file)
	})
}

// anywhere is the filter at any depth.
func (f nameFilter) anywhere() (deep nameFilter) {
	for _, pattern := range f {
		deep = append(deep, "**/"+pattern)
	}
	return deep
}

// walkOptions enter node_modules only when the call names it.
func (w *Workspace) walkOptions(root, pattern string, unreadable *atomic.Int64) search.Options {
	return search.Options{
		Project:     w.Dir,
		NodeModules: strings.Contains(w.Display(root)+" "+pattern, "node_modules"),
		Unreadable:  func(string) { unreadable.Add(1) },
	}
}

func (w *Workspace) glob(ctx context.Context, root string, filter nameFilter, out *listing) (Result, error) {
	pattern := filter[0]
	deep, levels := strings.Contains(pattern, "**"), strings.Count(pattern, "/")
	var mu sync.Mutex
	var paths []string
	var unreadable atomic.Int64
	err := search.Walk(ctx, root, w.walkOptions(root, pattern, &unreadable), func(entry search.Entry) error {
		isDir := entry.Type.IsDir()
		if (!deep || !isDir) && filter.matches(entry.Path) {
			mu.Lock()
			paths = append(paths, listedName(entry.Path, isDir))
			mu.Unlock()
		}
		if isDir && !deep && strings.Count(entry.Path, "/") >= levels {
			return fs.SkipDir
		}
		return nil
	})
	switch {
	case errors.Is(err, fs.ErrNotExist):
		out.note("No files match: %v", w.explain(root, err))
	case err != nil:
		return Result{}, w.explain(root, err)
	case len(paths) == 0 && !deep:
		out.note("Nothing at that level, so subfolders were searched too.")
		return w.glob(ctx, root, filter.anywhere(), out)
	case len(paths) == 0:
		out.note("No files match. Ignored files and node_modules are left out unless path names their folder.")
	}
	slices.Sort(paths)
	prefix := w.prefix(root)
	for _, found := range paths {
		if !out.add(prefix + found) {
			break
		}
	}
	if out.full {
		out.note("Showing %d of %d. Narrow the pattern or the path for the rest.", out.lines, len(paths))
	}
	noteUnreadable(out, &unreadable)
	return Result{Text: out.String(), Outcome: plural.Count(len(paths), "file")}, nil
}

// prefix turns a path relative to root into one that the model can use.
func (w *Workspace) prefix(root string) string {
	if root == w.Dir {
		return ""
	}
	return strings.TrimSuffix(w.Display(root), "/") + "/"
}

func noteUnreadable(out *listing, unreadable *atomic.Int64) {
	if n := unreadable.Load(); n > 0 {
		out.note("%s could not be read.", plural.Count(int(n), "path"))
	}
}
