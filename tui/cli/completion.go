package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"
)

// option is a flag as a completion script needs it.
type option struct {
	long, short, help string
	takesValue        bool
	folder            bool
	values            string // separated by spaces
}

// Completion returns the script for bash, zsh or fish.
func Completion(shell string) string {
	var options []option
	new(Args).flagSet().VisitAll(func(flag *pflag.Flag) {
		value, help := pflag.UnquoteUsage(flag)
		options = append(options, option{long: flag.Name, short: flag.Shorthand, help: help,
			takesValue: flag.NoOptDefVal == "", folder: value == "folder", values: strings.Join(choices(flag.Name), " ")})
	})
	switch shell {
	case "zsh":
		return zsh(options)
	case "fish":
		return fish(options)
	}
	return bash(options)
}

func bash(options []option) string {
	var cases, names strings.Builder
	for _, o := range options {
		fmt.Fprintf(&names, " --%s", o.long)
		if o.folder {
			fmt.Fprintf(&cases, "    --%s) compopt -o dirnames; COMPREPLY=(); return ;;\n", o.long)
		} else if o.takesValue {
			fmt.Fprintf(&cases, "    --%s) words=%q ;;\n", o.long, o.values)
		}
	}
	return fmt.Sprintf(`_kicode() {
  local words=%q
  case $3 in
%s  esac
  COMPREPLY=($(compgen -W "$words" -- "$2"))
}
complete -F _kicode kicode
`, strings.TrimSpace(names.String()), &cases)
}

func zsh(options []option) string {
	var out strings.Builder
	out.WriteString("#compdef kicode\n_kicode() {\n  _arguments \\\n")
	for _, o := range options {
		value := ""
		switch {
		case o.folder:
			value = ":folder:_files -/"
		case o.values != "":
			value = ":value:(" + o.values + ")"
		case o.takesValue:
			value = ":value: "
		}
		fmt.Fprintf(&out, "    %q \\\n", "--"+o.long+"["+o.help+"]"+value)
	}
	out.WriteString("    '*:prompt: '\n}\ncompdef _kicode kicode\n")
	return out.String()
}

func fish(options []option) string {
	var out strings.Builder
	out.WriteString("complete -c kicode -f\n")
	for _, o := range options {
		fmt.Fprintf(&out, "complete -c kicode -l %s -d %q", o.long, o.help)
		if o.short != "" {
			out.WriteString(" -s " + o.short)
		}
		if o.folder {
			out.WriteString(` -x -a "(__fish_complete_directories)"`)
		} else if o.takesValue {
			fmt.Fprintf(&out, " -x -a %q", o.values)
		}
		out.WriteString("\n")
	}
	return out.String()
}
