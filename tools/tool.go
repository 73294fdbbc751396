// Package tools holds the contract between the agent and what it can do, and the built-in tools.
//
// A call has two steps. Prepare checks the arguments and says what the call
// would touch, without touching it. The gate decides, and only then is it run.
package tools

import (
	"context"
	"encoding/json"

	"kicode/providers"
	"kicode/tools/sandbox"
)

// MaxResult is the most bytes that a result may have, whatever the window.
const MaxResult = 50_000

// Tool is something that a model can call.
type Tool struct {
	providers.ToolSpec
	// Aliases are names that models use for this tool in other agents.
	Aliases []string
	// Core tools are the ones still offered when the window is small.
	Core    bool
	Prepare func(args json.RawMessage) (*Action, error)
}

// Kind says what an Action does, which decides how it is gated and drawn.
type Kind string

// The kinds of Action.
const (
	KindRead     Kind = "read"     // reads the files in Reads
	KindSearch   Kind = "search"   // walks the folders in Reads
	KindEdit     Kind = "edit"     // changes the files in Writes
	KindExecute  Kind = "execute"  // runs Command
	KindFetch    Kind = "fetch"    // contacts Host
	KindExternal Kind = "external" // hands work to another program, which may do anything
	KindInternal Kind = "internal" // touches nothing by itself
)

// Action is a call that is ready to run.
type Action struct {
	Kind  Kind
	Title string // one line: the path, the pattern, the command
	// Name is the tool that rules and hooks should see, when the one called only passes the call on.
	Name string

	// Reads and Writes are absolute, with symbolic links resolved.
	Reads   []string
	Writes  []string
	Command string
	Host    string
	// Detail is what an approval shows of an external call, such as its arguments.
	Detail string
	// Trusted marks an external call that the user's settings approve in advance.
	Trusted bool
	// Unconfined marks a command that asks to run outside the sandbox.
	Unconfined bool
	// Dir is the folder that Command runs in.
	Dir string
	// Sandbox is filled in by the gate when it chooses ProjectSandbox.
	Sandbox sandbox.Policy

	// Concurrent actions may run beside their neighbours in a reply.
	Concurrent bool
	// Detachable actions can be sent to the background; Background ones start there.
	Detachable bool
	Background bool

	// Preview plans an edit, once Reads are allowed. Run then makes exactly that change.
	Preview func() (*Change, error)
	// Run returns an error for what the model should see as a failure.
	Run func(ctx context.Context, run Runtime) (Result, error)
}

// Change is a planned edit of one file.
type Change struct {
	Path           string // absolute
	Old, New       string
	Created        bool
	Diff           string // unified, without file headers
	Added, Removed int
}

// Confinement is the sandbox that the gate chose for a command.
type Confinement int

// The sandboxes.
const (
	NoSandbox       Confinement = iota
	ReadOnlySandbox             // where the system has one; the command is already proven to only read
	ProjectSandbox              // or not at all
)

// Runtime is what the agent lends to a running Action. Every field is set.
type Runtime struct {
	// Limit is the most bytes that the result should have. A tool that has more
	// says what it left out and how to get it.
	Limit       int
	Confinement Confinement
	// Progress shows output while the call runs.
	Progress func(text string)
	// Detached is closed once the call is in the background.
	Detached <-chan struct{}
	// Hidden reports files that a search must pass over: secrets, and what rules deny.
	Hidden func(path string) bool
	// Permit asks the gate about something that came up on the way, such as a redirect.
	Permit func(ctx context.Context, action *Action) error
}

// Result is what a call produced.
type Result struct {
	Text    string
	Media   []providers.Media
	Outcome string // for the user, in a few words: "120 lines", "exit 2"
	Diff    string // what an edit changed, as Change.Diff
	// Troubled marks a result that is no error to the model but deserves the
	// user's eye, such as a command that exited non-zero.
	Troubled bool
	Steps    []string // the calls that a script made, a line each
	Session  string   // the session of the subagent that answered
}
