package sandbox

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Controls lists the paths in a folder that decide what git or kicode will run
// there later. They need not exist, and links among them are not resolved.
func Controls(dir string) []string {
	paths := []string{filepath.Join(dir, "kicode.json")}
	git := filepath.Join(dir, ".git")
	if info, err := os.Lstat(git); err != nil || !info.IsDir() {
		paths = append(paths, git) // a file or a link of that name says where the repository is
	}
	return append(paths, gitControls(dir, git)...)
}

func gitControls(top, git string) []string {
	paths := under(git, "config config.worktree commondir hooks")
	config, _ := os.ReadFile(paths[0])
	for line := range strings.Lines(string(config)) {
		key, value, _ := strings.Cut(line, "=")
		value = strings.Trim(value, " \t\r\n\"")
		switch key = strings.ToLower(strings.TrimSpace(key)); {
		case key == "hookspath" && filepath.IsAbs(value):
			paths = append(paths, value)
		case key == "hookspath" && filepath.IsLocal(value) && value != ".":
			paths = append(paths, filepath.Join(top, value))
		case key == "path" && value != "" && !filepath.IsAbs(value): // an included file
			paths = append(paths, filepath.Join(git, value))
		}
	}
	for _, inner := range under(git, "modules worktrees") {
		_ = filepath.WalkDir(inner, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.IsDir() {
				return nil
			}
			if _, err := os.Stat(filepath.Join(path, "HEAD")); err != nil {
				return nil
			}
			paths = append(paths, gitControls(top, path)...)
			return filepath.SkipDir
		})
	}
	return paths
}

// guard is a control that no mount can protect: one that is absent, or a symbolic link.
type guard struct{ path, link string }

func (b *Box) guard(path string) {
	if filepath.Base(path) == "hooks" {
		_ = os.Mkdir(path, 0o755) // an empty one changes nothing, and can be made read-only
	}
	// A link that came with a clone must not make a hidden file readable.
	if target, err := filepath.EvalSymlinks(path); err == nil && b.accessAt(target) <= pinned {
		b.add(readable, target)
	}
	if info, err := os.Lstat(path); err != nil || info.Mode()&fs.ModeSymlink != 0 {
		link, _ := os.Readlink(path)
		b.guards = append(b.guards, guard{path, link})
	}
}

// Close is called when the command has ended. It renames each control that the
// command created or put in a link's place, and says what it did. Nothing is
// deleted, since the user may have made the file meanwhile.
func (b *Box) Close() (notes []string) {
	for _, g := range b.guards {
		info, err := os.Lstat(g.path)
		if link, _ := os.Readlink(g.path); link == g.link && (link != "" || err != nil) {
			continue
		}
		if err == nil && info.IsDir() && filepath.Base(g.path) == ".git" && g.link == "" {
			continue // a new repository, whose config and hooks have guards of their own
		}
		if err == nil {
			aside := g.path + ".blocked-" + strings.ToLower(rand.Text()[:4])
			if err := os.Rename(g.path, aside); err != nil {
				notes = append(notes, fmt.Sprintf("%s appeared while a sandboxed command ran, and could not be set aside: %v.", g.path, err))
				continue
			}
			notes = append(notes, fmt.Sprintf("A sandboxed command may not create %s, so it was renamed to %s.", g.path, filepath.Base(aside)))
		}
		if g.link != "" && os.Symlink(g.link, g.path) == nil {
			notes = append(notes, fmt.Sprintf("The link %s was put back.", g.path))
		}
	}
	return notes
}
