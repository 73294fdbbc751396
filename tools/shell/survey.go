package shell

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Survey is everything that a line might do, as far as it is written there.
// Where a Report errs towards proving less, a Survey errs towards finding more.
type Survey struct {
	// Commands are found in loops and substitutions, and behind wrappers such as
	// sudo and sh -c. Each program is named without its folder.
	Commands []string
	// Named are words that may be files to read, and Written the targets of redirections.
	Named, Written []string
	// Folders are what cd is given.
	Folders []string
	// Opaque is set when the line runs something that cannot be told from its text, and says what.
	Opaque string
}

// maxNesting bounds scripts within scripts, and maxCommands what is tried behind wrappers.
const (
	maxNesting  = 8
	maxCommands = 4096
)

// Survey looks through a line.
func (s Shell) Survey(line string) Survey {
	var survey Survey
	if s.POSIX {
		survey.script(line, 0)
		return survey
	}
	for part := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune("&|;(){}\n", r) }) {
		survey.command(strings.Fields(strings.NewReplacer(`"`, "", "^", "", "@", "").Replace(part)), 0)
	}
	return survey
}

func (s *Survey) opaque(format string, values ...any) {
	s.Opaque = cmp.Or(s.Opaque, fmt.Sprintf(format, values...))
}

func (s *Survey) script(text string, depth int) {
	file, err := Shell{}.parse(text)
	if err != nil || depth > maxNesting {
		s.opaque("`%.60s` cannot be parsed", text)
		return
	}
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.Stmt:
			s.statement(node, depth)
		case *syntax.DeclClause:
			s.Commands = append(s.Commands, text[node.Pos().Offset():min(node.End().Offset(), uint(len(text)))])
		}
	}
}

func (s *Survey) statement(statement *syntax.Stmt, depth int) {
	for _, redirect := range statement.Redirs {
		target, _ := wordOf(redirect.Word)
		switch redirect.Op {
		case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		case syntax.RdrIn:
			s.Named = append(s.Named, target.text())
		default:
			s.Written = append(s.Written, target.text())
		}
	}
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok {
		return
	}
	var words []string
	for _, node := range call.Args {
		w, literal := wordOf(node)
		variants, ok := w.braces()
		if !ok {
			variants = []word{w}
		}
		for _, variant := range variants {
			text := variant.text()
			if !literal && !strings.Contains(text, "$") { // as in $'\x72m'
				text = strings.ReplaceAll(text, `\`, "$")
			}
			words = append(words, text)
		}
	}
	s.command(words, depth)
}

func (s *Survey) command(words []string, depth int) {
	if len(words) == 0 {
		return
	}
	if depth > maxNesting || len(s.Commands) > maxCommands {
		s.opaque("it holds too many commands to check")
		return
	}
	name, rest := programName(words[0]), words[1:]
	if name != "[" && name != "{}" && strings.ContainsAny(name, "$*?[{") {
		s.opaque("the name of one program is not known until it runs")
	}
	s.Named = append(s.Named, rest...)
	s.Commands = append(s.Commands, strings.Join(append([]string{name}, rest...), " "))
	for _, tail := range afterOptions(rest) { // so that "git -C dir push" is also "git push"
		if len(tail) < len(rest) {
			s.Commands = append(s.Commands, name+" "+strings.Join(tail, " "))
		}
	}
	switch name {
	case "cd", "pushd":
		s.Folders = append(s.Folders, rest...)
	case "tee":
		s.Written = append(s.Written, rest...)
	case "eval":
		s.script(strings.Join(rest, " "), depth+1)
	case "sh", "bash", "dash", "zsh", "ksh", "ash", "fish", "su", "script":
		s.innerShell(name, rest, depth)
	case "find", "fd":
		for i, w := range rest {
			if slices.Contains([]string{"-exec", "-execdir", "-ok", "-okdir", "-x", "-X", "--exec"}, w) {
				end := slices.IndexFunc(rest[i:], func(w string) bool { return w == ";" || w == "+" })
				s.command(rest[i+1:][:cmp.Or(max(end, 0), len(rest)-i)-1], depth+1)
			}
		}
	case "alias":
		for _, definition := range rest {
			s.script(definition[strings.IndexByte(definition, '=')+1:], depth+1)
		}
	case "env", "sudo", "doas", "xargs", "command", "builtin", "exec", "time", "timeout", "nice", "ionice", "nohup", "setsid",
		"stdbuf", "busybox", "watch", "trap", "parallel", "flock", "chroot", "strace", "taskset", "unshare", "caffeinate",
		"npx", "cmd", "call", "start":
		s.wrapped(name, rest, depth)
	}
}

func (s *Survey) wrapped(wrapper string, words []string, depth int) {
	if wrapper == "command" && len(words) > 0 && strings.EqualFold(words[0], "-v") {
		return
	}
	tails := afterOptions(words)
	if (wrapper == "flock" || wrapper == "chroot" || wrapper == "cmd") && len(tails) > 0 {
		tails = append(tails, afterOptions(tails[len(tails)-1][1:])...) // a path or a switch comes first
	}
	for _, tail := range tails {
		if strings.ContainsAny(tail[0], " ;") { // as env -S, watch and trap take it
			s.script(tail[0], depth+1)
		} else {
			s.command(tail, depth+1)
		}
	}
}

func (s *Survey) innerShell(name string, words []string, depth int) {
	flag := slices.IndexFunc(words, func(w string) bool {
		return w == "--command" || strings.HasPrefix(w, "-") && !strings.HasPrefix(w, "--") && strings.Contains(w, "c")
	})
	if flag < 0 {
		if !slices.Contains(words, "--version") && (len(afterOptions(words)) == 0 || slices.Contains(words, "-s")) {
			s.opaque("`%s` takes its commands from its input", name)
		}
		return
	}
	for _, tail := range afterOptions(words[flag:]) {
		s.script(tail[0], depth+1)
		if flag+1 < len(words) && tail[0] == words[flag+1] {
			return // what follows are the script's own arguments
		}
	}
}

// afterOptions returns each tail of words that could begin where the leading
// options end, not knowing which of those take a value.
func afterOptions(words []string) [][]string {
	var tails [][]string
	for i, w := range words[:min(len(words), 32)] {
		if name, _, assigns := strings.Cut(w, "="); w == "" || w[0] == '-' || assigns && syntax.ValidName(name) && !strings.ContainsAny(w, " ;") {
			continue
		}
		tails = append(tails, words[i:])
		if isValue := i > 0 && strings.HasPrefix(words[i-1], "-") && words[i-1] != "--"; !isValue && !isNumber(w[:1]) && !strings.Contains(w, "=") {
			break
		}
	}
	return tails
}
