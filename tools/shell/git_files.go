package shell

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// gitChanges checks a diff, log or show by asking git which files it would print.
func gitChanges(name string) func(*probe, call) error {
	return func(p *probe, c call) error {
		if p.resolve == nil {
			return nil
		}
		if p.top == "" && len(c.operands) > 0 && name == "diff" {
			return errors.New("`git diff` outside a repository cannot be checked; use diff")
		}
		if p.top == "" {
			return nil // git will say that there is no repository
		}
		if err := p.checkObjects(name, c); err != nil {
			return err
		}
		question, patch, summary := []string{"-c", "diff.relative=false", name}, false, name == "log"
		for _, option := range c.options {
			_, patches := gitPatch.lookup(option.name)
			_, summarises := gitSummary.lookup(option.name)
			_, lays := gitLayout.lookup(option.name)
			patch, summary = patch || patches, summary || summarises
			if !patches && !summarises && !lays {
				question = append(question, option.words...)
			}
		}
		if summary && !patch {
			return nil
		}
		question = append(question, "--name-only", "-z", "--format=")
		if c.has("--graph") {
			question = append(question, "--topo-order") // which it implies, and which decides what -n keeps
		}
		// Both names of a renamed file are listed, unless renames decide what is shown.
		if !c.has("--follow", "--diff-filter") {
			question = append(question, "--no-renames")
		}
		for i, operand := range c.operands {
			if i == c.dashes {
				question = append(question, "--")
			}
			// A file named by revision is printed whole, and checkObjects has seen to it.
			if name != "show" || i >= c.dashes || !namesFile(operand.text) {
				question = append(question, operand.text)
			} else if len(c.operands) == 1 {
				return nil
			}
		}
		if c.dashed && c.dashes == len(c.operands) {
			question = append(question, "--")
		}
		return p.gitFiles(question...)
	}
}

// gitFiles notes the files that git lists, relative to the top of the repository.
func (p *probe) gitFiles(question ...string) error {
	listing, err := p.ask("git", question...)
	// A tag's message comes before the first name, with no NUL after it.
	names := strings.FieldsFunc(listing, func(r rune) bool { return r == 0 || r == '\n' })
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		p.gitFile(filepath.Join(p.top, name))
	}
	return err
}

// gitFile does not follow a link that is the file itself, since git does not.
func (p *probe) gitFile(path string) {
	if path = filepath.Join(p.resolve(filepath.Dir(path)), filepath.Base(path)); p.guarded(path, true) {
		p.step.Reads = append(p.step.Reads, path)
	}
}

// checkObjects looks at operands that are not commits or paths of the repository.
func (p *probe) checkObjects(name string, c call) error {
	for i, operand := range c.operands {
		p.list(operand.text)
		if _, err := os.Lstat(p.absolute(operand.text)); err == nil {
			relative, err := filepath.Rel(p.top, filepath.Clean(p.absolute(operand.text)))
			if err != nil || !filepath.IsLocal(relative) {
				return fmt.Errorf("%s is outside the repository", operand.text)
			}
			if !c.dashed && !namesFile(operand.text) {
				continue // without "--", git refuses a name that is both a file and a revision
			}
		}
		if i < c.dashes {
			if err := p.checkObject(name, operand.text); err != nil {
				return err
			}
		}
	}
	return nil
}

// namesFile tells REVISION:PATH from a pathspec such as :!vendor.
func namesFile(operand string) bool {
	return strings.Contains(operand, ":") && !strings.HasPrefix(operand, ":!") && !strings.HasPrefix(operand, ":(")
}

func (p *probe) checkObject(name, operand string) error {
	if namesFile(operand) {
		revision, file, _ := strings.Cut(operand, ":")
		if name != "show" || revision == "" || strings.ContainsAny(revision, "{") || strings.ContainsAny(file, ":^") ||
			strings.Contains(strings.ReplaceAll(operand, "../", ""), "..") {
			return fmt.Errorf("the object %.40s cannot be checked", operand)
		}
		base := p.top
		if strings.HasPrefix(file, "./") || strings.HasPrefix(file, "../") {
			base = p.dir
		}
		p.gitFile(filepath.Join(base, file))
		operand = revision
	}
	for revision := range strings.SplitSeq(strings.ReplaceAll(operand, "...", ".."), "..") {
		if base, _, _ := strings.Cut(revision, "~"); strings.TrimRight(base, "^") == "HEAD" && !strings.Contains(revision, "{") {
			continue // a commit, without asking
		}
		kind, _ := p.ask("git", "cat-file", "-t", "--", strings.TrimPrefix(revision, "^")+"^{}")
		if kind == "blob\n" || kind == "tree\n" {
			return fmt.Errorf("the object %.40s has no path to check; name it as REVISION:PATH", revision)
		}
	}
	return nil
}

func gitGrep(p *probe, c call) error {
	paths, err := searched(c)
	if err != nil || p.top == "" {
		return err
	}
	question := []string{"ls-files", "-z", "--full-name", "--recurse-submodules", "--"}
	for i, path := range paths {
		// A "--" before the pattern does not end the revisions.
		if c.dashes == 0 || len(c.operands)-len(paths)+i < c.dashes {
			if _, err := p.ask("git", "rev-parse", "-q", "--verify", path.text); err == nil {
				return errors.New("`git grep` in a revision cannot be checked")
			}
		}
		question = append(question, path.text)
	}
	return p.gitFiles(question...)
}
