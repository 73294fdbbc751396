package tools

import (
	"crypto/sha256"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"kicode/providers/secrets"
)

// Workspace is the place where one agent's tools work, and what that agent has seen of it.
type Workspace struct {
	// Dir is the working folder: absolute, with symbolic links resolved.
	Dir string
	// OutputDir is where long output is kept for the model to page. It is made on first use.
	OutputDir string
	Keys      *secrets.Keys

	mu   sync.Mutex
	seen map[string][sha256.Size]byte
}

// Resolve makes a model's path absolute and resolves the symbolic links in as much of it as exists.
func (w *Workspace) Resolve(path string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path)+"/", "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			path = filepath.Join(home, rest)
		}
	}
	if !filepath.IsAbs(path) {
		// Not Join, which would cancel "link/.." before the link is followed.
		path = w.Dir + string(filepath.Separator) + path
	}
	return Canonical(path)
}

// maxLinks ends a loop of symbolic links.
const maxLinks = 40

// Canonical resolves the symbolic links in an absolute path that need not
// exist. A dangling link resolves to where a write through it would land.
func Canonical(path string) string {
	links := maxLinks
	var resolve func(path string) string
	resolve = func(path string) string {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return resolved
		}
		dir, name := filepath.Split(strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator)))
		if name == "" || dir == "" {
			return filepath.Clean(path)
		}
		dir = resolve(dir)
		path = filepath.Join(dir, name)
		target, err := os.Readlink(path)
		if err != nil || links == 0 {
			return path
		}
		links--
		if !filepath.IsAbs(target) {
			target = dir + string(filepath.Separator) + target
		}
		return resolve(target)
	}
	return resolve(path)
}

// Within reports whether path is dir or lies under it. Both are canonical.
func Within(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// Display shortens a path inside the workspace, and gives it forward slashes.
func (w *Workspace) Display(path string) string {
	if relative, err := filepath.Rel(w.Dir, path); err == nil && filepath.IsLocal(relative) {
		path = relative
	}
	return filepath.ToSlash(path)
}

// MarkSeen records the digest of a file's content as the model now knows it.
func (w *Workspace) MarkSeen(path string, digest [sha256.Size]byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.seen == nil {
		w.seen = map[string][sha256.Size]byte{}
	}
	w.seen[path] = digest
}

// Seen returns the digest that MarkSeen last recorded for a file.
func (w *Workspace) Seen(path string) (digest [sha256.Size]byte, ok bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	digest, ok = w.seen[path]
	return digest, ok
}
