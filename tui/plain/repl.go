package plain

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"kicode/agent"
	"kicode/agent/gate"
	"kicode/agent/host"
	"kicode/sessions/disk"
	"kicode/tui/text"
)

// repl is a conversation a line at a time.
type repl struct {
	Options
	session *host.Session
	lines   chan string
	// unread is why the input ended early. It is set before lines is closed.
	unread error
	// attention carries the events that the reading goroutine has to act on.
	attention chan agent.Event
}

// Converse reads prompts, approvals and answers from standard input until it ends.
func Converse(ctx context.Context, h *host.Host, options Options) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	r := &repl{Options: options, lines: make(chan string), attention: make(chan agent.Event, 16)}
	go r.readLines()
	out := newTextOutput(options.Streams)
	s, err := open(h, options, false, func(event agent.Event) {
		if err := out.show(event); err != nil {
			stop(err)
		}
		switch event.(type) {
		case agent.ApprovalNeeded, agent.AnswersNeeded, agent.TurnEnded:
			select {
			case r.attention <- event:
			case <-ctx.Done():
			}
		}
	})
	if err != nil {
		return err
	}
	r.session = s
	r.say("kicode %s · %s · session %s", h.Version(), s.Status().Model, s.ID())
	for _, file := range s.Config().Files {
		r.say("settings from %s", file)
	}

	// A script learns from the exit status whether its last prompt was answered.
	var outcome error
	// Input is read only between turns, so that a script's next line is never taken for steering.
	for input := r.prompt(); ; {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case event := <-r.attention:
			if ended, ok := event.(agent.TurnEnded); ok {
				if input, outcome = r.prompt(), nil; ended.Stop != agent.StopAnswered && !r.InIsTerminal {
					outcome = ErrUnfinished
				}
			} else {
				r.consult(ctx, event)
			}
		case line, open := <-input:
			if !open {
				return cmp.Or(r.unread, outcome)
			}
			if slices.Contains([]string{"/exit", "/quit", "/q"}, strings.TrimSpace(line)) {
				return outcome
			}
			if input = nil; strings.TrimSpace(line) == "" {
				input = r.prompt()
			} else if err := submit(ctx, s, line, options); err != nil {
				Complain(r.Err, err)
				if input = r.prompt(); !r.InIsTerminal {
					outcome = ErrUnfinished
				}
			}
		}
	}
}

func (r *repl) readLines() {
	defer close(r.lines)
	in := bufio.NewReader(r.In)
	scanner := bufio.NewScanner(in)
	// Only UTF-16 goes through the decoder, which would hold back a short first line until more came.
	if first, err := in.Peek(1); err == nil && first[0] >= 0xfe {
		scanner = bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
	} else if errors.Is(err, io.EOF) {
		return // a terminal gives its end of input only once
	}
	scanner.Buffer(nil, agent.MaxPrompt)
	for scanner.Scan() {
		r.lines <- disk.Text(scanner.Bytes())
	}
	if err := scanner.Err(); err != nil {
		r.unread = Usage(fmt.Errorf("standard input cannot be read as lines of up to %d MiB: %w", agent.MaxPrompt>>20, err))
	}
}

func (r *repl) prompt() <-chan string {
	fmt.Fprint(r.Err, "> ")
	return r.lines
}

func (r *repl) say(format string, args ...any) {
	fmt.Fprintln(r.Err, text.Clean(fmt.Sprintf(format, args...)))
}

// ask returns the next line, which is empty when there will be none.
func (r *repl) ask(ctx context.Context, question string) string {
	// What a person typed before the question was on screen is no answer to it.
	for r.InIsTerminal && discardLine(r.lines) {
		r.say("(a line typed ahead was ignored)")
	}
	fmt.Fprint(r.Err, text.Clean(question))
	select {
	case line := <-r.lines:
		return strings.TrimSpace(line)
	case <-ctx.Done():
		return ""
	}
}

func discardLine(lines <-chan string) bool {
	select {
	case _, open := <-lines:
		return open
	default:
		return false
	}
}

func (r *repl) consult(ctx context.Context, event agent.Event) {
	switch e := event.(type) {
	case agent.ApprovalNeeded:
		r.session.Approve(e.ID, r.approve(ctx, e))
	case agent.AnswersNeeded:
		answers := make([]string, len(e.Questions))
		for i, question := range e.Questions {
			answers[i] = r.choose(ctx, question)
		}
		r.session.Answer(e.ID, answers)
	}
}

func (r *repl) approve(ctx context.Context, request agent.ApprovalNeeded) gate.Answer {
	r.say("%s", strings.TrimSpace(strings.Join([]string{request.From, request.Tool, request.Title}, " ")))
	body := request.Detail
	if request.Change != nil {
		body = request.Change.Diff
	}
	for line := range strings.Lines(body + "\n" + request.Reason) {
		r.say("  %s", text.Reveal(strings.TrimSuffix(line, "\n")))
	}
	question := "Allow? [y]es, [n]o, or say what to do instead: "
	if len(request.Rules) > 0 {
		question = fmt.Sprintf("Allow? [y]es, [a]lways %s, [n]o, or say what to do instead: ", strings.Join(request.Rules, ", "))
	}
	switch answer := r.ask(ctx, question); strings.ToLower(answer) {
	case "y", "yes":
		return gate.Answer{Decision: gate.Once}
	case "a", "always":
		return gate.Answer{Decision: gate.ForSession}
	case "n", "no":
		return gate.Answer{}
	default:
		return gate.Answer{Message: answer}
	}
}

func (r *repl) choose(ctx context.Context, question agent.Question) string {
	r.say("%s", question.Question)
	for i, option := range question.Options {
		r.say("  %d. %s", i+1, strings.TrimSuffix(option.Label+": "+option.Description, ": "))
	}
	answer := r.ask(ctx, "A number, your own answer, or nothing to skip: ")
	if n, err := strconv.Atoi(answer); err == nil && n >= 1 && n <= len(question.Options) {
		return question.Options[n-1].Label
	}
	return answer
}
