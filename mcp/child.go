package mcp

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"kicode/tools/process"
)

const (
	// maxNoise is how much a server may print between two messages.
	maxNoise = 4 << 20
	// exitGrace is how long a server has to leave by itself once its input closes.
	exitGrace = 100 * time.Millisecond
)

var (
	errPipe  = errors.New("its pipe closed")
	errFlood = errors.New("it printed more than the limit")
)

// exitError is a local server that ended.
type exitError struct{ code int }

func (e *exitError) Error() string { return fmt.Sprintf("it exited with code %d", e.code) }

// child is a local server's process.
type child struct {
	*process.Process
	stdin    *os.File
	messages *io.PipeReader
	tail     process.Tail
}

func (s *server) spawn() (*child, error) {
	if len(s.Command) == 0 {
		return nil, errors.New(`it has no "command"`)
	}
	environment, err := s.expand(s.Environment)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(s.Command[0], s.Command[1:]...)
	cmd.Dir, cmd.Env = s.pool.opts.Dir, s.pool.opts.Keys.Environ()
	for name, value := range environment {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	input, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer input.Close()
	messages, output := io.Pipe()
	c := &child{stdin: stdin, messages: messages}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = input, &sieve{messages: output, noise: &c.tail}, &c.tail
	if c.Process, err = process.Start(cmd); err != nil {
		stdin.Close()
		return nil, fmt.Errorf(`%w; check its "command"`, err)
	}
	go func() {
		<-c.Exited()
		output.CloseWithError(errPipe)
	}()
	return c, nil
}

func (c *child) transport() sdk.Transport {
	return &sdk.IOTransport{Reader: c.messages, Writer: pipeWriter{c.stdin}, MaxLineLength: -1}
}

// pipeWriter gives every platform's broken pipe one name.
type pipeWriter struct{ io.WriteCloser }

func (w pipeWriter) Write(data []byte) (int, error) {
	n, err := w.WriteCloser.Write(data)
	if err != nil {
		err = errPipe
	}
	return n, err
}

func (c *child) gone() bool {
	select {
	case <-c.Exited():
		return true
	default:
		return false
	}
}

func (c *child) exitsWithin(limit time.Duration) bool {
	select {
	case <-c.Exited():
		return true
	case <-time.After(limit):
		return false
	}
}

func (c *child) end() {
	c.stdin.Close()
	c.messages.Close()
	c.exitsWithin(exitGrace)
	c.End()
}

// failure adds what the server last printed, which is usually the real reason.
func (c *child) failure(err error) error {
	if lost(err) && !errors.Is(err, errFlood) && c.exitsWithin(closeTimeout) {
		code, _ := c.Wait()
		err = &exitError{code}
	}
	if last := c.tail.Lines(); last != "" {
		return fmt.Errorf("%w; it last printed: %s", err, last)
	}
	return err
}

// sieve passes on the lines of standard output that are messages. Many servers
// also log there, and one such line would end the SDK's session.
type sieve struct {
	messages *io.PipeWriter
	noise    *process.Tail
	line     []byte
	skipped  int
}

func (s *sieve) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		s.line = append(s.line, piece...)
		if len(s.line) > maxMessage {
			return 0, s.flooded(maxMessage, "in one line")
		}
		if piece[len(piece)-1] != '\n' {
			break
		}
		line := s.line
		s.line = nil
		if message := bytes.Trim(line, "\ufeff \t\r\n"); isMessage(message) {
			s.skipped = 0
			if _, err := s.messages.Write(append(message, '\n')); err != nil {
				return 0, err
			}
			continue
		}
		_, _ = s.noise.Write(line)
		if s.skipped += len(line); s.skipped > maxNoise {
			return 0, s.flooded(maxNoise, "with no message in it")
		}
	}
	return len(data), nil
}

// isMessage is false for a log line, even one in JSON that quotes a message.
func isMessage(line []byte) bool {
	if !bytes.Contains(line, []byte(`"jsonrpc"`)) {
		return false
	}
	_, err := jsonrpc.DecodeMessage(line)
	return err == nil
}

func (s *sieve) flooded(limit int, how string) error {
	err := fmt.Errorf("%w of %d MiB %s", errFlood, limit>>20, how)
	s.messages.CloseWithError(err)
	return err
}
