package state

import (
	"cmp"
	"context"
	"time"

	"kicode/agent"
	"kicode/agent/config"
	"kicode/agent/gate"
	"kicode/tui/editor"
)

// Send is Work that gives a session a message. Use it through State.Send.
type Send struct {
	Prompt agent.Prompt
	// Queued waits for the turn to end, rather than steer it.
	Queued bool
	// Compacts first. The prompt may then be empty.
	Compacts bool
	// Compose, if set, makes the prompt.
	Compose func(Env) (agent.Prompt, error)
	// Draft names the files to add. It goes back to the editor if the message is not taken; without one, the Prompt's text does.
	Draft editor.Draft

	tab int
}

// Do implements Work.
func (send Send) Do(env Env) Then {
	deliver := env.Session.Send
	if send.Queued {
		deliver = env.Session.Queue
	} else if send.Compacts {
		deliver = env.Session.CompactThen
	}
	prompt, err := send.prompt(env)
	if err == nil {
		err = deliver(prompt)
	}
	if err != nil {
		return inTab(send.tab, func(s *State, tab *Tab) { send.failed(s, tab, err) })
	}
	return nil
}

// prompt returns what the model gets: for one of the user's own commands, what that stands for.
func (send Send) prompt(env Env) (agent.Prompt, error) {
	// The tab's later calls wait for git, or for a server's prompt.
	const patience = 30 * time.Second
	var cancel context.CancelFunc
	env.Context, cancel = context.WithTimeout(env.Context, patience)
	defer cancel()
	if send.Compose != nil {
		return send.Compose(env)
	}
	prompt, _, err := env.Session.Expand(env.Context, send.Prompt.Text)
	if err != nil {
		return prompt, err
	}
	prompt.Shown, prompt.Media = cmp.Or(send.Prompt.Shown, prompt.Shown), send.Prompt.Media
	return withFiles(env, prompt, send.Draft)
}

// Stop is Work that ends the running turn. Messages that waited behind it go back to the editor.
type Stop struct{ tab int }

// Do implements Work.
func (stop Stop) Do(env Env) Then {
	unsent := env.Session.Stop()
	return inTab(stop.tab, func(s *State, tab *Tab) {
		for _, prompt := range unsent {
			s.GiveBack(tab, prompt)
		}
	})
}

// Approve is Work that answers an approval.
type Approve struct {
	ID     int
	Answer gate.Answer
}

// Do implements Work.
func (a Approve) Do(env Env) Then {
	env.Session.Approve(a.ID, a.Answer)
	return nil
}

// Answer is Work that answers the model's questions. An empty answer dismisses its question.
type Answer struct {
	ID      int
	Answers []string
}

// Do implements Work.
func (a Answer) Do(env Env) Then {
	env.Session.Answer(a.ID, a.Answers)
	return nil
}

// SetMode is Work that changes a session's mode.
type SetMode struct{ Mode gate.Mode }

// Do implements Work.
func (m SetMode) Do(env Env) Then { return Failure(env.Session.SetMode(m.Mode)) }

// Trust is Work that lets the project's settings apply, as they were shown.
type Trust struct{ Shown *config.Untrusted }

// Do implements Work.
func (t Trust) Do(env Env) Then {
	if err := env.Host.Trust(t.Shown); err != nil {
		return Failure(err)
	}
	return reloaded(env, saying(nil, "the project's settings now apply"))
}
