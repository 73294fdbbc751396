// Package sessions stores conversations as append-only logs, one folder a workspace.
package sessions

import (
	"io/fs"
	"time"

	"kicode/providers"
)

// Kind says what part an Item plays in a conversation.
type Kind string

// The kinds of Item.
const (
	Prompt   Kind = "prompt"   // the user's request; it starts a turn, and undo goes back to one
	Steer    Kind = "steer"    // what the user added while a turn ran
	Reply    Kind = "reply"    // the model's words and calls
	Result   Kind = "result"   // the answer to one call
	Reminder Kind = "reminder" // kicode's own words to the model, never shown
	Report   Kind = "report"   // a finished background call or a user's own command, shown as a Card
	Summary  Kind = "summary"  // a compaction; Message is nil when old output was only dropped
	Note     Kind = "note"     // a line for the user, in Shown, that the model never sees
	Changes  Kind = "changes"  // only Files: what a subagent, a script or a hook changed
)

// The outcomes of a Card that mean more than their words. Logs hold them, so they never change.
const (
	Interrupted = "interrupted"       // the program died during the call
	Detached    = "in the background" // followed by the job's id
)

// Item is one accepted step of a conversation. It is never changed once shared.
type Item struct {
	// Seq orders the items of a session. It rises, but not always by one.
	Seq     int64              `json:"-"`
	Kind    Kind               `json:"kind"`
	At      time.Time          `json:"at"`
	Message *providers.Message `json:"message,omitempty"`
	// Shown is the text for the screen where that is not the Message's: a
	// prompt as typed, before files and commands were expanded, a note or a
	// report's output. On a Reminder it is the topic.
	Shown string `json:"shown,omitempty"`
	Stats *Stats `json:"stats,omitempty"` // on a Reply
	Card  *Card  `json:"card,omitempty"`  // on a Result or a Report
	// Files are the changes that a call made, for undo.
	Files []FileChange `json:"files,omitempty"`
}

// Stats describe how a Reply was made.
type Stats struct {
	Mode  string          `json:"mode"`
	Model string          `json:"model"`
	Usage providers.Usage `json:"usage"`
	// Turn runs from the user's request to the end of this reply.
	Turn time.Duration `json:"turn"`
	// Thinking is the time spent on reasoning; Writing runs from the first token to the last.
	Thinking time.Duration `json:"thinking,omitempty"`
	Writing  time.Duration `json:"writing,omitempty"`
}

// Card is what the user is shown of a call, beside its output.
type Card struct {
	Tool    string        `json:"tool"`
	Title   string        `json:"title,omitempty"`   // what it acted on: "parser.go"
	Outcome string        `json:"outcome,omitempty"` // in a few words: "+3 −1", "exit 2"
	Diff    string        `json:"diff,omitempty"`    // unified, without file headers
	Failed  bool          `json:"failed,omitempty"`
	Elapsed time.Duration `json:"elapsed,omitempty"`
	Child   string        `json:"child,omitempty"` // the session of the subagent that answered
	Steps   []string      `json:"steps,omitempty"` // the calls that a script made
	Call    string        `json:"call,omitempty"`  // on a Report: the call that it ends
}

// FileChange is one file before and after a call.
type FileChange struct {
	Path   string    `json:"path"` // absolute
	Before FileState `json:"before,omitzero"`
	After  FileState `json:"after,omitzero"`
	// Unattributed was made between calls, by a background command or by the user.
	Unattributed bool `json:"unattributed,omitempty"`
}

// FileState names content in the checkpoint store. The zero value is a file that does not exist.
type FileState struct {
	Hash string      `json:"hash,omitempty"`
	Mode fs.FileMode `json:"mode,omitempty"`
}

// Todo is one line of the list that a model keeps for long work.
type Todo struct {
	Text   string `json:"text"`
	Status string `json:"status" enum:"pending doing done"`
}

// State is what a session keeps besides its items. The latest one stored applies.
type State struct {
	Title    string `json:"title,omitempty"` // empty until renamed
	Provider string `json:"provider,omitempty"`
	BaseURL  string `json:"baseUrl,omitempty"`
	Model    string `json:"model,omitempty"`
	Dir      string `json:"dir,omitempty"`
	Mode     string `json:"mode,omitempty"`
	Variant  string `json:"variant,omitempty"`
	Todos    []Todo `json:"todos,omitempty"`
	// Usage and Calls are totals since the session began, subagents included.
	Usage providers.Usage `json:"usage,omitzero"`
	Calls int             `json:"calls,omitempty"`
	// Context is the size of the history in tokens, so that it is known before the history is read.
	Context int `json:"context,omitempty"`
}
