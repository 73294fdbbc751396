// Package instructions finds what people write for the model: AGENTS.md files, skills and custom commands.
//
// Each function takes canRead, which says whether a resolved path may be read
// without asking. It is put only to a project's files, and only after they are
// known to lie inside the repository.
package instructions

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"kicode/sessions/disk"
	"kicode/tools"
)

const maxFileSize = 1 << 20

// Root returns the root of the repository that holds dir, or else dir.
func Root(dir string) string {
	user, _ := os.UserHomeDir()
	for at := dir; at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Lstat(filepath.Join(at, ".git")); err != nil {
			continue
		}
		// A repository of dot files does not make the whole home folder one project.
		if user != "" && tools.Canonical(at) == tools.Canonical(user) {
			break
		}
		return at
	}
	return dir
}

// between lists the folders from top down to bottom, both included.
func between(top, bottom string) []string {
	folders := []string{bottom}
	for at := bottom; at != top && at != filepath.Dir(at); {
		at = filepath.Dir(at)
		folders = append(folders, at)
	}
	slices.Reverse(folders)
	return folders
}

// source reads the files of one owner. The zero value reads the user's own, wherever they lead.
type source struct {
	root    string // a project's files stay inside it
	canRead func(path string) bool
}

func (s source) personal() bool { return s.root == "" }

// admit says why a file or folder is not to be opened, or returns nil.
func (s source) admit(path string) error {
	if _, err := os.Stat(path); err != nil || s.personal() {
		return err
	}
	root, target := tools.Canonical(s.root), tools.Canonical(path)
	if !tools.Within(root, target) {
		return fmt.Errorf("%s leads outside the repository", path)
	}
	if tools.Within(filepath.Join(root, ".git"), target) || !s.canRead(target) {
		return fmt.Errorf("%s leads to a file that needs approval to read", path)
	}
	return nil
}

// read returns a file as text with plain line ends.
func (s source) read(path string) (string, error) {
	if err := s.admit(path); err != nil {
		return "", err
	}
	data, err := disk.Read(path, maxFileSize)
	if err != nil {
		return "", err
	}
	text := disk.Text(data)
	if strings.ContainsRune(text, 0) {
		return "", fmt.Errorf("%s is not UTF-8 text", path)
	}
	return strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)), nil
}

func absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func skipped(err error) string { return err.Error() + ", so it is skipped" }

// shelf is a folder of skills or commands.
type shelf struct {
	source
	path string
}

// shelves lists where one kind of thing is kept, the places that win first.
func shelves(home, dir, kind string, canRead func(string) bool) []shelf {
	own := []shelf{{path: filepath.Join(home, kind)}}
	if user, err := os.UserHomeDir(); err == nil {
		own = append(own, shelf{path: filepath.Join(user, ".agents", kind)}, shelf{path: filepath.Join(user, ".claude", kind)})
	}
	var all []shelf
	project := source{Root(dir), canRead}
	for _, folder := range slices.Backward(between(project.root, dir)) {
		for _, client := range []string{".kicode", ".agents", ".claude"} {
			path := filepath.Join(folder, client, kind)
			if !slices.ContainsFunc(own, func(s shelf) bool { return s.path == path }) {
				all = append(all, shelf{project, path})
			}
		}
	}
	return append(all, own...)
}

// maxListed bounds the skills, and the commands, and so the time before the first request.
const maxListed = 500

// listing gathers named things from shelves. The first of a name wins.
type listing[T any] struct {
	items    []T
	names    []string
	warnings []string
	opened   int
	listed   map[string]bool // folders, with links resolved
}

// entries lists a folder without its dot files, and only once, since links can lead in a circle.
func (l *listing[T]) entries(from source, path string) (entries []fs.DirEntry) {
	if l.opened > maxListed {
		return nil
	}
	err := from.admit(path)
	if err == nil && l.first(tools.Canonical(path)) {
		entries, err = os.ReadDir(path)
	}
	if err != nil && !absent(err) {
		l.warnings = append(l.warnings, skipped(err))
	}
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return strings.HasPrefix(e.Name(), ".") })
}

func (l *listing[T]) first(folder string) bool {
	if l.listed == nil {
		l.listed = map[string]bool{}
	}
	again := l.listed[folder]
	l.listed[folder] = true
	return !again
}

// open reads one file, or reports that it was passed over.
func (l *listing[T]) open(from source, path string) (page, bool) {
	if l.opened++; l.opened > maxListed {
		if l.opened == maxListed+1 {
			l.warnings = append(l.warnings, fmt.Sprintf("%s and the files after it are skipped, since the limit is %d", path, maxListed))
		}
		return page{}, false
	}
	text, err := from.read(path)
	if err != nil && !absent(err) {
		l.warnings = append(l.warnings, skipped(err))
	}
	return split(text), err == nil
}

func (l *listing[T]) add(name string, item T) {
	if at, taken := slices.BinarySearch(l.names, name); !taken {
		l.names, l.items = slices.Insert(l.names, at, name), slices.Insert(l.items, at, item)
	}
}
