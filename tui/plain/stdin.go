package plain

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"kicode/agent"
	"kicode/sessions/disk"
)

// stdinPatience is how long a pipe has for its first byte when there is a prompt without it.
// Some callers leave standard input open and never write to it.
const stdinPatience = 3 * time.Second

// readPrompt joins the prompt on the command line and the text on standard input.
func readPrompt(ctx context.Context, options Options, notify func(text string, warning bool)) (string, error) {
	if options.InIsTerminal && options.Prompt != "" {
		return options.Prompt, nil
	}
	if options.InIsTerminal {
		notify("type the prompt, then end it with Ctrl+D", false)
	}
	var data []byte
	began, done := make(chan struct{}), make(chan error, 1)
	go func() {
		in := bufio.NewReader(options.In)
		_, _ = in.Peek(1) // an error comes again below
		close(began)
		var err error
		data, err = io.ReadAll(io.LimitReader(in, agent.MaxPrompt+1))
		done <- err
	}()

	var patience <-chan time.Time
	if options.Prompt != "" {
		patience = time.After(stdinPatience)
	}
	for {
		select {
		case <-began:
			began, patience = nil, nil
		case <-patience:
			notify(fmt.Sprintf("nothing came on standard input in %s, so it is not read; add </dev/null to skip the wait", stdinPatience), false)
			return options.Prompt, nil
		case <-ctx.Done():
			return "", context.Cause(ctx)
		case err := <-done:
			if err != nil && options.Prompt == "" {
				return "", Usage(fmt.Errorf("standard input cannot be read: %w", err))
			}
			return joinPrompt(options.Prompt, data)
		}
	}
}

func joinPrompt(prompt string, data []byte) (string, error) {
	if len(data) > agent.MaxPrompt {
		return "", Usage(fmt.Errorf("standard input is over the limit of %d MiB; save it to a file and name that in the prompt", agent.MaxPrompt>>20))
	}
	piped := strings.TrimRight(disk.Text(data), "\r\n")
	switch {
	case strings.Contains(piped, "\x00"):
		return "", Usage(errors.New("standard input is not text; save it to a file and name that in the prompt"))
	case strings.TrimSpace(prompt+piped) == "":
		return "", Usage(errors.New(`there is no prompt; give one as in kicode "…", or pipe it in`))
	case prompt == "" || piped == "":
		return prompt + piped, nil
	}
	return prompt + "\n\n" + piped, nil
}
