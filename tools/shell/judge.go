package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"
)

// judgeTime bounds the looking at files that one line may need.
const judgeTime = 5 * time.Second

// Scope is the place where a line would run.
type Scope struct {
	Dir string
	// Resolve resolves the symbolic links in an absolute path.
	Resolve func(path string) string
	// Inside reports whether a resolved path belongs to the project.
	Inside func(path string) bool
	// Guarded reports whether reading a resolved path needs approval. Without
	// content, only names, sizes and dates would be read.
	Guarded func(path string, content bool) bool
}

// Report is what a line would do.
type Report struct {
	Steps []Step
	// Beyond is set when the line is more than its Steps, and says in what way:
	// a redirection to a file, a variable, a loop.
	Beyond string
}

// Step is one simple command of a line.
type Step struct {
	Source string   // as written, without redirections
	Words  []string // unquoted, with any assignments that come first
	// Doubt says why the step is not proven to only read. It is empty when it is.
	Doubt string
	// Reads are the guarded paths that the step names, and Swept those that it would come upon in a folder.
	Reads, Swept []string
}

// Doubt says why the line is not proven to only read. It is empty when it is.
func (r Report) Doubt() string {
	doubt := r.Beyond
	for _, step := range r.Steps {
		doubt = cmp.Or(doubt, step.Doubt)
	}
	return doubt
}

// MayOverlap reports whether a line can run beside other reads: by its syntax
// it only reads, and it is not there to make them wait. No file is looked at.
func (s Shell) MayOverlap(line string) bool {
	report := s.Judge(context.Background(), line, Scope{})
	return report.Doubt() == "" && !slices.ContainsFunc(report.Steps, func(step Step) bool { return slices.Contains(step.Words, "sleep") })
}

// Judge works out what a line would do. It proves only what it recognises in full.
func (s Shell) Judge(ctx context.Context, line string, scope Scope) Report {
	if !s.POSIX {
		return Report{Beyond: "commands for " + s.Name + " cannot be checked"}
	}
	file, err := s.parseStrictly(line)
	if err != nil {
		return Report{Beyond: err.Error()}
	}
	ctx, cancel := context.WithTimeout(ctx, judgeTime)
	defer cancel()
	j := judge{ctx: ctx, shell: s, line: line, scope: scope, answers: map[string]answer{}}
	j.sequence(file.Stmts, []string{scope.Dir}, false)
	return j.report
}

func (s Shell) parse(line string) (*syntax.File, error) {
	language := syntax.LangBash
	if s.Name == "sh" || s.Name == "dash" {
		language = syntax.LangPOSIX // where "a &>b c" is two commands
	}
	return syntax.NewParser(syntax.Variant(language), syntax.KeepComments(true)).Parse(strings.NewReader(line), "")
}

// parseStrictly also refuses the corners where the parser and a real shell may disagree.
func (s Shell) parseStrictly(line string) (*syntax.File, error) {
	if strings.ContainsFunc(line, func(r rune) bool { return r < ' ' && r != '\n' && r != '\t' }) {
		return nil, errors.New("it holds a control character")
	}
	for i := 1; i < len(line); i++ {
		if line[i-1:i+1] == "\\\n" && (i < 2 || line[i-2] != ' ' || strings.Contains(line, "#")) {
			return nil, errors.New("it continues a line within a word or beside a #")
		}
	}
	file, err := s.parse(line)
	if err != nil {
		return nil, fmt.Errorf("it does not parse (%w)", err)
	}
	for node := range syntax.Preorder(file) {
		if comment, ok := node.(*syntax.Comment); ok {
			if at := comment.Pos().Offset(); at > 0 && !strings.ContainsAny(line[at-1:at], " \t\n") {
				return nil, errors.New("it has a # that may or may not start a comment")
			}
		}
	}
	return file, nil
}

type judge struct {
	ctx     context.Context
	shell   Shell
	line    string
	scope   Scope
	report  Report
	answers map[string]answer

	// output is the last step's listing, if it has one. Input is the one that is piped into the command feeds.
	output, input listing
	feeds         syntax.Command
}

// maxFolders bounds the folders that a line could be in at one point.
const maxFolders = 16

func (j *judge) source(node syntax.Node) string {
	end := min(node.End().Offset(), uint(len(j.line)))
	return j.line[min(node.Pos().Offset(), end):end]
}

func (j *judge) beyond(node syntax.Node, what string) {
	first, _, _ := strings.Cut(j.source(node), "\n")
	j.report.Beyond = cmp.Or(j.report.Beyond, fmt.Sprintf("`%.60s` %s", first, what))
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// sequence and statement take the folders that the shell could be in, and
// return those that it could be in after success and after failure.
func (j *judge) sequence(statements []*syntax.Stmt, dirs []string, piped bool) (succeeded, failed []string) {
	succeeded = dirs
	for _, statement := range statements {
		succeeded, failed = j.statement(statement, union(succeeded, failed), piped)
	}
	return succeeded, failed
}

func (j *judge) statement(statement *syntax.Stmt, dirs []string, piped bool) (succeeded, failed []string) {
	if len(dirs) > maxFolders {
		j.beyond(statement, "follows too many changes of folder")
		return nil, nil
	}
	if statement.Background || statement.Coprocess {
		j.beyond(statement, "runs in the background")
	}
	for _, redirect := range statement.Redirs {
		j.redirect(redirect, dirs)
		piped = piped && !slices.Contains([]syntax.RedirOperator{syntax.RdrIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc}, redirect.Op) && (redirect.N == nil || redirect.N.Value != "0")
	}
	succeeded, failed = dirs, dirs
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		succeeded = j.call(command, dirs, piped)
	case *syntax.Subshell:
		j.sequence(command.Stmts, dirs, piped)
	case *syntax.Block:
		succeeded, failed = j.sequence(command.Stmts, dirs, piped)
		failed = union(failed, dirs) // a redirection may fail before any of it runs
	case *syntax.IfClause:
		succeeded = j.branches(command, dirs, piped)
		failed = succeeded
	case *syntax.BinaryCmd:
		yes, no := j.statement(command.X, dirs, piped)
		switch command.Op {
		case syntax.AndStmt:
			succeeded, failed = j.statement(command.Y, yes, piped)
			failed = union(failed, no)
		case syntax.OrStmt:
			succeeded, failed = j.statement(command.Y, no, piped)
			succeeded = union(succeeded, yes)
		default:
			if command.Op == syntax.Pipe && len(dirs) == 1 && j.printsPlainly(command.X) {
				j.feeds, j.input = command.Y.Cmd, j.output
			}
			j.statement(command.Y, dirs, true)
		}
	default:
		j.beyond(statement, "is not a plain command")
	}
	if statement.Negated {
		succeeded = union(succeeded, failed)
		failed = succeeded
	}
	return succeeded, failed
}

// printsPlainly reports whether all of a statement's output, and no more, is that of one command.
func (j *judge) printsPlainly(statement *syntax.Stmt) bool {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	return ok && len(call.Assigns) == 0 && !slices.ContainsFunc(statement.Redirs, func(r *syntax.Redirect) bool { return j.source(r) != "2>/dev/null" })
}

// branches returns every folder that an if could end in.
func (j *judge) branches(clause *syntax.IfClause, dirs []string, piped bool) (after []string) {
	for after = dirs; clause != nil; clause = clause.Else {
		yes, no := j.sequence(clause.Cond, dirs, piped)
		succeeded, failed := j.sequence(clause.Then, yes, piped)
		after, dirs = union(after, slices.Concat(succeeded, failed, no)), no
	}
	return after
}

func (j *judge) redirect(redirect *syntax.Redirect, dirs []string) {
	target, literal := wordOf(redirect.Word)
	if !literal || redirect.N != nil && !slices.Contains([]string{"0", "1", "2"}, redirect.N.Value) {
		j.beyond(redirect, "is a redirection that cannot be checked")
		return
	}
	switch redirect.Op {
	case syntax.WordHdoc:
	case syntax.Hdoc, syntax.DashHdoc:
		if redirect.Hdoc != nil && !strings.ContainsAny(j.source(redirect.Word), `'"`) &&
			strings.ContainsAny(j.source(redirect.Hdoc), "$`\\") {
			j.beyond(redirect, "has text that the shell would expand; quote the delimiter")
		}
	case syntax.RdrIn:
		if strings.HasPrefix(target.text(), "/dev/") && target != "/dev/null" {
			j.beyond(redirect, "opens a device or a connection")
		}
		step := Step{Source: j.source(redirect)}
		for _, dir := range dirs {
			p := j.probe(&step, dir)
			files, err := p.expand([]word{target})
			if err != nil {
				j.beyond(redirect, "names a file that cannot be checked")
			}
			for _, file := range files {
				p.read(p.absolute(file.text))
			}
		}
		j.report.Steps = append(j.report.Steps, step)
	default:
		duplicates := redirect.Op == syntax.DplOut && (target == "1" || target == "2")
		if !duplicates && target != "/dev/null" {
			j.beyond(redirect, "redirects to a file")
		}
	}
}

func (j *judge) call(call *syntax.CallExpr, dirs []string, piped bool) (after []string) {
	step := Step{Source: j.source(call)}
	read := func(node *syntax.Word) word {
		w, literal := wordOf(node)
		if !literal && !echoesStatus(call, node) {
			j.beyond(node, "is not known until it runs: a variable or a substitution")
		}
		return w
	}
	for _, assign := range call.Assigns {
		if assign.Index != nil || assign.Array != nil || len(call.Args) == 0 {
			j.beyond(assign, "sets a shell variable")
		} else if assign.Value != nil {
			read(assign.Value)
		}
		step.Words = append(step.Words, j.source(assign))
		if len(call.Args) == 0 || !slices.Contains([]string{"LC_ALL=C", "LANG=C", "TZ=UTC", "NO_COLOR=1", "PAGER=cat", "GIT_PAGER=cat"}, j.source(assign)) {
			step.Doubt = fmt.Sprintf("`%.60s` changes the command's environment", j.source(assign))
		}
	}
	var words []word
	for _, node := range call.Args {
		words = append(words, read(node))
		step.Words = append(step.Words, words[len(words)-1].text())
	}
	for _, dir := range dirs {
		p := j.probe(&step, dir)
		p.piped = piped
		if j.feeds == call {
			p.input = j.input
		}
		if step.Doubt == "" {
			if err := p.prove(words); err != nil {
				step.Doubt = err.Error()
			}
		}
		if len(words) > 0 && words[0] == "cd" {
			dir = p.dir
		}
		after, j.output = append(after, dir), p.output
	}
	j.report.Steps = append(j.report.Steps, step)
	return after
}

// echoesStatus reports whether a word is given to echo, and has nothing to expand but $?.
func echoesStatus(call *syntax.CallExpr, node *syntax.Word) bool {
	if len(call.Assigns) > 0 || call.Args[0].Lit() != "echo" {
		return false
	}
	for part := range syntax.Preorder(node) {
		switch part := part.(type) {
		case *syntax.Word, *syntax.DblQuoted, *syntax.Lit:
		case *syntax.ParamExp:
			if !part.Short || part.Param == nil || part.Param.Value != "?" {
				return false
			}
		default:
			return false
		}
	}
	w, _ := wordOf(node)
	return w.index("*?[{") < 0
}

func (j *judge) probe(step *Step, dir string) *probe {
	return &probe{ctx: j.ctx, shell: j.shell, resolve: j.scope.Resolve, inside: j.scope.Inside, guarded: j.scope.Guarded, step: step, dir: dir, answers: j.answers}
}

// changeDir follows cd, and git's -C.
func (p *probe) changeDir(target argument) error {
	if target.globbed || strings.HasPrefix(target.text, "-") {
		return fmt.Errorf("the folder %s cannot be followed", target.text)
	}
	if p.resolve == nil {
		return nil
	}
	p.list(target.text)
	written := p.absolute(target.text)
	if p.dir = p.resolve(written); p.dir != filepath.Clean(written) {
		// The shell remembers the link, and a later ".." goes back through it.
		return fmt.Errorf("the folder %s is reached through a symbolic link", target.text)
	}
	return nil
}
