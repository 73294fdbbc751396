package shell

import (
	"errors"
	"io/fs"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const grepFlags = "-# -abcEFGhHiIlLnoPqrRsUvwxz -A= -B= -C= -m= -e= -f< --regexp= --file< --include= --exclude= --exclude-dir= " +
	"--color? --colour? --context? --after-context= --before-context= --max-count= --binary-files= --recursive --line-number " +
	"--ignore-case --invert-match --count --files-with-matches --files-without-match --only-matching --quiet --word-regexp " +
	"--extended-regexp --fixed-strings --perl-regexp --with-filename --no-filename --no-messages --null --text --line-buffered"

const ripgrepFlags = "-0abcFHiIlnNopPqsSuUvwx. -A= -B= -C= -m= -M= -e= -r= -g= -t= -T= -d= --regexp= --replace= " +
	"--glob= --iglob= --type= --type-not= --max-depth= --hidden --no-ignore --no-ignore-vcs --files --color= --context= " +
	"--after-context= --before-context= --max-count= --max-columns= --sort= --line-number --no-line-number --ignore-case " +
	"--smart-case --case-sensitive --invert-match --count --count-matches --files-with-matches --files-without-match " +
	"--only-matching --quiet --word-regexp --fixed-strings --pcre2 --multiline --multiline-dotall --with-filename " +
	"--no-filename --heading --no-heading --column --vimgrep --json --stats --trim --type-list --no-messages --text"

// searched returns the operands that are left once the pattern is taken from them.
func searched(c call) ([]argument, error) {
	if len(c.operands) == 0 || c.has("-e", "-f", "--regexp", "--file", "--files") {
		return c.operands, nil
	}
	if c.operands[0].globbed {
		return nil, errors.New("the shell would expand the pattern to file names; quote it")
	}
	return c.operands[1:], nil
}

func grep(p *probe, c call) error {
	files, err := searched(c)
	if err != nil || !c.has("-r", "-R", "--recursive") {
		return errors.Join(err, contents(p, call{operands: files}))
	}
	if len(files) == 0 {
		files = []argument{{text: "."}}
	}
	includes, excludes, excludedDirs := c.values("--include"), c.values("--exclude"), c.values("--exclude-dir")
	// Programs differ on brackets, on slashes, and on what an --include beside an --exclude means.
	plain := !strings.ContainsAny(strings.Join(slices.Concat(includes, excludes, excludedDirs), ""), `[\/?`)
	skip := func(entry fs.DirEntry) bool {
		matches := func(pattern string) bool {
			matched, _ := path.Match(pattern, entry.Name())
			return matched
		}
		switch {
		case !plain:
			return false
		case entry.IsDir():
			return slices.ContainsFunc(excludedDirs, matches)
		case len(includes) == 0:
			return slices.ContainsFunc(excludes, matches)
		}
		return len(excludes) == 0 && !slices.ContainsFunc(includes, matches)
	}
	for _, file := range files {
		if err := p.sweep(file.text, c.has("-R"), skip); err != nil {
			return err
		}
	}
	return nil
}

// ripgrep asks rg itself which files it would search, since ignore files decide that.
func ripgrep(p *probe, c call) error {
	files, err := searched(c)
	if err != nil || c.has("--files") {
		return errors.Join(err, names(p, call{operands: files}))
	}
	if p.resolve == nil || len(files) == 0 && p.piped {
		return nil
	}
	question := []string{"--files", "--null"}
	for _, option := range c.options {
		switch option.name {
		case "-g", "-t", "-T", "-d", "-u", "-.", "--glob", "--iglob", "--type", "--type-not", "--max-depth", "--hidden", "--no-ignore", "--no-ignore-vcs":
			question = append(question, option.words...)
		}
	}
	question = append(question, "--")
	for _, file := range files {
		p.read(file.text)
		question = append(question, file.text)
	}
	listing, err := p.ask("rg", question...)
	// What stops the listing stops the search in the same way.
	if _, failed := errors.AsType[*failedError](err); err != nil && !failed && !errors.Is(err, exec.ErrNotFound) {
		return err
	}
	dirs := map[string]string{}
	for name := range strings.FieldsFuncSeq(listing, func(r rune) bool { return r == 0 }) {
		dir, base := filepath.Split(name)
		if _, known := dirs[dir]; !known {
			dirs[dir] = p.resolve(p.absolute(dir))
		}
		p.comeUpon(filepath.Join(dirs[dir], base))
	}
	return nil
}
