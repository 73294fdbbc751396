// Package agent runs the loop: ask the model, run its calls, and repeat.
// It knows nothing of terminals, and reports all that happens as Events.
package agent

import (
	"time"

	"kicode/agent/gate"
	"kicode/providers"
	"kicode/sessions"
	"kicode/tools"
)

// Event is something that happened in a session. Events arrive one at a time,
// in order and without loss. A stored session replays as its Added events alone.
type Event interface{ event() }

// TurnStarted opens a turn: for a prompt, a compaction, or a background result.
type TurnStarted struct{}

// Stop says why a turn ended.
type Stop string

// The reasons for a turn to end.
const (
	StopAnswered    Stop = "answered"
	StopCancelled   Stop = "cancelled"
	StopTurnBudget  Stop = "turn_budget"
	StopTokenBudget Stop = "token_budget"
	StopError       Stop = "error"
)

// TurnEnded closes a turn. Unless the model answered, a Note item before it has told the user why.
type TurnEnded struct {
	Stop Stop
	Err  error // with StopError
}

// Text is a piece of the answer that is streaming.
type Text struct{ Text string }

// Thought is a piece of the reasoning that is streaming.
type Thought struct{ Text string }

// Added reports an item that is now part of the conversation and safe on disk.
// A Reply replaces the Text and Thought before it; a Result ends its CallStarted.
type Added struct{ Item *sessions.Item }

// Activity says what a turn is doing while there is nothing else to show, such
// as "compacting" or "writing edit". It holds until the next event of the turn
// that draws something. Until is set for a wait with a known end.
type Activity struct {
	Text  string
	Until time.Time
}

// Notice is a line for the user that is not kept in the session.
type Notice struct {
	Text    string
	Warning bool
}

// CallStarted reports a call that is being approved or run.
type CallStarted struct {
	ID    string
	Tool  string
	Kind  tools.Kind
	Title string
	Paths []string
	// Detachable calls can be sent to the background.
	Detachable bool
}

// CallOutput is output of a running call, or a step of a script.
type CallOutput struct{ ID, Text string }

// ApprovalNeeded waits for Approve with the same ID.
type ApprovalNeeded struct {
	ID     int
	CallID string
	From   string // the subagent that asks; empty for the session's own agent
	gate.Request
}

// Question is a choice that the model puts to the user.
type Question struct {
	Header   string   `json:"header,omitempty"`
	Question string   `json:"question"`
	Options  []Option `json:"options"`
}

// Option is one answer on offer.
type Option struct {
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
}

// AnswersNeeded waits for Answer with the same ID.
type AnswersNeeded struct {
	ID        int
	Questions []Question
}

// Withdrawn ends an ApprovalNeeded or AnswersNeeded that no longer needs an answer.
type Withdrawn struct{ ID int }

// Pending lists, as typed, the messages that have not reached the model yet.
type Pending struct{ Steering, Queued []string }

// Status is the session's settings and totals. It is sent whenever they change.
type Status struct {
	sessions.State
	Window   int // the model's window in tokens; State.Context is how much is used
	Budget   int // the ceiling on tokens; zero for none
	Approval gate.Approval
}

// Job is a call that went to the background. It is sent at its start and at its end.
type Job struct {
	ID      string
	CallID  string
	Tool    string
	Title   string
	Running bool
}

// Phase is where a subagent is in its life.
type Phase string

// The phases of a subagent.
const (
	Starting Phase = "starting"
	Working  Phase = "working"
	Idle     Phase = "idle"
	Closed   Phase = "closed"
)

// Subagent describes a child or a grandchild. It is sent whenever that changes.
type Subagent struct {
	ID       string
	Parent   string // the ID of its parent; empty for a child of the session's own agent
	Name     string
	Task     string // one bounded line
	Phase    Phase
	Failed   bool      // its latest prompt failed, at Finished
	Started  time.Time // of its latest prompt
	Finished time.Time // zero while it works
	Usage    providers.Usage
}

// FromSubagent is an event of a subagent's own transcript.
type FromSubagent struct {
	ID    string
	Event Event
}

func (TurnStarted) event()    {}
func (TurnEnded) event()      {}
func (Text) event()           {}
func (Thought) event()        {}
func (Added) event()          {}
func (Activity) event()       {}
func (Notice) event()         {}
func (CallStarted) event()    {}
func (CallOutput) event()     {}
func (ApprovalNeeded) event() {}
func (AnswersNeeded) event()  {}
func (Withdrawn) event()      {}
func (Pending) event()        {}
func (Status) event()         {}
func (Job) event()            {}
func (Subagent) event()       {}
func (FromSubagent) event()   {}
