// Package cli is kicode's command line: the flags, their help and their shell completion.
package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"kicode/agent/config"
)

// Args is a parsed command line.
type Args struct {
	config.Flags
	Prompt string

	Root, Session, Mode   string
	Continue, Yes, NoMCP  bool
	Print, JSON, NoTUI    bool
	Keys, Color           string
	Completion            string
	ACP, Preview          bool
	Models, Sessions      bool
	Init, Trust           bool
	Schema, Version, Help bool

	maxTokens, maxTurns int
}

// actions are the flags that each do a job of their own, in place of a conversation.
var actions = []string{"acp", "tui-preview", "models", "sessions", "init", "trust", "schema", "completion"}

// choices lists the values of a flag that takes one of a few.
func choices(flag string) []string {
	switch flag {
	case "mode":
		return []string{"build", "plan"}
	case "color":
		return []string{"auto", "always", "never"}
	case "completion":
		return []string{"bash", "zsh", "fish"}
	case "approve", "variant", "theme":
		return config.Values(flag)
	}
	return nil
}

// flagSet is the one table of flags.
func (a *Args) flagSet() *pflag.FlagSet {
	f := pflag.NewFlagSet("kicode", pflag.ContinueOnError)
	f.SortFlags = false
	f.SetOutput(io.Discard)
	f.BoolVarP(&a.Print, "print", "p", false, "answer one prompt, from the arguments or standard input, and exit")
	f.BoolVar(&a.JSON, "json", false, "like -p, with one JSON event a line")
	f.BoolVar(&a.NoTUI, "no-tui", false, "converse a line at a time, without the full screen")
	f.BoolVarP(&a.Continue, "continue", "c", false, "resume the latest session of this folder")
	f.StringVarP(&a.Session, "session", "s", "", "resume the session with this `id`, or latest")
	f.StringVar(&a.Session, "resume", "", "the same as --session `id`")
	f.StringVar(&a.Root, "root", "", "work in this `folder`")

	f.StringVarP(&a.Model, "model", "m", "", "the `model` to use")
	f.StringVar(&a.Provider, "provider", "", "the `name` of the declared provider to use")
	f.StringVar(&a.BaseURL, "base-url", "", "use the endpoint at this `url`")
	f.StringVar(&a.APIKey, "api-key", "", "the endpoint's `key`, for this run")
	f.StringVar(&a.Variant, "variant", "", "the reasoning `effort`")
	f.BoolVar(&a.Mock, "mock", false, "use the scripted demo endpoint, which needs no key")

	f.BoolVarP(&a.Yes, "yes", "y", false, "approve every call that no rule denies")
	f.StringVar(&a.Approve, "approve", "", "the `level` of what runs unasked: ask, edits or auto")
	f.StringVar(&a.Mode, "mode", "", "start in this `mode`: build, or plan, which is read-only")
	f.IntVar(&a.maxTurns, "max-turns", 0, "allow `n` model turns a request (default 40; 0 for no limit)")
	f.IntVar(&a.maxTokens, "max-tokens", 0, "stop once the session has spent `n` tokens (0 for no limit)")
	f.BoolVar(&a.NoCompact, "no-compact", false, "never summarise the conversation unasked")
	f.BoolVar(&a.NoMCP, "no-mcp", false, "start no MCP servers")
	f.StringVar(&a.Theme, "theme", "", "the `name` of the colour theme")

	f.BoolVar(&a.Models, "models", false, "list the models that the endpoint serves")
	f.BoolVar(&a.Sessions, "sessions", false, "list the sessions of this folder")
	f.BoolVar(&a.Init, "init", false, "record the settings in effect in ./kicode.json")
	f.BoolVar(&a.Trust, "trust", false, "trust the present content of ./kicode.json")
	f.BoolVar(&a.ACP, "acp", false, "serve an editor over the Agent Client Protocol")
	f.BoolVar(&a.Preview, "tui-preview", false, "print one frame of the UI, COLUMNS by LINES")
	f.StringVar(&a.Keys, "keys", "", "with --tui-preview, first press these `keys`, as in text<enter>")
	f.StringVar(&a.Color, "color", "auto", "with --tui-preview, `when` to use colour: auto, always or never")
	f.StringVar(&a.Completion, "completion", "", "print completion for a `shell`: bash, zsh or fish")
	f.BoolVar(&a.Schema, "schema", false, "print the JSON Schema of kicode.json")
	f.BoolVarP(&a.Version, "version", "v", false, "print the version")
	f.BoolVarP(&a.Help, "help", "h", false, "print this help")
	return f
}

// Parse reads a command line, without the program's name.
func Parse(words []string) (*Args, error) {
	a := &Args{}
	f := a.flagSet()
	if err := f.Parse(words); err != nil {
		return nil, fmt.Errorf("%w; kicode --help lists the flags, and -- goes before a prompt that starts with a dash", err)
	}
	a.Prompt = strings.Join(f.Args(), " ")
	if f.Changed("max-tokens") {
		a.MaxTokens = &a.maxTokens
	}
	if f.Changed("max-turns") {
		a.MaxTurns = &a.maxTurns
	}
	a.Print = a.Print || a.JSON || f.NArg() > 0

	for _, flag := range []string{"mode", "color", "completion"} {
		if value := f.Lookup(flag).Value.String(); f.Changed(flag) && !slices.Contains(choices(flag), value) {
			return nil, fmt.Errorf("--%s must be one of %s, not %q", flag, strings.Join(choices(flag), ", "), value)
		}
	}
	given := slices.DeleteFunc(slices.Clone(actions), func(flag string) bool { return !f.Changed(flag) })
	switch {
	case len(given) > 1:
		return nil, fmt.Errorf("--%s and --%s cannot be used together", given[0], given[1])
	case len(given) == 1 && a.Print:
		return nil, fmt.Errorf("--%s takes no prompt, -p or --json", given[0])
	case f.Changed("keys") && !a.Preview:
		return nil, errors.New("--keys goes with --tui-preview")
	case (f.Changed("session") || f.Changed("resume")) && a.Session == "":
		return nil, errors.New("--session needs an id; kicode --sessions lists them")
	}
	return a, a.Check()
}

// Help is the text of --help.
func Help() string {
	flags := new(Args).flagSet()
	// pflag prints "[=true|false]" after every switch, which nobody types.
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Value.Type() == "bool" {
			flag.Value = bareSwitch{flag.Value}
		}
	})
	return `kicode is a coding agent for the terminal, on the endpoint of your choice.

Usage:
  kicode                     open the full-screen UI
  kicode "prompt"            answer one prompt and exit; piped text is added to it
  kicode -p < prompt.txt     the same, from standard input
  kicode --mock "hello"      try the scripted demo, with no key

Flags:
` + flags.FlagUsages() + `
Exit status: 0 answered, 1 not finished, 2 bad usage or nothing configured, 130 interrupted.
`
}

// bareSwitch hides from pflag that a switch can take a value.
type bareSwitch struct{ pflag.Value }
