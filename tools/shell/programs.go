package shell

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

var (
	errNotKnown = errors.New("is not known to only read")
	errValue    = errors.New("needs a plain value; quote it, or attach it with =")
)

// program is a command that only reads, so long as it is given none but these flags.
type program struct {
	flags flags
	// operands checks what the options leave, and notes what it reads.
	operands func(p *probe, c call) error
}

// prove returns why a simple command is not known to only read.
func (p *probe) prove(words []word) error {
	name := string(words[0])
	if _, listed := lookup(name); !listed && ownSyntax(name) == nil {
		return fmt.Errorf("`%.60s` %w", words[0].text(), errNotKnown)
	}
	if p.shell.Name != "bash" && p.shell.Name != "sh" && p.shell.Name != "dash" {
		return fmt.Errorf("nothing is proven to only read under %s", p.shell.Name)
	}
	arguments, err := p.expand(words[1:])
	if err != nil {
		return err
	}
	return p.proveProgram(name, arguments)
}

// proveProgram takes a known program, and its arguments as it will get them.
func (p *probe) proveProgram(name string, arguments []argument) error {
	if p.resolve != nil {
		if path := lookPath(name); path != "" && p.inside(p.resolve(path)) {
			return fmt.Errorf("`%s` would run the project's own %s", name, path)
		}
	}
	if check := ownSyntax(name); check != nil {
		return check(p, arguments)
	}
	known, _ := lookup(name)
	if len(arguments) == 1 && arguments[0].text == "--version" {
		return nil
	}
	c, err := p.parse(name, known.flags, arguments)
	if err != nil {
		return err
	}
	return known.operands(p, c)
}

// ownSyntax returns the check for a program whose arguments are not getopt's.
func ownSyntax(name string) func(*probe, []argument) error {
	switch name {
	case "echo", "true", "false", ":":
		return func(*probe, []argument) error { return nil }
	case "set":
		return set
	case "cd":
		return cd
	case "printf":
		return printf
	case "test", "[":
		return test
	case "command":
		return command
	case "find":
		return find
	case "xargs":
		return xargs
	case "git":
		return git
	}
	return nil
}

func lookup(name string) (program, bool) {
	for _, table := range []func(string) program{filter, lister} {
		if found := table(name); found.operands != nil {
			return found, true
		}
	}
	return program{}, false
}

// filter knows the programs that read content.
func filter(name string) program {
	switch name {
	case "cat":
		return program{"-AbeEnstTuv --number --number-nonblank --show-all --show-ends --show-tabs --squeeze-blank", contents}
	case "head", "tail":
		return program{"-# -qv -n= -c= --lines= --bytes= --quiet --verbose", contents}
	case "wc":
		return program{"-clmwL --bytes --chars --lines --words --max-line-length", contents}
	case "nl":
		return program{"-b= -n= -s= -v= -w=", contents}
	case "tac", "rev", "expand", "md5sum", "sha1sum", "sha256sum", "sha512sum", "cksum":
		return program{"", contents}
	case "base64":
		return program{"-d -w= --decode", oneFile(name)}
	case "xxd": // not -p: it reads -ps as one option, and what looks like a value as its input
		return program{"-c= -g= -l= -s=", oneFile(name)}
	case "hexdump":
		return program{"-bcCdovx -n= -s=", contents}
	case "fold":
		return program{"-bs -w=", contents}
	case "shasum":
		return program{"-a=", contents}
	case "cut":
		return program{"-s -b= -c= -d= -f= --bytes= --characters= --delimiter= --fields= --complement --only-delimited", contents}
	case "paste":
		return program{"-s -d=", contents}
	case "column":
		return program{"-t -s=", contents}
	case "od":
		return program{"-abcdxv -A= -j= -N= -t=", contents}
	case "comm":
		return program{"-123", contents}
	case "cmp":
		return program{"-bls --silent --quiet", contents}
	case "file":
		return program{"-bhiL --brief --mime --mime-type --mime-encoding", contents}
	case "sort":
		return program{"-bcdfghiMnrRsuVz -k= -t= --key= --field-separator= --numeric-sort --human-numeric-sort " +
			"--version-sort --reverse --unique --stable --ignore-case", contents}
	case "uniq":
		return program{"-cdiu -f= -s= -w= --count --repeated --unique --ignore-case", oneFile(name)}
	case "diff":
		return program{"-abBciNpqrsuwy -U= -C= -W= -x= --unified? --color? --brief --recursive --new-file --exclude= " +
			"--side-by-side --ignore-all-space --ignore-space-change --ignore-blank-lines --strip-trailing-cr", diff}
	case "jq":
		return program{"-aceCjMnrRsS --raw-output --compact-output --slurp --sort-keys --exit-status --tab --indent=", jq}
	case "awk":
		return program{"-F= -v=", awk}
	case "sed":
		return program{"-nEr -e= --quiet --regexp-extended --expression=", sed}
	case "grep", "egrep", "fgrep":
		return program{grepFlags, grep}
	case "rg":
		return program{ripgrepFlags, ripgrep}
	}
	return program{}
}

// lister knows the programs that read no file's content.
func lister(name string) program {
	switch name {
	case "ls":
		return program{"-1aAbBcCdfFgGhiklmnopqQrRsStuUvxX --all --almost-all --human-readable --recursive --reverse --directory " +
			"--classify --color? --sort= --time= --time-style= --full-time --group-directories-first --ignore=", names}
	case "du":
		return program{"-abchkmsx -d= --max-depth= --exclude= --summarize --human-readable --apparent-size --total", names}
	case "tree":
		return program{"-aCdDfFhinpst -L= -I= -P= --dirsfirst --gitignore --noreport --prune --du --charset=", tree}
	case "df":
		return program{"-hikPT", names}
	case "stat":
		return program{"-Lt -c= --format= --printf=", names}
	case "realpath", "readlink":
		return program{"-efmn", names}
	case "pwd":
		return program{"-LP", plainText}
	case "basename", "seq":
		return program{"-aw -s=", plainText}
	case "dirname", "whoami", "nproc", "sleep":
		return program{"", plainText}
	case "which", "type":
		return program{"-a", plainText}
	case "uname":
		return program{"-amnoprsv", plainText}
	case "id":
		return program{"-gGnu", plainText}
	case "tr":
		return program{"-cCds", plainText}
	case "date":
		return program{"-uR -I? --utc --iso-8601?", date}
	}
	return program{}
}

func plainText(*probe, call) error { return nil }

func contents(p *probe, c call) error {
	for _, operand := range c.operands {
		p.read(operand.text)
	}
	return nil
}

func names(p *probe, c call) error {
	for _, operand := range c.operands {
		p.list(operand.text)
	}
	return nil
}

// tree takes each value from the next argument, so that it would read -Lo as two options.
func tree(p *probe, c call) error {
	for _, option := range c.options {
		if len(option.name) == 2 && option.value != "" && len(option.words) == 1 && !isNumber(option.value) {
			return fmt.Errorf("`tree %s` needs its value as a separate argument", option.name)
		}
	}
	return names(p, c)
}

func oneFile(name string) func(*probe, call) error {
	return func(p *probe, c call) error {
		if len(c.operands) > 1 || c.mixed {
			return fmt.Errorf("`%s` may write to its second operand", name)
		}
		return contents(p, c)
	}
}

func diff(p *probe, c call) error {
	for _, operand := range c.operands {
		if err := p.sweep(operand.text, true, func(fs.DirEntry) bool { return false }); err != nil {
			return err
		}
	}
	return nil
}

func date(_ *probe, c call) error {
	if slices.ContainsFunc(c.operands, func(a argument) bool { return !strings.HasPrefix(a.text, "+") }) {
		return errors.New("`date` would set the clock")
	}
	return nil
}
