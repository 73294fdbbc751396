package harness

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"kicode/agent/link"
	"kicode/tools/process"
)

// exitGrace is how long a harness has to leave by itself once its input closes.
const exitGrace = 500 * time.Millisecond

// child is a harness's process, and the link to it.
type child struct {
	*process.Process
	*link.Link
	printed process.Tail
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
