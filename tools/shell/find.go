package shell

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

func find(p *probe, arguments []argument) error {
	all := texts(arguments)
	for len(arguments) > 0 && !strings.HasPrefix(arguments[0].text, "-") && arguments[0].text != "(" && arguments[0].text != "!" {
		p.list(arguments[0].text)
		arguments = arguments[1:]
	}
	for i := 0; i < len(arguments); i++ {
		switch primary := arguments[i].text; primary {
		case "(", ")", "!", "-not", "-a", "-and", "-o", "-or", "-print", "-print0", "-prune", "-quit", "-ls", "-empty",
			"-depth", "-xdev", "-executable", "-readable", "-true", "-false":
		case "-name", "-iname", "-path", "-ipath", "-wholename", "-regex", "-iregex", "-regextype", "-type", "-maxdepth",
			"-mindepth", "-size", "-mtime", "-mmin", "-ctime", "-cmin", "-perm", "-user", "-group", "-printf", "-newermt", "-newer":
			if i++; i == len(arguments) {
				return fmt.Errorf("`find %s` %w", primary, errValue)
			}
			if primary == "-newer" {
				p.list(arguments[i].text)
			}
		case "-exec":
			return findExec(p, all[:len(all)-len(arguments)+i], arguments[i+1:])
		default:
			if arguments[i].globbed {
				return errors.New("the shell would expand a pattern meant for `find`; quote it")
			}
			return fmt.Errorf("`find %.40s` %w", primary, errNotKnown)
		}
	}
	p.output = p.listing("find", all)
	return nil
}

// findExec proves a last "-exec PROGRAM … {} +" by asking find which files it would hand over.
func findExec(p *probe, search []string, command []argument) error {
	words, end := texts(command), len(command)-2
	prints := slices.ContainsFunc(search, func(word string) bool { return word == "-ls" || strings.HasPrefix(word, "-print") })
	if prints || end < 1 || words[end] != "{}" || words[end+1] != "+" && words[end+1] != ";" ||
		slices.ContainsFunc(words[:end], func(word string) bool { return word == ";" || strings.Contains(word, "{}") }) {
		return fmt.Errorf("this form of `find -exec` %w", errNotKnown)
	}
	return p.handOver("find -exec", command[:end], p.listing("find", append(search, "-print0")), true)
}

// xargs is proven only straight after a command whose list of files can be had in advance.
func xargs(p *probe, arguments []argument) error {
	nul := false
	for len(arguments) > 0 && slices.Contains([]string{"-0", "-r", "-r0", "-0r", "-n1"}, arguments[0].text) {
		nul, arguments = nul || strings.Contains(arguments[0].text, "0"), arguments[1:]
	}
	if len(arguments) == 0 || p.input == nil || !p.piped {
		return fmt.Errorf("`xargs` %w, except straight after `find` or `git ls-files`", errNotKnown)
	}
	return p.handOver("xargs", arguments, p.input, nul)
}

// listing gives what a command that only lists files would print.
type listing func() (string, error)

func (p *probe) listing(program string, arguments []string) listing {
	return func() (string, error) {
		if p.resolve == nil {
			return "", nil
		}
		output, err := p.ask(program, arguments...)
		if _, failed := errors.AsType[*failedError](err); failed {
			err = nil // it will fail in the same way, after the same names
		}
		return output, err
	}
}

// handOver proves a command with the listed files added to its arguments.
func (p *probe) handOver(by string, command []argument, list listing, nul bool) error {
	name := command[0].text
	if command[0].globbed || !slices.Contains([]string{"cat", "head", "tail", "wc", "grep", "egrep", "file", "ls", "du", "stat"}, name) {
		return fmt.Errorf("`%s %.40s` %w", by, name, errNotKnown)
	}
	output, err := list()
	if err != nil {
		return err
	}
	separator, special := '\n', " \t\r\v\f'\"\\\x00"
	if nul {
		separator, special = 0, ""
	}
	arguments := slices.Clone(command[1:])
	for file := range strings.FieldsFuncSeq(output, func(r rune) bool { return r == separator }) {
		if file[0] == '-' || strings.ContainsAny(file, special) {
			return fmt.Errorf("`%s` would not take %.60q as the name of one file", by, file)
		}
		arguments = append(arguments, argument{text: file, globbed: true})
	}
	if len(arguments) > maxArguments {
		return fmt.Errorf("`%s` would be given too many files to check", by)
	}
	// The model did not name these files, so in a sandbox it need not be asked about them.
	named := len(p.step.Reads)
	err = p.proveProgram(name, arguments)
	p.step.Reads, p.step.Swept = p.step.Reads[:named], append(p.step.Swept, p.step.Reads[named:]...)
	return err
}
