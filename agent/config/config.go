// Package config reads kicode.json and the environment, and writes settings back.
package config

// Config is every setting in effect for one folder.
type Config struct {
	Model          string
	Provider       string
	BaseURL        string
	Providers      map[string]Provider
	FallbackModels []string
	Fallback       []Fallback
	SubagentModel  string
	Variant        string // the reasoning effort; empty leaves it to the endpoint
	Mock           bool
	MaxTokens      int // zero for no limit
	MaxTurns       int // zero for no limit
	Compaction     Compaction

	Approve     string // ask, edits or auto
	Permissions Permissions
	MCP         map[string]Server
	Hooks       Hooks
	Harnesses   map[string]Harness

	Display Display

	// Files are the kicode.json files that were read, the user's first.
	Files []string
	// Warnings name the file and key of each value that was ignored.
	Warnings []string
	// Untrusted is set when the project's file has keys that wait for the user's trust.
	Untrusted *Untrusted

	flags Flags
	// keyVariables are those of every provider, also of one that a project has replaced with its own.
	keyVariables []string
	// overrides names, for each key that they set, the project's file or the command line.
	overrides map[string]string
	// unusable is a mistake in the choice of endpoint. Going on without that
	// choice would send the conversation somewhere else.
	unusable error
}

// Provider is a declared endpoint.
type Provider struct {
	BaseURL   string   `json:"baseUrl,omitempty"`
	APIKeyEnv string   `json:"apiKeyEnv,omitempty"`
	API       string   `json:"api,omitempty"`
	Models    []string `json:"models,omitempty"`
}

// Fallback is a backup route, on a declared provider or a bare base URL.
type Fallback struct {
	Provider string `json:"provider,omitempty"`
	BaseURL  string `json:"baseUrl,omitempty"`
	Model    string `json:"model"`
}

// Compaction says when a long conversation is summarised, and how far.
type Compaction struct {
	Enabled       bool
	ContextTokens int // zero takes the endpoint's word
	ReserveTokens int
	TargetPercent int
	CompactAt     int // zero when unset
}

// Permissions are rules such as "bash(go test *)".
type Permissions struct {
	Allow []string `json:"allow,omitempty"`
	Deny  []string `json:"deny,omitempty"`
}

// Server is an MCP server. Values in Environment and Headers may hold {env:NAME}.
type Server struct {
	Type        string            `json:"type,omitempty"` // local or remote
	Command     []string          `json:"command,omitempty"`
	Environment map[string]string `json:"environment,omitempty"`
	URL         string            `json:"url,omitempty"`
	Headers     map[string]string `json:"headers,omitempty"`
	Enabled     *bool             `json:"enabled,omitempty"`
	AutoApprove bool              `json:"autoApprove,omitempty"`
	Timeout     int               `json:"timeout,omitempty"` // seconds for one call
}

// Hooks are the user's commands, run at points of a turn.
type Hooks struct {
	BeforeTool []Hook `json:"beforeTool,omitempty"`
	AfterEdit  []Hook `json:"afterEdit,omitempty"`
	TurnEnd    []Hook `json:"turnEnd,omitempty"`
}

// Hook is one shell command. Match is a glob over the tool's name or the edited path.
type Hook struct {
	Command string `json:"command"`
	Match   string `json:"match,omitempty"`
	Timeout int    `json:"timeout,omitempty"` // seconds
}

// Harness is another ACP agent that can serve as a subagent.
type Harness struct {
	Command     []string          `json:"command"`
	Environment map[string]string `json:"environment,omitempty"`
}

// Display is how the full-screen UI looks and listens. Each string holds one of its setting's words.
type Display struct {
	Theme            string
	ColorMode        string // dark or light
	Animations       string // on or off
	Sidebar          string // auto, on or off
	Scrollbar        string // on or off
	Thinking         string // show or hide
	Markdown         string // rendered or raw
	ToolGrouping     string // auto or off
	Verbosity        string // low, medium or high
	TranscriptImages string // on or off
	TPS              string // on or off
	Mouse            string // on or off
	Spacing          Spacing
	// Keys rebinds actions: an action's name, and the keys that replace its own.
	Keys map[string][]string
}

// Spacing is the density of the transcript, in rows from 0 to 3.
type Spacing struct{ Block, Entry, Turn int }

// Untrusted describes what a project's file would do if the user trusted it.
type Untrusted struct {
	Path   string
	Keys   []string
	Text   string // those keys and their values, to show before asking
	Digest string // of that content, so that the answer covers exactly what was shown
}
