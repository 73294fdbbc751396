package tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/text/unicode/norm"

	"kicode/tools/search"
)

// suggestTime bounds the hunt for a missing file's namesakes.
const suggestTime = 300 * time.Millisecond

// locate is Resolve for a name whose accents may be composed otherwise than on disk.
func (w *Workspace) locate(path string) string {
	resolved := w.Resolve(path)
	if isASCII(path) {
		return resolved
	}
	return Canonical(respell(resolved))
}

func respell(path string) string {
	if _, err := os.Lstat(path); err == nil || filepath.Dir(path) == path {
		return path
	}
	dir, name := respell(filepath.Dir(path)), filepath.Base(path)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Name() == name {
			return filepath.Join(dir, name)
		}
	}
	for _, entry := range entries {
		if norm.NFC.String(entry.Name()) == norm.NFC.String(name) {
			return filepath.Join(dir, entry.Name())
		}
	}
	return filepath.Join(dir, name)
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > 0x7f })
}

// explain turns a failure to reach path into one line for the model.
func (w *Workspace) explain(path string, err error) error {
	if errors.Is(err, syscall.ENOTDIR) {
		return fmt.Errorf("%s: a file stands where this path needs a folder", w.Display(path))
	}
	if errors.Is(err, fs.ErrNotExist) {
		if near := w.nearNames(path); len(near) > 0 {
			return fmt.Errorf("%s does not exist. Did you mean %s?", w.Display(path), strings.Join(near, " or "))
		}
		return fmt.Errorf("%s does not exist; use glob to find what does", w.Display(path))
	}
	return fmt.Errorf("%s: %w", w.Display(path), cause(err))
}

// cause drops the operation and paths that package os adds to an error.
func cause(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	return err
}

// nearNames suggests a name much like the missing one in its folder, or else the same name elsewhere.
func (w *Workspace) nearNames(path string) []string {
	dir, name := filepath.Split(path)
	entries, _ := os.ReadDir(dir)
	best, bestScore := "", 0.6
	for _, entry := range entries {
		if score := similarity(strings.ToLower(name), strings.ToLower(entry.Name())); score > bestScore {
			best, bestScore = entry.Name(), score
		}
	}
	var near []string
	if best != "" {
		near = append(near, w.Display(filepath.Join(dir, best)))
	}
	ctx, cancel := context.WithTimeout(context.Background(), suggestTime)
	defer cancel()
	var mu sync.Mutex
	var namesakes []string
	_ = search.Walk(ctx, w.Dir, search.Options{}, func(entry search.Entry) error {
		if strings.EqualFold(filepath.Base(entry.Path), name) && !slices.Contains(near, entry.Path) {
			mu.Lock()
			defer mu.Unlock()
			namesakes = append(namesakes, entry.Path)
		}
		return nil
	})
	slices.Sort(namesakes)
	return append(namesakes[:min(len(namesakes), 3)], near...)
}

// similarity is the share of their pairs of neighbouring bytes that two short texts have in common.
func similarity(a, b string) float64 {
	const longest = 200
	a, b = "\n"+a[:min(len(a), longest)]+"\n", "\n"+b[:min(len(b), longest)]+"\n"
	shared := func(a, b string) (n int) {
		for i := range len(a) - 1 {
			if strings.Contains(b, a[i:i+2]) {
				n++
			}
		}
		return n
	}
	return float64(2*min(shared(a, b), shared(b, a))) / float64(len(a)+len(b)-2)
}
