package local

import (
	"context"
	"slices"
	"strings"

	"kicode/tools/search"
	"kicode/tui/fuzzy"
)

const maxIndexed = 200_000

// Paths are the files and folders that @ can complete to. They never change, and Match does no I/O.
type Paths struct {
	names []string
	list  *fuzzy.List
}

// Index lists what is under dir, leaving out what git ignores. A folder's name ends in a slash.
func Index(ctx context.Context, dir string) (*Paths, error) {
	files, err := search.Files(ctx, dir, maxIndexed)
	if err != nil {
		return nil, err
	}
	return NewPaths(files), nil
}

// NewPaths indexes files, which are sorted and written with slashes, and their folders.
func NewPaths(files []string) *Paths {
	// Shallow paths go first, which is what an empty query shows; dot files go last at each depth.
	var levels [][]string
	add := func(name string, depth int) {
		level := 2 * depth
		if name[0] == '.' {
			level++
		}
		for len(levels) <= level {
			levels = append(levels, nil)
		}
		levels[level] = append(levels[level], name)
	}
	previous := ""
	for _, file := range files {
		depth := 0
		for i := range len(file) {
			if file[i] != '/' {
				continue
			}
			if !strings.HasPrefix(previous, file[:i+1]) { // the files are sorted, so this folder is new
				add(file[:i+1], depth)
			}
			depth++
		}
		add(file, depth)
		previous = file
	}
	names := slices.Concat(levels...)
	return &Paths{names, fuzzy.New(names)}
}

// Len counts the paths.
func (p *Paths) Len() int { return len(p.names) }

// Match returns the n paths that fit a query best.
func (p *Paths) Match(query string, n int) []string {
	var best []string
	for _, i := range p.list.Match(strings.TrimPrefix(strings.ReplaceAll(query, `\`, "/"), "./"), n) {
		best = append(best, p.names[i])
	}
	return best
}
