//go:build unix

package tui

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"charm.land/cvt"
	"github.com/creack/pty"

	"kicode/agent/config"
	"kicode/agent/host"
	"kicode/sessions"
	"kicode/sessions/fatal"
	"kicode/tui/plain"
)

const testKey = "sk-0123456789abcdef"

// console is a terminal with the real loop on its other side.
type console struct {
	t      *testing.T
	keys   *os.File
	output chan []byte
	screen *cvt.Emulator
	exited chan error
}

func newHost(t *testing.T, root string, flags config.Flags) *host.Host {
	h, err := host.New(host.Options{Root: root, Version: "1", Flags: flags, Approvals: true, Questions: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { h.Close() })
	return h
}

func start(t *testing.T, h *host.Host) *console {
	return launch(t, h, Options{}).see("UPLOAD[+]")
}

func launch(t *testing.T, h *host.Host, opts Options) *console {
	keys, device, err := pty.Open()
	if err != nil {
		t.Skip("no pseudo-terminal:", err)
	}
	if err := pty.Setsize(keys, &pty.Winsize{Cols: 120, Rows: 40}); err != nil {
		t.Fatal(err)
	}
	stdin, stdout := os.Stdin, os.Stdout
	os.Stdin, os.Stdout = device, device
	c := &console{t, keys, make(chan []byte, 1024), cvt.NewEmulator(120, 40), make(chan error, 1)}
	t.Cleanup(func() {
		os.Stdin, os.Stdout = stdin, stdout
		device.Close()
		keys.Close()
	})
	go func() { c.exited <- Run(h, opts) }()
	// The emulator blocks until its answers to queries are read.
	go io.Copy(io.Discard, c.screen) //nolint:errcheck // it ends with the test
	go func() {
		for {
			data := make([]byte, 1<<16)
			n, err := keys.Read(data)
			if err != nil {
				return
			}
			c.output <- data[:n]
		}
	}()
	return c
}

func (c *console) see(label string) *console {
	c.t.Helper()
	for giveUp := time.After(10 * time.Second); !strings.Contains(c.screen.String(), label); {
		select {
		case data := <-c.output:
			_, _ = c.screen.Write(data)
		case <-giveUp:
			c.t.Fatalf("never saw %q:\n%s", label, c.screen.String())
		}
	}
	return c
}

func (c *console) press(keys string) *console {
	if _, err := c.keys.WriteString(keys); err != nil {
		c.t.Fatal(err)
	}
	return c
}

// send types a line and Enter in one write, as a script does.
func (c *console) send(line string) *console { return c.press(line + "\r") }

func (c *console) wait() {
	if err := <-c.exited; err != nil {
		c.t.Fatal(err)
	}
}

func TestASessionIsKeptResumedAndPreviewed(t *testing.T) {
	home, root := t.TempDir(), t.TempDir()
	t.Setenv("KICODE_HOME", home)
	t.Setenv("MOCK_TOOL", "none")
	h := newHost(t, root, config.Flags{Mock: true})
	h.Keys().Add("", testKey)
	c := start(t, h).send("the heron has " + testKey).see("Build · mock").send("/exit")
	c.see("kicode --session").wait()

	if history, err := os.ReadFile(filepath.Join(home, "history.json")); err != nil || strings.Contains(string(history), testKey) {
		t.Errorf("history: %s, %v", history, err)
	}
	var frame strings.Builder
	if err := Preview(h, Options{Continue: true, Keys: "more<enter>", Width: 100, Height: 30}, &frame); err != nil || !strings.Contains(frame.String(), "▎ the heron has") {
		t.Errorf("preview: %v\n%s", err, &frame)
	}
	c = start(t, h).see("the heron has").press("\x1b[A").see("] /exit").press("\x15\t").see("Build · mock")
	c.press("\x03").wait()
}

func TestAPromptThatCannotBeSentComesBack(t *testing.T) {
	t.Setenv("KICODE_HOME", t.TempDir())
	h := newHost(t, t.TempDir(), config.Flags{})
	_, problem := h.Config().Routes()
	start(t, h).see("/connect").send("hello").see(problem.Error()[:20]).see("] hello").press("\x03\x03").wait()
}

func TestAMissingSessionIsAnError(t *testing.T) {
	t.Setenv("KICODE_HOME", t.TempDir())
	h := newHost(t, t.TempDir(), config.Flags{})
	if err := Preview(h, Options{Session: "nowhere", Width: 80, Height: 24}, io.Discard); !errors.Is(err, sessions.ErrNotFound) {
		t.Errorf("got %v", err)
	}
	if err := <-launch(t, h, Options{Session: "nowhere"}).exited; !errors.As(err, new(plain.UsageError)) {
		t.Errorf("got %v", err)
	}
}

func TestASignalIsAnInterruption(t *testing.T) {
	t.Setenv("KICODE_HOME", t.TempDir())
	c := start(t, newHost(t, t.TempDir(), config.Flags{}))
	if err := syscall.Kill(os.Getpid(), syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if err := <-c.exited; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAPanicInTheLoopIsReturned(t *testing.T) {
	c := launch(t, nil, Options{})
	if err := <-c.exited; !errors.As(err, new(*fatal.Panic)) {
		t.Errorf("got %v", err)
	}
}
