package config

import (
	"errors"
	"math"
	"slices"
	"strings"
	"sync"

	"kicode/agent/gate"
)

// FileName is the name of both the user's file and a project's.
const FileName = "kicode.json"

type kind int

const (
	text   kind = iota
	word        // one of values
	number      // a whole number from least to most
	toggle      // true or false
	list        // of item
	table       // of item, under names that the user chooses
	object      // of fields
)

// clearance says what a project's file may do with a key before it is trusted.
type clearance int

const (
	needsTrust clearance = iota
	anyValue
	lowerOnly
)

// key describes one value of kicode.json, at any depth.
type key struct {
	name, help string

	kind        kind
	values      []string
	least, most int
	clamped     bool                         // a positive number out of range moves to the nearest end
	tidy        func(string) (string, error) // for text; nil keeps it as written
	doubt       func(string) error           // for text that is warned of but kept: a deny rule must not vanish
	item        *key
	single      bool // a list of one may be written without brackets
	fields      []*key
	vital       bool                                  // if this is wrong, what holds it means something else and is dropped too
	check       func(name string, set fieldSet) error // an object as a whole

	at       func(*Config) any // points to where the value goes
	env      string
	trust    clearance
	adds     bool // a list joins the one from the layer below
	recorded bool // by Init
	label    string
	group    string // with label, makes it a row of the settings panel
}

func (k *key) field(name string) *key {
	for _, field := range k.fields {
		if field.name == name {
			return field
		}
	}
	return nil
}

// each visits the keys that have a place in Config.
func (k *key) each(path []string, visit func(path []string, k *key)) {
	for _, field := range k.fields {
		if at := join(path, field.name); field.at != nil {
			visit(at, field)
		} else {
			field.each(at, visit)
		}
	}
}

// find returns the key at a path, or nil.
func (k *key) find(path ...string) *key {
	switch {
	case k == nil || len(path) == 0:
		return k
	case k.kind == table:
		return k.item.find(path[1:]...)
	}
	return k.field(path[0]).find(path[1:]...)
}

func join(path []string, name string) []string {
	return append(slices.Clip(path), name)
}

const (
	unbounded  = math.MaxInt32
	maxSeconds = 24 * 60 * 60
)

// root is the one table behind loading, validation, variables, trust, the schema and the settings panel.
var root = sync.OnceValue(func() *key {
	fields := []*key{{name: "$schema", help: "Where an editor finds the schema of this file."}}
	for _, part := range [][]*key{routeKeys(), budgetKeys(), toolKeys(), displayKeys()} {
		fields = append(fields, part...)
	}
	return &key{kind: object, fields: fields}
})

func routeKeys() []*key {
	name := &key{tidy: tidyName}
	provider := &key{kind: object, check: checkProvider, fields: []*key{
		{name: "baseUrl", help: "The endpoint. A known service needs none.", tidy: TidyURL, vital: true},
		{name: "apiKeyEnv", help: "The variable that holds the key; NAME_API_KEY by default.", tidy: tidyVariable},
		{name: "api", help: "The wire format.", kind: word, values: []string{"chat", "responses", "anthropic"}},
		{name: "models", help: "The models served, for an endpoint that cannot be asked.", kind: list, item: name},
	}}
	fallback := &key{kind: object, check: needs("model"), fields: []*key{
		{name: "provider", help: "A declared provider.", tidy: tidyName, vital: true},
		{name: "baseUrl", help: "An endpoint that is not declared.", tidy: TidyURL, vital: true},
		{name: "model", help: "The model to use there.", tidy: tidyName, vital: true},
	}}
	return []*key{
		{name: "model", help: "The model that new sessions use.", tidy: tidyName,
			env: "KICODE_MODEL", trust: anyValue, recorded: true, at: func(c *Config) any { return &c.Model }},
		{name: "provider", help: "Which declared provider to use.", tidy: tidyName,
			env: "KICODE_PROVIDER", recorded: true, at: func(c *Config) any { return &c.Provider }},
		{name: "providers", help: "The endpoints that kicode may talk to, by name.", kind: table, item: provider,
			at: func(c *Config) any { return &c.Providers }},
		{name: "baseUrl", help: "An endpoint to use in place of a provider.", tidy: TidyURL,
			recorded: true, at: func(c *Config) any { return &c.BaseURL }},
		{name: "fallbackModels", help: "Other models on the same endpoint, tried when the first fails.", kind: list, item: name,
			env: "KICODE_FALLBACK_MODELS", trust: anyValue, recorded: true, at: func(c *Config) any { return &c.FallbackModels }},
		{name: "fallback", help: "Routes on other endpoints, tried after fallbackModels.", kind: list, item: fallback,
			at: func(c *Config) any { return &c.Fallback }},
		{name: "subagentModel", help: "The model for subagents; the session's own by default.", tidy: tidyName,
			recorded: true, at: func(c *Config) any { return &c.SubagentModel }},
		{name: "variant", help: "The reasoning effort.", kind: word,
			values:   []string{defaultVariant, "none", "minimal", "low", "medium", "high", "xhigh", "max"},
			recorded: true, at: func(c *Config) any { return &c.Variant }},
		{name: "mock", help: "Use the scripted demo endpoint.", kind: toggle,
			trust: anyValue, recorded: true, at: func(c *Config) any { return &c.Mock }},
	}
}

func budgetKeys() []*key {
	count := func(name, env, help string, trust clearance, at func(*Config) any) *key {
		return &key{name: name, help: help, kind: number, most: unbounded, env: env, trust: trust, recorded: true, at: at}
	}
	return []*key{
		count("maxTokens", "KICODE_MAX_TOKENS", "The tokens that a session may spend; 0 for no limit.",
			lowerOnly, func(c *Config) any { return &c.MaxTokens }),
		count("maxTurns", "KICODE_MAX_TURNS", "The model turns that one request may take; 0 for no limit.",
			lowerOnly, func(c *Config) any { return &c.MaxTurns }),
		{name: "compaction", help: "When a long conversation is summarised.", kind: object, fields: []*key{
			{name: "enabled", help: "Summarise when the window fills.", kind: toggle,
				trust: anyValue, recorded: true, at: func(c *Config) any { return &c.Compaction.Enabled }},
			count("contextTokens", "KICODE_CONTEXT_TOKENS", "The model's window; 0 asks the endpoint.",
				anyValue, func(c *Config) any { return &c.Compaction.ContextTokens }),
			count("reserveTokens", "KICODE_RESERVE_TOKENS", "Room left free for the reply.",
				anyValue, func(c *Config) any { return &c.Compaction.ReserveTokens }),
			{name: "targetPercent", help: "How full the window is after a summary.", kind: number, least: 30, most: 50, clamped: true,
				env: "KICODE_COMPACT_TARGET", trust: anyValue, recorded: true, at: func(c *Config) any { return &c.Compaction.TargetPercent }},
			count("compactAt", "KICODE_COMPACT_AT", "Summarise at this size even if the window has room; 0 for never.",
				anyValue, func(c *Config) any { return &c.Compaction.CompactAt }),
		}},
	}
}

func toolKeys() []*key {
	command := &key{name: "command", help: "The program and its arguments.", kind: list, item: &key{vital: true}, vital: true}
	environment := &key{name: "environment", help: "Variables to add; values may hold {env:NAME}.", kind: table, item: &key{}}
	timeout := &key{name: "timeout", help: "Seconds to wait; 0 for the default.", kind: number, most: maxSeconds}
	server := &key{kind: object, check: checkServer, fields: []*key{
		{name: "type", help: "A child process or an HTTP server.", kind: word, values: []string{"local", "remote"}},
		command, environment,
		{name: "url", help: "The address of a remote server.", tidy: tidyAddress, vital: true},
		{name: "headers", help: "Headers to send; values may hold {env:NAME}.", kind: table, item: &key{tidy: tidyName}},
		{name: "enabled", help: "False skips the server.", kind: toggle, vital: true},
		{name: "autoApprove", help: "Run its tools without asking.", kind: toggle},
		timeout,
	}}
	hook := &key{kind: object, check: needs("command"), fields: []*key{
		{name: "command", help: "A shell command.", vital: true},
		{name: "match", help: "A glob over the tool's name or the edited path.", tidy: tidyGlob, vital: true},
		timeout,
	}}
	hooks := func(name, help string, at func(*Config) any) *key {
		return &key{name: name, help: help, kind: list, item: hook, adds: true, at: at}
	}
	rule := &key{doubt: gate.CheckRule}
	return []*key{
		{name: "approve", help: "What runs without asking.", kind: word, values: []string{"ask", "edits", "auto"},
			at: func(c *Config) any { return &c.Approve }},
		{name: "permissions", help: "Rules such as bash(go test *) or edit(docs/**).", kind: object, fields: []*key{
			{name: "allow", help: "Calls that need no approval.", kind: list, item: rule,
				adds: true, at: func(c *Config) any { return &c.Permissions.Allow }},
			{name: "deny", help: "Calls that are always refused.", kind: list, item: rule, single: true,
				adds: true, trust: anyValue, at: func(c *Config) any { return &c.Permissions.Deny }},
		}},
		{name: "mcp", help: "MCP servers, by name.", kind: table, item: server, at: func(c *Config) any { return &c.MCP }},
		{name: "hooks", help: "Commands to run at points of a turn.", kind: object, fields: []*key{
			hooks("beforeTool", "Run before a tool call, which they can refuse.", func(c *Config) any { return &c.Hooks.BeforeTool }),
			hooks("afterEdit", "Run after a file has changed.", func(c *Config) any { return &c.Hooks.AfterEdit }),
			hooks("turnEnd", "Run when a turn ends.", func(c *Config) any { return &c.Hooks.TurnEnd }),
		}},
		{name: "harnesses", help: "Other ACP agents that can serve as subagents, by name.", kind: table,
			item: &key{kind: object, check: needs("command"), fields: []*key{command, environment}},
			at:   func(c *Config) any { return &c.Harnesses }},
	}
}

func displayKeys() []*key {
	row := func(name, label, group, values, help string, at func(*Config) any) *key {
		return &key{name: name, label: label, group: group, help: help, kind: word, values: strings.Fields(values), trust: anyValue, at: at}
	}
	rows := func(name, help string, at func(*Config) any) *key {
		return &key{name: name, help: help, kind: number, most: 3, trust: anyValue, at: at}
	}
	const looks, session = "Appearance", "Session"
	theme := row("theme", "Theme", looks, "", "The colour scheme.", func(c *Config) any { return &c.Display.Theme })
	theme.env, theme.recorded = "KICODE_THEME", true
	for _, t := range Themes() {
		theme.values = append(theme.values, t.Name)
	}
	return []*key{
		theme,
		row("colorMode", "Color mode", looks, "dark light", "Dark or light themes. Changing it changes the theme.", func(c *Config) any { return &c.Display.ColorMode }),
		row("animations", "Animations", looks, "on off", "The spinner while a turn runs.", func(c *Config) any { return &c.Display.Animations }),
		row("sidebar", "Sidebar", session, "auto on off", "The row of tabs. With auto, only when there are several.", func(c *Config) any { return &c.Display.Sidebar }),
		row("scrollbar", "Scrollbar", session, "on off", "A position marker beside a long transcript.", func(c *Config) any { return &c.Display.Scrollbar }),
		row("thinking", "Thinking", session, "show hide", "The reasoning that a model streams before it answers.", func(c *Config) any { return &c.Display.Thinking }),
		row("markdown", "Markdown", session, "rendered raw", "Styled answers, or their source text.", func(c *Config) any { return &c.Display.Markdown }),
		row("toolGrouping", "Tool grouping", session, "auto off", "Join tool calls and their results into one block.", func(c *Config) any { return &c.Display.ToolGrouping }),
		row("verbosity", "Verbosity", session, "low medium high", "How many lines of tool output and reasoning to show.", func(c *Config) any { return &c.Display.Verbosity }),
		row("transcriptImages", "Transcript images", session, "on off", "Show the pictures attached to a request.", func(c *Config) any { return &c.Display.TranscriptImages }),
		row("tps", "TPS", session, "on off", "Mode, model, time and speed after each answer.", func(c *Config) any { return &c.Display.TPS }),
		row("mouse", "", "", "on off", "With off, the terminal keeps the mouse and its own selection.", func(c *Config) any { return &c.Display.Mouse }),
		{name: "spacing", help: "The density of the transcript, in rows.", kind: object, fields: []*key{
			rows("block", "Padding inside a request.", func(c *Config) any { return &c.Display.Spacing.Block }),
			rows("entry", "The gap between entries.", func(c *Config) any { return &c.Display.Spacing.Entry }),
			rows("turn", "The extra gap around a request.", func(c *Config) any { return &c.Display.Spacing.Turn }),
		}},
		// A rebound key could answer an approval, so this needs trust.
		{name: "keys", help: "Keys for actions, replacing the built-in ones.", kind: table,
			item: &key{kind: list, single: true, item: &key{tidy: tidyName}}, at: func(c *Config) any { return &c.Display.Keys }},
	}
}

// needs checks that an object has a field.
func needs(field string) func(string, fieldSet) error {
	return func(_ string, set fieldSet) error {
		if !set.has(field) {
			return errors.New(`needs "` + field + `"`)
		}
		return nil
	}
}
