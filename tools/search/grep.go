package search

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
)

// Query is a search for lines.
type Query struct {
	Options
	Pattern *Pattern
	// Context is how many lines to keep on each side of a match.
	Context int
	// Budget is how many bytes of lines and their paths are wanted. Matches past it are only counted.
	Budget int
	// Wanted picks the files to search and the folders to enter. Like Show, it is called from several goroutines.
	Wanted func(Entry) bool
	// Show makes the text of a Line from one in a file, whose match ends near the offset at.
	Show func(line []byte, at int) string
}

// Found is the outcome of a search.
type Found struct {
	// Files are the first by path, and hold at least the budget's worth of lines if there are so many.
	Files                        []File
	MatchingLines, MatchingFiles int
}

// File is what was found in one file.
type File struct {
	Path  string // relative to the root; empty when the root is the file
	Lines []Line

	size int
}

// Line is a matching line, or one near it.
type Line struct {
	Number int
	Text   string
	Match  bool
}

// Grep searches root, which is a folder or one file. It passes over links and binary files.
func Grep(ctx context.Context, root string, query Query) (Found, error) {
	info, err := os.Stat(root)
	switch {
	case err != nil:
		return Found{}, err
	case info.Mode().IsRegular():
		return grepFile(ctx, root, query)
	case !info.IsDir():
		return Found{}, fmt.Errorf("%s is neither a file nor a folder", root)
	}
	results := collector{budget: query.Budget}
	scanners := sync.Pool{New: func() any { return newScanner(&query) }}
	err = Walk(ctx, root, query.Options, func(entry Entry) error {
		if entry.Type&^fs.ModeDir != 0 || !query.Wanted(entry) {
			return fs.SkipDir
		}
		if entry.Type.IsDir() {
			return nil
		}
		file, err := entry.parent.handle.open(entry.name)
		if err == nil {
			s := scanners.Get().(*scanner)
			err = s.scan(ctx, entry.Path, file, results.room(entry.Path))
			results.add(s)
			scanners.Put(s)
			_ = file.Close()
		}
		if err != nil && !errors.Is(err, errBinary) && query.Unreadable != nil {
			query.Unreadable(entry.Path)
		}
		return nil
	})
	return results.found, err
}

func grepFile(ctx context.Context, path string, query Query) (Found, error) {
	file, err := os.Open(path)
	if err != nil {
		return Found{}, err
	}
	defer file.Close()
	s, results := newScanner(&query), collector{budget: query.Budget}
	err = s.scan(ctx, "", file, query.Budget)
	results.add(s)
	return results.found, err
}

// collector keeps the first files by path, whatever order they finish in.
type collector struct {
	budget int

	mu    sync.Mutex
	found Found
	size  int
}

// room is how much a file may keep: nothing, once the files before it fill the budget.
func (c *collector) room(path string) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if files := c.found.Files; len(files) > 0 && c.size >= c.budget && path > files[len(files)-1].Path {
		return 0
	}
	return c.budget
}

func (c *collector) add(s *scanner) {
	if s.matches == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.found.MatchingLines += s.matches
	c.found.MatchingFiles++
	if len(s.file.Lines) == 0 {
		return
	}
	s.file.size = c.budget - s.room
	c.size += s.file.size
	at, _ := slices.BinarySearchFunc(c.found.Files, s.file.Path, func(f File, path string) int { return strings.Compare(f.Path, path) })
	files := slices.Insert(c.found.Files, at, s.file)
	for last := len(files) - 1; c.size-files[last].size >= c.budget; last-- {
		c.size -= files[last].size
		files = files[:last]
	}
	c.found.Files = files
}
