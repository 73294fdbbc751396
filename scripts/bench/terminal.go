//go:build linux

package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/creack/pty"
)

const patience = time.Minute

// terminal is the UI on a 120 by 40 pseudo-terminal.
type terminal struct {
	cmd     *exec.Cmd
	tty     *os.File
	began   time.Time
	written atomic.Int64

	mu      sync.Mutex
	watches map[string]chan time.Time
}

// open starts the UI, and returns once it has drawn a text.
func (r *rig) open(first string, args ...string) (*terminal, time.Duration) {
	t := &terminal{cmd: r.command(args...), began: time.Now(), watches: map[string]chan time.Time{}}
	drawn := t.watch(first)
	t.tty = must(pty.StartWithSize(t.cmd, &pty.Winsize{Cols: 120, Rows: 40}))
	go t.read()
	return t, await(drawn, first).Sub(t.began)
}

func (t *terminal) read() {
	const overlap = 32 // longer than any text that is watched for
	var recent []byte
	for buffer := make([]byte, 1<<16); ; {
		n, err := t.tty.Read(buffer)
		if err != nil {
			return
		}
		t.written.Add(int64(n))
		recent = append(recent[max(len(recent)-overlap, 0):], buffer[:n]...)
		t.mu.Lock()
		for text, drawn := range t.watches {
			if bytes.Contains(recent[max(len(recent)-n-len(text)+1, 0):], []byte(text)) {
				drawn <- time.Now()
				delete(t.watches, text)
			}
		}
		t.mu.Unlock()
	}
}

// watch returns a channel that gets the time at which a text is next drawn.
func (t *terminal) watch(text string) chan time.Time {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.watches[text] = make(chan time.Time, 1)
	return t.watches[text]
}

func await(drawn chan time.Time, text string) time.Time {
	select {
	case at := <-drawn:
		return at
	case <-time.After(patience):
		log.Panicf("%q was never drawn", text)
		return time.Time{}
	}
}

// timed returns how long after an act a text is drawn, and then pauses as a person would.
func (t *terminal) timed(text string, act func()) time.Duration {
	drawn, began := t.watch(text), time.Now()
	act()
	took := await(drawn, text).Sub(began)
	time.Sleep(25 * time.Millisecond)
	return took
}

func (t *terminal) press(keys, text string) time.Duration {
	return t.timed(text, func() { must(t.tty.WriteString(keys)) })
}

// frameEnd closes every paint.
const frameEnd = "\x1b[?2026l"

// key types a letter that nothing else draws, and rubs it out.
func (t *terminal) key() time.Duration {
	defer t.press("\x7f", frameEnd)
	return t.press("ж", "ж")
}

// submit types a line and returns just after its Enter.
func (t *terminal) submit(line string) {
	t.press(line, frameEnd)
	time.Sleep(100 * time.Millisecond) // an Enter any sooner would be part of a paste
	must(t.tty.WriteString("\r"))
}

// cpu is the time that the process has spent running.
func (t *terminal) cpu() (total time.Duration) {
	for _, path := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", t.cmd.Process.Pid))) {
		var spent time.Duration
		must(fmt.Sscan(string(must(os.ReadFile(path))), &spent))
		total += spent
	}
	return total
}

func (t *terminal) close() {
	check(t.cmd.Process.Signal(syscall.SIGTERM))
	_ = t.cmd.Wait() // its status after a signal is not what is measured
	check(t.tty.Close())
}
