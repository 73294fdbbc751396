// Package sandbox confines commands with what the operating system offers:
// bubblewrap and Landlock on Linux, Seatbelt on macOS.
package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Policy is what a command in the project's sandbox may reach. Its paths have their links resolved.
type Policy struct {
	Project string
	// Private paths cannot be read or written, but for the Free ones within them, which can be read.
	Private, Free []string
	// Hidden reports the files in the project that cannot be read.
	Hidden func(path string) bool
}

// Available says why commands cannot be confined to a project, or returns nil.
func Available(project string) error {
	if home := homeDir(); home != "" && within(project, home) {
		return fmt.Errorf("the project folder %s holds your whole home folder", project)
	}
	return usable()
}

// Box is the sandbox of one command.
type Box struct {
	mounts []mount
	guards []guard
}

// access is what a command may do at a path and, until a deeper mount says otherwise, below it.
type access int

const (
	writable access = iota
	pinned          // writable, but it cannot be renamed or removed
	readable
	hidden
)

type mount struct {
	path   string
	access access
	dir    bool
}

// maxMounts keeps within the arguments that bubblewrap takes.
const maxMounts = 2000

// New lays out a sandbox for the files as they are now.
func New(policy Policy) (*Box, error) {
	if err := Available(policy.Project); err != nil {
		return nil, err
	}
	b := &Box{}
	b.add(writable, policy.Project)
	b.add(writable, temporaryDirs()...)
	b.add(writable, buildCaches(policy.Project)...)
	b.add(readable, homeDir()) // which may itself be in a temporary folder
	b.add(readable, policy.Free...)
	b.add(hidden, policy.Private...)
	b.add(hidden, credentials()...)
	for _, dir := range b.hideSecrets(policy) {
		for _, path := range Controls(dir) {
			b.guard(path)
		}
	}
	if len(b.mounts) > maxMounts {
		return nil, fmt.Errorf("more than %d files would have to be hidden; let the read rules deny whole folders", maxMounts)
	}
	b.pinAncestors()
	b.add(hidden, hostSockets()...)
	// Shallow paths first, and at one path the strictest last.
	slices.SortFunc(b.mounts, func(x, y mount) int {
		if x.path != y.path {
			return strings.Compare(x.path, y.path)
		}
		return int(x.access - y.access)
	})
	b.mounts = slices.Compact(b.mounts)
	return b, nil
}

// Start starts cmd inside the sandbox.
func (b *Box) Start(cmd *exec.Cmd) error {
	if cmd.Err != nil {
		return cmd.Err
	}
	cmd.Args = slices.Concat(b.launcher(cmd.Dir), []string{cmd.Path}, cmd.Args[1:])
	cmd.Path = cmd.Args[0]
	return cmd.Start()
}

// add passes over paths that do not exist, and devices: people link ~/.bash_history to /dev/null.
func (b *Box) add(access access, paths ...string) {
	for _, path := range paths {
		path, err := filepath.EvalSymlinks(path)
		if err != nil || !filepath.IsAbs(path) || path == "/" {
			continue
		}
		if info, err := os.Stat(path); err == nil && info.Mode()&fs.ModeDevice == 0 && (access != hidden || b.accessAt(path) != hidden) {
			b.mounts = append(b.mounts, mount{path, access, info.IsDir()})
		}
	}
}

func (b *Box) accessAt(path string) access {
	deepest := mount{access: readable}
	for _, m := range b.mounts {
		if within(m.path, path) && (len(m.path) > len(deepest.path) || m.path == deepest.path && m.access > deepest.access) {
			deepest = m
		}
	}
	return deepest.access
}

// hideSecrets walks the project, and returns the tops of the repositories in it.
func (b *Box) hideSecrets(policy Policy) (tops []string) {
	tops = []string{policy.Project}
	_ = filepath.WalkDir(policy.Project, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == policy.Project {
			return nil // what we cannot list, the command cannot either
		}
		name := entry.Name()
		if name == ".git" && filepath.Dir(path) != policy.Project {
			tops = append(tops, filepath.Dir(path))
		}
		switch {
		case len(b.mounts) > maxMounts:
			return filepath.SkipAll
		case entry.IsDir() && (name == ".git" || name == "node_modules" || name == "site-packages"):
			return filepath.SkipDir
		case !policy.Hidden(path):
		case entry.IsDir():
			b.add(hidden, path)
			return filepath.SkipDir
		default:
			b.add(hidden, path)
		}
		return nil
	})
	return tops
}

// pinAncestors keeps a command from carrying off a protected path by renaming a folder above it.
func (b *Box) pinAncestors() {
	for _, m := range slices.Clone(b.mounts) {
		if m.access < readable || m.access == hidden && !m.dir { // a secret file is found again by its name
			continue
		}
		for dir := filepath.Dir(m.path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if b.accessAt(dir) <= pinned && !slices.ContainsFunc(b.mounts, func(m mount) bool { return m.path == dir }) {
				b.add(pinned, dir)
			}
		}
	}
}

func within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, string(filepath.Separator)))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}
