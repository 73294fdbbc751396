// Package gate decides, in one place, whether a call may run.
package gate

import "kicode/tools"

// Mode is what a session may do.
type Mode string

// The modes.
const (
	Build Mode = "build"
	Plan  Mode = "plan" // read-only, whatever else is allowed
)

// Approval is how much runs without a question.
type Approval string

// The levels of Approval.
const (
	Ask   Approval = "ask"
	Edits Approval = "edits" // changes inside the project
	Auto  Approval = "auto"  // commands too, inside the sandbox
	Yes   Approval = "yes"   // everything that no rule denies
)

// Request is a call that waits for the user's word.
type Request struct {
	Tool  string
	Kind  tools.Kind
	Title string
	// Reason says why the call needs an answer, where that is not plain.
	Reason string
	// Detail is the whole command, address or arguments. Change is set instead for an edit.
	Detail string
	Change *tools.Change
	// Rules are what "always" would allow, such as "bash(go test *)". Without any, it is not offered.
	Rules []string
}

// Decision is the user's word on a Request. The zero value refuses.
type Decision int

// The decisions.
const (
	Refuse Decision = iota
	Once
	ForSession // and allow the Request's Rules until the session closes
	ForProject // and keep the Request's Rules for this project
)

// Answer is a Decision, with what the user wants done instead of a refused call.
type Answer struct {
	Decision Decision
	Message  string
}
