package shell

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// flags is the allow-list of a program's options, separated by spaces.
//
//	-abc     the short options a, b and c, which take no value
//	--name   a long option that takes no value; it may not be abbreviated
//	-n=      takes a value, attached or as the next argument
//	-f<      takes the name of a file that is read
//	--name?  may have a value, which must be attached
//	-#       a number, as in head -20
type flags string

// lookup returns how an option takes a value: '=', '<', '?', or ' ' for not at all.
func (f flags) lookup(name string) (kind byte, ok bool) {
	for entry := range strings.FieldsSeq(string(f)) {
		kind = ' '
		if last := entry[len(entry)-1]; strings.IndexByte("=<?", last) >= 0 {
			entry, kind = entry[:len(entry)-1], last
		}
		if entry == name || len(name) == 2 && entry[1] != '-' && strings.IndexByte(entry[1:], name[1]) >= 0 && name[1] != '-' {
			return kind, true
		}
	}
	return 0, false
}

type option struct {
	name, value string
	words       []string // the option by itself, ready to be given to the program again
}

// call is a program's arguments, sorted out.
type call struct {
	options  []option
	operands []argument
	mixed    bool // an option follows an operand, and on BSD would be an operand itself
	dashed   bool // there is a "--"
	dashes   int  // how many operands came before "--"; all of them when there is none
}

func (c call) has(names ...string) bool { return len(c.values(names...)) > 0 }

func (c call) values(names ...string) []string {
	var values []string
	for _, option := range c.options {
		if slices.Contains(names, option.name) {
			values = append(values, option.value)
		}
	}
	return values
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// parse sorts arguments as getopt would, and refuses any option that is not allowed.
func (p *probe) parse(program string, allowed flags, arguments []argument) (call, error) {
	var c call
	for len(arguments) > 0 {
		next := arguments[0]
		arguments = arguments[1:]
		_, counts := allowed.lookup("-#")
		c.mixed = c.mixed || len(c.operands) > 0 && strings.HasPrefix(next.text, "-")
		switch {
		case next.text == "--":
			c.dashed, c.dashes, c.operands = true, len(c.operands), append(c.operands, arguments...)
			return c, nil
		case len(next.text) < 2 || next.text[0] != '-':
			c.operands = append(c.operands, next)
		case counts && isNumber(next.text[1:]):
			c.options = append(c.options, option{name: "-#", words: []string{next.text}})
		default:
			for text := next.text; text != ""; {
				found, more, err := p.option(allowed, text, &arguments)
				if err != nil {
					return c, fmt.Errorf("`%s %.40s` %w", program, found.name, err)
				}
				c.options, text = append(c.options, found), more
			}
		}
	}
	c.dashes = len(c.operands)
	return c, nil
}

// option reads the first option of text, and returns what is left of a bundle such as -la.
func (p *probe) option(allowed flags, text string, rest *[]argument) (found option, more string, err error) {
	name, value, attached := strings.Cut(text, "=")
	long := strings.HasPrefix(text, "--")
	if !long {
		name, value, attached = text[:2], text[2:], len(text) > 2
	}
	found = option{name: name, value: value, words: []string{text}}
	kind, ok := allowed.lookup(name)
	switch {
	case !ok || name == "-#" || kind == ' ' && attached && (long || value[0] == '-'):
		return found, "", errNotKnown
	case kind == ' ' && attached:
		return option{name: name, words: []string{name}}, "-" + value, nil
	case kind == ' ' || kind == '?':
		return found, "", nil
	case !attached:
		if len(*rest) == 0 {
			return found, "", errValue
		}
		next := (*rest)[0]
		// Where a program's version takes no value here, that would be an option of its own.
		dashed := len(next.text) > 1 && next.text[0] == '-' && !isNumber(next.text[1:])
		if next.globbed || dashed && name != "-e" && name != "--regexp" {
			return found, "", errValue
		}
		found.value, found.words, *rest = next.text, []string{name, next.text}, (*rest)[1:]
		// And on BSD, all that follows the first operand is a file.
		if info, err := os.Stat(p.absolute(next.text)); err == nil && info.Mode().IsRegular() {
			p.read(next.text)
		}
	}
	if kind == '<' {
		p.read(found.value)
	}
	return found, "", nil
}
