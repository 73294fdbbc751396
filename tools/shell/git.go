package shell

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

const (
	// gitPatch options put the content of files in the output; gitSummary ones leave it out.
	gitPatch   flags = "-puW -U? --patch --unified? --word-diff? --color-words? --function-context --check"
	gitSummary flags = "-s --stat? --numstat --shortstat --name-only --name-status --summary --no-patch --quiet --raw"
	// gitLayout options change how output looks, not which files it is about.
	gitLayout flags = "-z --format? --pretty? --oneline --graph --decorate? --no-decorate --date= --abbrev? --abbrev-commit " +
		"--color? --no-color --color-moved? --relative-date --exit-code --left-right --parents"
	gitDiff = gitPatch + " " + gitSummary + " " + gitLayout + " -bwR -M? --find-renames? --no-renames --diff-filter= --no-ext-diff " +
		"--no-textconv --ignore-all-space --ignore-space-change --ignore-blank-lines --ignore-space-at-eol --minimal --patience --histogram"
	gitWalk flags = " -# -iE -n= -S= -G= --max-count= --skip= --since= --until= --after= --before= --author= --committer= --grep= " +
		"--all --branches? --tags? --remotes? --merges --no-merges --first-parent --reverse --follow --topo-order --date-order " +
		"--regexp-ignore-case --invert-grep --all-match --ancestry-path --full-history --cherry-pick"
	gitRefs flags = " --list --merged? --no-merged? --contains? --no-contains? --points-at= --sort= --format= --color? --no-color"
)

// gitProgram knows the subcommands that report.
func gitProgram(name string) program {
	switch name {
	case "status":
		return program{"-sbz -u? --short --branch --long --porcelain? --untracked-files? --ignored? --show-stash --no-renames", names}
	case "diff":
		return program{gitDiff + " --cached --staged --merge-base", gitChanges(name)}
	case "log", "show":
		return program{gitDiff + gitWalk, gitChanges(name)}
	case "rev-list":
		return program{gitLayout + gitWalk + " --count", plainText}
	case "shortlog":
		return program{"-sne --summary --numbered --email --all --no-merges --since= --until= --author=", plainText}
	case "reflog":
		return program{gitLayout + " -# -n= --all", firstOperand("git reflog", "", "show", "HEAD")}
	case "stash":
		return program{"", firstOperand("git stash", "list")}
	case "worktree":
		return program{"--porcelain", firstOperand("git worktree", "list")}
	case "remote":
		return program{"-v --verbose", firstOperand("git remote", "", "get-url")}
	case "branch":
		return program{"-arv --all --remotes --verbose --show-current" + gitRefs, gitListing(name)}
	case "tag":
		return program{"-l -n?" + gitRefs, gitListing(name)}
	case "blame":
		return program{"-beflMnpstw -L= --date= --porcelain --line-porcelain --show-email", contents}
	case "grep":
		return program{"-# -cEFhHiIlLnoPqvwW -A= -B= -C= -e= --cached --line-number --ignore-case --count --name-only " +
			"--files-with-matches --word-regexp --fixed-strings --extended-regexp --heading --break --color? --no-color", gitGrep}
	case "ls-files":
		return program{"-cdimostuz --cached --deleted --modified --others --ignored --stage --unmerged --exclude-standard " +
			"--directory --full-name --error-unmatch", names}
	case "ls-tree":
		return program{"-dlrtz --name-only --long --full-name --full-tree --abbrev?", plainText}
	case "rev-parse":
		return program{"-q --verify --quiet --short? --abbrev-ref? --symbolic-full-name --show-toplevel --show-prefix " +
			"--git-dir --git-common-dir --is-inside-work-tree", plainText}
	case "describe":
		return program{"--tags --always --long --all --abbrev? --match= --exact-match --contains", plainText}
	case "merge-base":
		return program{"--all --is-ancestor --fork-point", plainText}
	case "for-each-ref":
		return program{"--count=" + gitRefs, plainText}
	case "symbolic-ref":
		return program{"-q --short --quiet", gitOneName(name, "HEAD", "refs/remotes/*/HEAD")}
	case "config":
		return program{"--get", gitOneName(name, "user.name", "user.email", "remote.*.url", "init.defaultBranch", "core.autocrlf")}
	case "count-objects", "version":
		return program{"-vH", plainText}
	case "show-ref":
		return program{"--heads --tags --verify", plainText}
	case "check-ignore":
		return program{"-qv", names}
	}
	return program{}
}

func git(p *probe, arguments []argument) error {
	start := p.dir
	for len(arguments) > 0 && strings.HasPrefix(arguments[0].text, "-") {
		switch flag := arguments[0].text; {
		case flag == "--version" && len(arguments) == 1:
			return nil
		case flag == "--no-pager" || flag == "-P" || flag == "--no-optional-locks":
			arguments = arguments[1:]
		case flag == "-C" && len(arguments) > 1:
			if err := p.changeDir(arguments[1]); err != nil {
				return err
			}
			arguments = arguments[2:]
		default:
			return fmt.Errorf("`git %.40s` %w", flag, errNotKnown)
		}
	}
	if len(arguments) == 0 || arguments[0].globbed {
		return errors.New("`git` needs a subcommand")
	}
	name := arguments[0].text
	known := gitProgram(name)
	if known.operands == nil {
		return fmt.Errorf("`git %.40s` %w", name, errNotKnown)
	}
	c, err := p.parse("git "+name, known.flags, arguments[1:])
	if err != nil {
		return err
	}
	if p.resolve != nil {
		if err := p.checkRepository(name == "status" || name == "diff" || name == "ls-files"); err != nil {
			return err
		}
	}
	if name == "ls-files" && p.dir == start { // whose names are relative to the folder that git is in
		p.output = p.listing("git", texts(arguments))
	}
	return known.operands(p, c)
}

// firstOperand allows a subcommand in its reporting forms only; "" is the form without operands.
func firstOperand(command string, allowed ...string) func(*probe, call) error {
	return func(_ *probe, c call) error {
		first := argument{}
		if len(c.operands) > 0 {
			first = c.operands[0]
		}
		// After "--", "git stash" would take "list" for a file to stash.
		if c.dashed || first.globbed || !slices.Contains(allowed, first.text) {
			return fmt.Errorf("`%s` %w", strings.TrimSpace(fmt.Sprintf("%s %.40s", command, first.text)), errNotKnown)
		}
		return nil
	}
}

// gitOneName allows asking for the value of a few names. A second operand would set it.
func gitOneName(name string, patterns ...string) func(*probe, call) error {
	return func(_ *probe, c call) error {
		known := func(pattern string) bool {
			matched, _ := path.Match(pattern, c.operands[0].text)
			return matched
		}
		if len(c.operands) != 1 || c.mixed || !slices.ContainsFunc(patterns, known) {
			return fmt.Errorf("this form of `git %s` %w", name, errNotKnown)
		}
		return nil
	}
}

// gitListing refuses an operand that would be a name to create.
func gitListing(name string) func(*probe, call) error {
	return func(_ *probe, c call) error {
		if len(c.operands) > 0 && !c.has("-l", "--list", "--merged", "--no-merged", "--contains", "--no-contains") {
			return fmt.Errorf("`git %s %.40s` would create it; add --list to list", name, c.operands[0].text)
		}
		return nil
	}
}
