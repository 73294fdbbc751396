package shell

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

func cd(p *probe, arguments []argument) error {
	if len(arguments) != 1 {
		return errors.New("`cd` is followed only when it names one folder")
	}
	return p.changeDir(arguments[0])
}

// set is proven for the options that only stop a line sooner.
func set(_ *probe, arguments []argument) error {
	if !slices.Contains([]string{"-e", "-u", "-eu", "-o pipefail", "-eo pipefail", "-euo pipefail"}, strings.Join(texts(arguments), " ")) {
		return fmt.Errorf("this form of `set` %w", errNotKnown)
	}
	return nil
}

// printf can assign to a variable, such as PATH, with -v or %n.
func printf(_ *probe, arguments []argument) error {
	ended := len(arguments) > 0 && arguments[0].text == "--"
	if ended {
		arguments = arguments[1:]
	}
	if len(arguments) == 0 || arguments[0].globbed || !ended && strings.HasPrefix(arguments[0].text, "-") {
		return fmt.Errorf("`printf` with an option %w", errNotKnown)
	}
	for _, directive := range strings.Split(strings.ReplaceAll(arguments[0].text, "%%", ""), "%")[1:] {
		if verb := strings.TrimLeft(directive, "-+ #.0123456789"); strings.IndexAny(verb, "sdfxcb") != 0 {
			return fmt.Errorf("`printf %%%.8s` %w", directive, errNotKnown)
		}
	}
	return nil
}

// test is proven for questions about one file. Others, such as -v, evaluate their operand.
func test(p *probe, arguments []argument) error {
	if last := len(arguments) - 1; last >= 0 && arguments[last].text == "]" {
		arguments = arguments[:last]
	}
	if len(arguments) > 0 && arguments[0].text == "!" {
		arguments = arguments[1:]
	}
	if len(arguments) != 2 || !slices.Contains([]string{"-e", "-f", "-d", "-s", "-r", "-w", "-x", "-L"}, arguments[0].text) {
		return fmt.Errorf("this form of `test` %w", errNotKnown)
	}
	p.list(arguments[1].text)
	return nil
}

func command(_ *probe, arguments []argument) error {
	if len(arguments) == 0 || arguments[0].text != "-v" {
		return fmt.Errorf("`command` without -v %w", errNotKnown)
	}
	return nil
}
