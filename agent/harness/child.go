package harness

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"kicode/agent/link"
	"kicode/tools/process"
)

const (
	// exitGrace is how long a harness has to leave by itself once its input closes.
	exitGrace = 500 * time.Millisecond
	tailBytes = 2048
	tailLines = 5
)

// child is a harness's process, and the link to it.
type child struct {
	*process.Process
	*link.Link
	printed tail
	// end stops the process, and reports whether that had left by itself.
	end func() (exited bool)
}

func (w *worker) spawn() error {
	if len(w.Command) == 0 {
		return errors.New(`it has no "command"`)
	}
	environment, err := w.passed.Expand(w.Environment)
	if err != nil {
		return err
	}
	cmd := exec.Command(w.Command[0], w.Command[1:]...)
	cmd.Dir, cmd.Env = w.Dir, w.Keys.Environ()
	environment[nestedVariable] = "1"
	for name, value := range environment {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	input, stdin, err := os.Pipe()
	if err != nil {
		return err
	}
	defer input.Close()
	messages, output := io.Pipe()
	c := &child{Link: link.New(stdin)}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = input, output, &c.printed
	if c.Process, err = process.Start(cmd); err != nil {
		stdin.Close()
		return fmt.Errorf(`%w; check its "command"`, err)
	}
	c.end = sync.OnceValue(func() bool {
		defer c.End()
		stdin.Close()
		select {
		case <-c.Exited():
			return true
		case <-time.After(exitGrace):
			return false
		}
	})
	w.child = c
	go c.Read(messages, w.handle, func(line []byte, _ error) { _, _ = c.printed.Write(line) })
	go func() {
		<-c.Exited()
		output.Close()
	}()
	return nil
}

// tail keeps the end of what a child prints besides its messages.
type tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, data[max(0, len(data)-tailBytes):]...)
	t.data = t.data[max(0, len(t.data)-tailBytes):]
	return len(data), nil
}

func (t *tail) lines() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	lines := strings.FieldsFunc(string(t.data), func(r rune) bool { return r == '\n' || r == '\r' })
	return strings.Join(lines[max(0, len(lines)-tailLines):], " | ")
}
