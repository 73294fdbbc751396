package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"kicode/tools"
)

// Worktree is one checkout of a repository.
type Worktree struct {
	Path string
	// Branch is empty when Commit is checked out on its own.
	Branch, Commit string
	// Missing is set when its folder is gone.
	Main, Bare, Locked, Missing bool
}

// Name is its branch, or else its folder.
func (w Worktree) Name() string {
	if w.Branch == "" {
		return filepath.Base(w.Path)
	}
	return w.Branch
}

// Worktrees lists the repository's checkouts, the main one first.
func (r Repo) Worktrees(ctx context.Context) ([]Worktree, error) {
	listing, err := r.output(ctx, "worktree", "list", "--porcelain")
	if err != nil {
		return nil, err
	}
	var all []Worktree
	for block := range strings.SplitSeq(listing, "\n\n") {
		w := Worktree{Main: len(all) == 0}
		for line := range strings.SplitSeq(block, "\n") {
			switch key, value, _ := strings.Cut(line, " "); key {
			case "worktree":
				w.Path = tools.Canonical(filepath.FromSlash(value))
			case "HEAD":
				w.Commit = value
			case "branch":
				w.Branch = strings.TrimPrefix(value, "refs/heads/")
			case "bare":
				w.Bare = true
			case "locked":
				w.Locked = true
			}
		}
		w.Missing = !exists(w.Path)
		all = append(all, w)
	}
	return all, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// CheckName says why a name will not do for a worktree's branch and folder.
func CheckName(name string) error {
	const longest = 100
	for part := range strings.SplitSeq(name, "/") {
		odd := func(c rune) bool {
			return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("._-", c)
		}
		switch {
		case strings.ContainsFunc(part, odd):
			return errors.New("use letters, digits and . _ - /")
		case part == "" || part[0] == '-' || part[0] == '.' || strings.HasSuffix(part, "."):
			return errors.New("start and end with a letter or digit")
		case strings.Contains(part, "..") || strings.HasSuffix(part, ".lock") || name == "HEAD":
			return errors.New("git allows no such branch")
		case len(name) > longest:
			return fmt.Errorf("keep it to %d bytes", longest)
		}
	}
	return nil
}

// Beside is the folder that a new worktree of a name gets, next to this one.
func (w Worktree) Beside(name string) string {
	return strings.TrimSuffix(w.Path, string(filepath.Separator)+".git") + "-" + strings.ReplaceAll(name, "/", "-")
}

// AddWorktree checks a branch out beside the main worktree, and returns the folder.
// A branch that is new starts at this worktree's commit.
func (r Repo) AddWorktree(ctx context.Context, name string) (string, error) {
	if err := CheckName(name); err != nil {
		return "", fmt.Errorf("%q cannot name a worktree: %w", name, err)
	}
	all, err := r.Worktrees(ctx)
	if err != nil {
		return "", err
	}
	path := all[0].Beside(name)
	switch {
	case exists(path):
		err = fmt.Errorf("%s is already there; choose another name", path)
	case r.hasCommit(ctx, "refs/heads/"+name):
		_, err = r.output(ctx, "worktree", "add", "--", path, name)
	case r.hasCommit(ctx, "HEAD"):
		_, err = r.output(ctx, "worktree", "add", "-b", name, "--", path, "HEAD")
	default:
		err = errors.New("the repository has no commit to start a worktree from; make one first")
	}
	return path, err
}

// Removable says why a worktree must stay, or else names the files that git would delete with it unasked.
func (r Repo) Removable(ctx context.Context, path string) (ignored []string, err error) {
	all, err := r.Worktrees(ctx)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(all, func(w Worktree) bool { return w.Path == path })
	if i < 0 {
		return nil, fmt.Errorf("%s is no longer a worktree", path)
	}
	w := all[i]
	switch {
	case w.Main:
		return nil, errors.New("the main worktree cannot be removed")
	case w.Locked:
		return nil, fmt.Errorf("%s is locked; git worktree unlock frees it", w.Name())
	case slices.ContainsFunc(all, func(other Worktree) bool { return other != w && !other.Missing && tools.Within(path, other.Path) }):
		return nil, fmt.Errorf("%s has another worktree inside it; remove that first", w.Name())
	}
	if w.Branch == "" {
		stray, err := r.output(ctx, "rev-list", "-1", "--abbrev-commit", w.Commit, "--not", "--branches", "--remotes", "--tags")
		if err != nil {
			return nil, err
		}
		if stray != "" {
			return nil, fmt.Errorf("%s has commits on no branch; git branch <name> %s keeps them", w.Name(), stray)
		}
	}
	if w.Missing {
		return nil, nil
	}
	unsaved, ignored, err := r.at(path).status(ctx)
	if err == nil && len(unsaved) > 0 {
		return nil, fmt.Errorf("%s has unsaved work (%s); commit or stash it first", w.Name(), Some(unsaved, 3))
	}
	return ignored, err
}

// status names what is not committed, and what git was told not to look at: files first, then folders.
func (r Repo) status(ctx context.Context) (unsaved, ignored []string, err error) {
	entries, err := r.entries(ctx, "status", "--porcelain", "-z", "--no-renames", "--ignored", "--untracked-files=normal", "--ignore-submodules=none")
	if err != nil {
		return nil, nil, err
	}
	var folders []string
	for _, entry := range entries {
		switch code, name := entry[:2], entry[3:]; {
		case code != "!!":
			unsaved = append(unsaved, name)
		case strings.HasSuffix(name, "/"):
			folders = append(folders, name)
		default:
			ignored = append(ignored, name)
		}
	}
	// The status is silent about files marked skip-worktree (S) or assume-unchanged (lower case).
	entries, err = r.entries(ctx, "ls-files", "-v", "-z")
	for _, entry := range entries {
		if mark, name := rune(entry[0]), entry[2:]; (mark == 'S' || unicode.IsLower(mark)) && exists(filepath.Join(r.Top, name)) {
			ignored = append(ignored, name)
		}
	}
	return unsaved, append(ignored, folders...), err
}

// RemoveWorktree deletes a worktree and keeps its branch. Agreed is what Removable named.
func (r Repo) RemoveWorktree(ctx context.Context, path string, agreed []string) error {
	ignored, err := r.Removable(ctx, path)
	if err != nil {
		return err
	}
	if !slices.Equal(ignored, agreed) {
		return fmt.Errorf("the ignored files in %s have just changed; try again", path)
	}
	_, err = r.output(ctx, "worktree", "remove", "--", path)
	return err
}
