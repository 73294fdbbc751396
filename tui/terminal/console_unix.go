//go:build unix

package terminal

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

const windowChanged = unix.SIGWINCH

func notifyOfChanges(signals chan<- os.Signal) {
	signal.Notify(signals, unix.SIGWINCH, unix.SIGTSTP, unix.SIGCONT)
}

// console is the operating system's side of the terminal.
type console struct {
	fd           int
	saved        *term.State
	woken, waker *os.File // a pipe that ends a blocked read
	wokenFD      int
	buf          []byte
}

func newConsole(in, _ *os.File) (*console, error) {
	c := &console{fd: int(in.Fd()), buf: make([]byte, 32<<10)}
	var err error
	if c.woken, c.waker, err = os.Pipe(); err != nil {
		return nil, err
	}
	c.wokenFD = int(c.woken.Fd())
	return c, nil
}

// makeRaw keeps what has been typed so far: it changes modes without a flush.
func (c *console) makeRaw() error {
	before, err := term.MakeRaw(c.fd)
	if c.saved == nil {
		c.saved = before
	}
	return err
}

// restore discards unread input, such as mouse reports, and leaves raw mode.
func (c *console) restore() {
	const maxReads = 64
	for range maxReads {
		if data, _, err := c.read(0); err != nil || len(data) == 0 {
			break
		}
	}
	c.cook()
}

// cook leaves raw mode without waiting for anything. It fails only if the terminal has gone.
func (c *console) cook() { _ = term.Restore(c.fd, c.saved) }

// read waits for input, for ever if wait is negative, or until wake is called.
// It uses select because poll does not work on a terminal in macOS.
func (c *console) read(wait time.Duration) (data []byte, resized bool, err error) {
	var ready unix.FdSet
	ready.Set(c.fd)
	ready.Set(c.wokenFD)
	var timeout *unix.Timeval
	if wait >= 0 {
		timeout = new(unix.NsecToTimeval(wait.Nanoseconds()))
	}
	if _, err = unix.Select(max(c.fd, c.wokenFD)+1, &ready, nil, nil, timeout); err == nil {
		if ready.IsSet(c.wokenFD) {
			_, err = unix.Read(c.wokenFD, c.buf)
		}
		if err == nil && ready.IsSet(c.fd) {
			var n int
			if n, err = unix.Read(c.fd, c.buf); n == 0 {
				err = io.EOF
			}
			data = c.buf[:max(n, 0)]
		}
	}
	if errors.Is(err, unix.EINTR) || errors.Is(err, unix.EAGAIN) {
		err = nil
	}
	return data, false, err
}

// cellSize is in pixels, and zero if the terminal has not told the system.
func (c *console) cellSize() (w, h int) {
	size, err := unix.IoctlGetWinsize(c.fd, unix.TIOCGWINSZ)
	if err != nil || size.Col == 0 || size.Row == 0 {
		return 0, 0
	}
	return int(size.Xpixel / size.Col), int(size.Ypixel / size.Row)
}

func (c *console) wake() { _, _ = c.waker.Write([]byte{0}) }

func (c *console) close() {
	c.woken.Close()
	c.waker.Close()
}

// foreground is false while a shell has put us in the background.
func (c *console) foreground() bool {
	owner, err := unix.IoctlGetInt(c.fd, unix.TIOCGPGRP)
	group, _ := unix.Getpgid(0)
	return err != nil || owner == 0 || owner == group
}

// Suspend does what Ctrl+Z does in a shell's job, and an input.Resize follows
// fg. It reports false, and does nothing, where no shell could bring us back.
func (t *Terminal) Suspend() bool {
	session, _ := unix.Getsid(0)
	if group, _ := unix.Getpgid(0); group == session {
		return false
	}
	t.stop(0) // the whole group, since the shell may be waiting on a wrapper
	return true
}

// stop uses SIGSTOP because Go cannot give SIGTSTP its default action back.
func (t *Terminal) stop(pid int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.leave()
	_ = unix.Kill(pid, unix.SIGSTOP) // we may always signal ourselves
}

// controlJob handles the signals that stop and continue us.
func (t *Terminal) controlJob(s os.Signal) {
	if s == unix.SIGTSTP {
		t.stop(os.Getpid())
	} else {
		t.resume()
	}
}
