package shell

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// checkRepository refuses a repository whose own settings would make a
// reporting command run a program. The user's global settings are the user's choice.
func (p *probe) checkRepository(submodules bool) error {
	// A bare repository can come inside a clone, settings and all.
	places, err := p.ask("git", "-c", "safe.bareRepository=explicit", "rev-parse", "--show-toplevel", "--git-path", "hooks/post-index-change")
	if failure, ok := errors.AsType[*failedError](err); ok && strings.Contains(failure.message, "not a git repository") {
		return nil
	}
	if err != nil {
		return err
	}
	top, hook, _ := strings.Cut(strings.TrimSuffix(places, "\n"), "\n")
	p.top = p.resolve(filepath.FromSlash(top))
	if _, err := os.Stat(p.absolute(hook)); err == nil {
		return errors.New("the repository has a post-index-change hook, which git may run")
	}
	settings, err := p.ask("git", "config", "--list", "--show-scope", "-z")
	if err != nil {
		return err
	}
	for fields := strings.Split(settings, "\x00"); len(fields) > 1; fields = fields[2:] {
		key, value, _ := strings.Cut(fields[1], "\n")
		own := fields[0] == "local" || fields[0] == "worktree"
		if own && startsProgram(key, value) || key == "diff.submodule" && value == "diff" {
			return fmt.Errorf("the git setting %s could run a program or show other files", key)
		}
		if own && key == "blame.ignorerevsfile" { // a line that git cannot parse is printed
			if !filepath.IsLocal(value) || value[0] == '~' || value[0] == '%' || value[0] == ':' {
				return fmt.Errorf("the git setting %s names a file outside the repository", key)
			}
			p.read(filepath.Join(p.top, value))
		}
	}
	if submodules {
		return p.checkSubmodules()
	}
	return nil
}

func startsProgram(key, value string) bool {
	section, _, _ := strings.Cut(key, ".")
	_, name, _ := strings.CutLast(key, ".")
	switch section + " " + name {
	case "core fsmonitor":
		return !slices.Contains([]string{"", "true", "false"}, value)
	case "filter clean", "filter smudge", "filter process":
		return !slices.Contains([]string{"git-lfs clean -- %f", "git-lfs smudge -- %f", "git-lfs filter-process"}, value)
	case "diff external", "diff command", "diff textconv", "gpg program", "hook command", "log diffmerges",
		"remote uploadpack", "lfs path", "lfs clean", "lfs smudge":
		return true
	}
	return false
}

// checkSubmodules checks the repositories that git would enter to see whether they have changed.
func (p *probe) checkSubmodules() error {
	index, err := p.ask("git", "-C", p.top, "ls-files", "--stage", "-z")
	if err != nil {
		return err
	}
	for entry := range strings.SplitSeq(index, "\x00") {
		if !strings.HasPrefix(entry, "160000 ") {
			continue
		}
		_, name, _ := strings.Cut(entry, "\t")
		inner := *p
		inner.dir = filepath.Join(p.top, name)
		if _, err := os.Lstat(filepath.Join(inner.dir, ".git")); err != nil {
			continue
		}
		if err := inner.checkRepository(false); err != nil {
			return fmt.Errorf("in the submodule %s, %w", name, err)
		}
		if inner.top != p.top {
			if err := inner.checkSubmodules(); err != nil {
				return err
			}
		}
	}
	return nil
}
