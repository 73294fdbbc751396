package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// probe checks one step in one folder against the files that are there.
type probe struct {
	ctx     context.Context
	shell   Shell
	resolve func(string) string // nil when only the syntax is judged
	inside  func(string) bool
	guarded func(path string, content bool) bool
	step    *Step
	dir     string
	piped   bool              // standard input is a pipe
	top     string            // of the git repository, once that is checked
	answers map[string]answer // shared by a line's steps, which put the same questions to git
	// output is set by a step that only lists files, and input is that of the step that is piped into this one.
	input, output listing
}

type answer struct {
	output string
	err    error
}

// read notes that the step reads a file's content.
func (p *probe) read(name string) {
	if name != "-" {
		p.note(name, true)
	}
}

// list notes that the step reads no more than names, sizes and dates.
func (p *probe) list(name string) { p.note(name, false) }

func (p *probe) note(name string, content bool) {
	if p.resolve == nil || name == "/dev/null" {
		return
	}
	written := filepath.Clean(p.absolute(name))
	path := p.resolve(p.absolute(name))
	switch {
	case p.guarded(path, content):
		p.step.Reads = append(p.step.Reads, path)
	case written == path:
	// Links under /proc lead elsewhere for the command than for us, and a link named .env marks a secret.
	case strings.HasPrefix(written, "/proc/"), strings.HasPrefix(written, "/dev/"), p.inside(written) && p.guarded(written, content):
		p.step.Reads = append(p.step.Reads, written)
	}
}

// sweep notes that the step reads every file under a folder but those that skip passes over.
func (p *probe) sweep(name string, followLinks bool, skip func(fs.DirEntry) bool) error {
	p.read(name)
	if p.resolve == nil {
		return nil
	}
	root := p.resolve(p.absolute(name))
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case p.ctx.Err() != nil:
			return fmt.Errorf("%s holds too many files to check; use the grep tool", name)
		case err != nil || path == root:
			return nil
		case entry.IsDir() && skip(entry):
			return filepath.SkipDir
		case entry.Type()&fs.ModeSymlink != 0 && followLinks:
			if info, err := os.Stat(path); err == nil && info.IsDir() {
				return fmt.Errorf("it would follow the link %s", path)
			}
			p.read(path)
		case entry.Type().IsRegular() && !skip(entry):
			p.comeUpon(path)
		}
		return nil
	})
}

func (p *probe) comeUpon(path string) {
	if p.guarded(path, true) {
		p.step.Swept = append(p.step.Swept, path)
	}
}

// ask runs a program that only answers a question, in the probe's folder.
func (p *probe) ask(program string, arguments ...string) (string, error) {
	question := strings.Join(append([]string{p.dir, program}, arguments...), "\x00")
	known, asked := p.answers[question]
	if !asked {
		known.output, known.err = p.run(program, arguments)
		p.answers[question] = known
	}
	return known.output, known.err
}

func (p *probe) run(program string, arguments []string) (string, error) {
	cmd := exec.CommandContext(p.ctx, program, arguments...)
	cmd.Dir = p.dir
	cmd.Env = append(ReadOnlyEnv(cmd.Environ()), "LC_ALL=C")
	output, err := cmd.Output()
	if p.ctx.Err() != nil {
		return "", fmt.Errorf("%s would read too much to check; narrow it", program)
	}
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		first, _, _ := bytes.Cut(failure.Stderr, []byte("\n"))
		return string(output), &failedError{program, string(first)}
	}
	return string(output), err
}

// failedError is a program's own complaint about a question.
type failedError struct{ program, message string }

func (e *failedError) Error() string { return fmt.Sprintf("%s says %.200q", e.program, e.message) }

// ReadOnlyEnv is env for a line that was proven to only read. It drops the
// settings that would make a shell read the line otherwise than it was judged,
// and keeps git from writing its index or fetching.
func ReadOnlyEnv(env []string) []string {
	var kept []string
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		switch name {
		case "BASH_ENV", "ENV", "BASHOPTS", "SHELLOPTS", "CDPATH", "GLOBIGNORE", "POSIXLY_CORRECT", "GREP_OPTIONS":
			continue
		case "PATH":
			dirs := slices.DeleteFunc(filepath.SplitList(value), func(dir string) bool { return !filepath.IsAbs(dir) })
			entry = "PATH=" + strings.Join(dirs, string(filepath.ListSeparator))
		}
		kept = append(kept, entry)
	}
	return append(kept, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
}
