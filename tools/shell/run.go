package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"kicode/tools/process"
)

// MaxLine is the most bytes that a command line may have. Linux takes no argument over 128 KiB.
const MaxLine = 120_000

// Command is a line for the shell to run, with nobody at the keyboard.
type Command struct {
	Line, Dir string
	Env       []string  // the whole environment; nil is this program's
	Stdin     io.Reader // nil is empty
	Output    io.Writer // stdout and stderr, in the order written; nil discards
	// Start starts the shell in place of exec.Cmd's own method, to put it in a sandbox.
	Start func(*exec.Cmd) error
}

// Validate refuses a line that no shell can be given.
func Validate(line string) error {
	switch {
	case strings.TrimSpace(line) == "":
		return errors.New("the command is empty")
	case len(line) > MaxLine:
		return fmt.Errorf("the command is %d bytes and the limit is %d; put it in a file and run that", len(line), MaxLine)
	case strings.ContainsRune(line, 0):
		return errors.New(`the command holds a NUL byte; write it as an escape, such as printf '\0'`)
	}
	return nil
}

// Run runs a command until the shell exits; what that leaves in the background
// lives until process.EndAll. When ctx ends first, so does everything that the
// command started, and the error is context.Cause(ctx). An exit code other
// than 0 is not an error.
func Run(ctx context.Context, command Command) (exitCode int, err error) {
	if err := Validate(command.Line); err != nil {
		return -1, err
	}
	if ctx.Err() != nil {
		return -1, context.Cause(ctx)
	}
	if _, err := os.Stat(command.Dir); command.Dir != "" && errors.Is(err, os.ErrNotExist) {
		return -1, fmt.Errorf("the working folder %s no longer exists; restore it, or move to another with /cd", command.Dir)
	}
	output, pipe, err := os.Pipe()
	if err != nil {
		return -1, err
	}
	child, err := command.launch(pipe)
	pipe.Close()
	if err != nil {
		output.Close()
		return -1, err
	}
	if command.Output == nil {
		command.Output = io.Discard
	}
	ended := make(chan struct{})
	keep := context.AfterFunc(ctx, func() {
		child.End()
		close(ended)
	})
	relay(command.Output, output, child.Exited())
	exitCode, err = child.Wait()
	if !keep() {
		<-ended
		return exitCode, context.Cause(ctx)
	}
	return exitCode, err
}

func (c Command) launch(output *os.File) (*process.Process, error) {
	shell := Choose()
	cmd := exec.Command(shell.Path, shell.arguments(c.Line)...)
	shell.keepQuoting(cmd)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Dir, c.Env, c.Stdin, output, output
	cmd.Env = slices.Concat(cmd.Environ(), unattended)
	if c.Dir != "" {
		cmd.Env = append(cmd.Env, "PWD="+c.Dir)
	}
	if c.Start == nil {
		c.Start = (*exec.Cmd).Start
	}
	child, err := process.StartWith(cmd, c.Start)
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("cannot start the shell: %w; set KICODE_SHELL to one that exists", err)
	}
	return child, err
}

// unattended keeps programs from waiting for a person. The editor fails rather
// than succeeds, so that nothing goes ahead with text that nobody wrote.
var unattended = []string{
	"TERM=dumb", "NO_COLOR=1", "PYTHONUNBUFFERED=1", "DEBIAN_FRONTEND=noninteractive",
	"PAGER=cat", "GIT_PAGER=cat", "GH_PAGER=cat", "MANPAGER=cat", "AWS_PAGER=",
	"EDITOR=false", "VISUAL=false", "GIT_EDITOR=false", "GIT_MERGE_AUTOEDIT=no",
	"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS=", "SSH_ASKPASS_REQUIRE=never",
	"GCM_INTERACTIVE=never", "GH_PROMPT_DISABLED=1",
}

// Once the shell has exited, relay gives the pipe this much longer.
const (
	lingerTime  = 100 * time.Millisecond
	lingerBytes = 2 << 20
)

// relay copies until the pipe closes or, if a background child holds it, until
// shortly after exited. Only time spent waiting counts, so a slow writer loses
// nothing. The pipe is drained from then on, to spare that child a SIGPIPE.
func relay(to io.Writer, from *os.File, exited <-chan struct{}) {
	chunks, written, left := make(chan []byte), make(chan struct{}), make(chan struct{})
	defer close(left)
	go func() {
		defer from.Close()
		defer close(chunks)
		buffer := make([]byte, 32<<10)
		for {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			select {
			case chunks <- buffer[:n]:
				<-written
			case <-left:
			}
		}
	}()
	var expired <-chan time.Time
	for patience, room := lingerTime, lingerBytes; patience > 0 && room > 0; {
		began := time.Now()
		if exited == nil {
			expired = time.After(patience)
		}
		select {
		case <-exited:
			exited = nil
		case <-expired:
			return
		case chunk, open := <-chunks:
			if !open {
				return
			}
			if exited == nil {
				patience, room = patience-time.Since(began), room-len(chunk)
			}
			_, _ = to.Write(chunk) // a failing writer must not stall the command
			written <- struct{}{}
		}
	}
}
