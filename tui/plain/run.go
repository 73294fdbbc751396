// Package plain is the front end for pipes and simple terminals: one-shot runs, a line-by-line prompt, and tables.
package plain

import (
	"context"
	"errors"
	"io"

	"kicode/agent"
	"kicode/agent/host"
)

// Streams are the process's standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
	// InIsTerminal and OutIsTerminal say whether a person is at that end.
	InIsTerminal, OutIsTerminal bool
}

// Options say what to run.
type Options struct {
	Streams
	Prompt   string // from the command line
	Session  string
	Continue bool
	JSON     bool
	// IsUICommand recognises the slash commands that only the full-screen UI has.
	IsUICommand func(name string) bool
}

// UsageError is a run that could not start as it was asked for.
type UsageError struct{ error }

// Usage marks an error, if there is one, as the caller's to fix.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return UsageError{err}
}

// ErrUnfinished is a turn that ended without an answer. The user has already been told why.
var ErrUnfinished = errors.New("the model did not finish")

// Once runs one prompt to its end. It returns the context's error when that ends first.
func Once(ctx context.Context, h *host.Host, options Options) error {
	var out output = newTextOutput(options.Streams)
	if options.JSON {
		out = newJSONOutput(options.Streams)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var ended agent.TurnEnded
	unread := false
	s, err := open(h, options, true, func(event agent.Event) {
		if e, ok := event.(agent.TurnEnded); ok {
			ended = e
		}
		// Once the reader has gone, the rest is no news to anyone.
		if !unread {
			if err := out.show(event); err != nil {
				unread = true
				stop(err)
			}
		}
	})
	if err == nil {
		err = runPrompt(ctx, s, options)
	}
	switch {
	case ended.Stop != "":
	case ctx.Err() != nil:
		ended.Stop = agent.StopCancelled
	default:
		ended = agent.TurnEnded{Stop: agent.StopError, Err: err}
	}
	if err := out.finish(s, ended); err != nil {
		stop(err)
	}
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err == nil && ended.Stop != agent.StopAnswered:
		return ErrUnfinished
	}
	return err
}

// runPrompt leaves the session closed, so that no event can follow it.
func runPrompt(ctx context.Context, s *host.Session, options Options) error {
	line, err := readPrompt(ctx, options, s.Notify)
	if err == nil {
		err = submit(ctx, s, line, options)
	}
	defer context.AfterFunc(ctx, func() { s.Stop() })()
	s.Wait()
	return errors.Join(err, s.Close())
}

// open opens the session, and refuses one that has no route to a model.
func open(h *host.Host, options Options, oneShot bool, emit func(agent.Event)) (*host.Session, error) {
	s, err := h.Open(host.Open{ID: options.Session, Latest: options.Continue, Emit: emit,
		OneShot: oneShot, Unrecorded: oneShot && !options.Continue})
	if err != nil {
		return nil, Usage(err)
	}
	for _, warning := range s.Config().Warnings {
		s.Notify(warning, true)
	}
	if _, err := s.Routes(); err != nil {
		return nil, Usage(err)
	}
	return s, nil
}

// submit starts the turn that a line asks for.
func submit(ctx context.Context, s *host.Session, line string, options Options) error {
	name, arguments, isCommand := host.SplitCommand(line)
	if isCommand && name == "compact" {
		s.Compact(agent.Prompt{Text: arguments})
		return nil
	}
	prompt, own, err := s.Expand(ctx, line)
	if err == nil && isCommand && !own && options.IsUICommand(name) {
		err = errors.New("/" + name + " works only in the full-screen UI; run kicode in a terminal, with no prompt")
	}
	if err == nil {
		err = s.Send(prompt)
	}
	return Usage(err)
}
