//go:build unix

package terminal

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	"kicode/tui/input"
)

const childMark = "TERMINAL_TEST_CHILD"

// TestMain runs the test binary as a small full-screen program when asked to,
// since signals and job control need a process with a terminal of its own.
func TestMain(m *testing.M) {
	if os.Getenv(childMark) == "" {
		m.Run()
		return
	}
	ctx, quit := context.WithCancelCause(context.Background())
	t, err := Open(Quit(quit))
	if err != nil {
		fmt.Println(err)
		return
	}
	t.quit.Go(func() {
		for event := range t.Events() {
			fmt.Fprintf(t, "%T%v", event, event)
			if key, ok := event.(input.Key); ok {
				act(t, key.Name)
			}
		}
	})
	if <-ctx.Done(); t.Restore() {
		fmt.Print(context.Cause(ctx))
	}
}

func act(t *Terminal, key string) {
	switch key {
	case "p":
		t.quit.Go(func() { panic("in a goroutine") })
	case "f":
		fmt.Fprint(t, "flood", strings.Repeat("x", 4<<20))
	case "ctrl+t":
		t.SetMouse(false)
		t.SetTitle("a\x1b]0;\atitle")
	case "ctrl+z":
		fmt.Fprint(t, "suspended:", t.Suspend())
	case "e":
		editor := exec.Command("sh", "-c", `trap 'echo caught' INT; echo editing; until read line; do :; done; echo "got $line"`)
		editor.Stdin, editor.Stdout = os.Stdin, os.Stdout
		fmt.Fprint(t, "lent:", t.Lend(editor.Run))
	}
}

// rig is the far side of a pseudo-terminal.
type rig struct {
	*testing.T
	pty, tty *os.File
	cooked   term.State
	output   chan byte
	cmd      *exec.Cmd
}

func newRig(t *testing.T) *rig {
	master, tty, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { tty.Close(); master.Close() })
	r := &rig{T: t, pty: master, tty: tty, output: make(chan byte, 1<<16)}
	r.cooked = r.mode()
	return r
}

func (r *rig) mode() term.State {
	state, err := term.GetState(int(r.pty.Fd()))
	if err != nil {
		r.Fatal(err)
	}
	return *state
}

func (r *rig) run(args ...string) {
	r.cmd = exec.Command(args[0], args[1:]...)
	r.cmd.Env = []string{childMark + "=1", "PATH=" + os.Getenv("PATH"), "GOCOVERDIR=" + r.TempDir(), "GORACE=atexit_sleep_ms=0"}
	r.cmd.Stdin, r.cmd.Stdout, r.cmd.Stderr = r.tty, r.tty, r.tty
	r.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := r.cmd.Start(); err != nil {
		r.Fatal(err)
	}
	r.Cleanup(func() { _ = r.cmd.Process.Kill(); _ = r.cmd.Wait() })
	go func() {
		for reader := bufio.NewReader(r.pty); ; {
			b, err := reader.ReadByte()
			if err != nil {
				return
			}
			r.output <- b
		}
	}()
	r.see(queries)
}

func start(t *testing.T) *rig {
	t.Parallel()
	r := newRig(t)
	r.run(os.Args[0])
	r.press("\x1b[?62c", "input.Capabilities{false false false {0 0 0}}")
	return r
}

// see waits for output, and returns what came before it.
func (r *rig) see(want string) string {
	r.Helper()
	var seen strings.Builder
	for timeout := time.After(20 * time.Second); !strings.HasSuffix(seen.String(), want); {
		select {
		case b := <-r.output:
			seen.WriteByte(b)
		case <-timeout:
			r.Fatalf("never saw %q in %q", want, seen.String())
		}
	}
	return strings.TrimSuffix(seen.String(), want)
}

func (r *rig) press(keys, want string) {
	r.Helper()
	if _, err := r.pty.WriteString(keys); err != nil {
		r.Fatal(err)
	}
	r.see(want)
}

func (r *rig) signal(s os.Signal, want string) {
	r.Helper()
	if err := r.cmd.Process.Signal(s); err != nil {
		r.Fatal(err)
	}
	r.see(want)
}

func (r *rig) expectCooked(want bool) {
	r.Helper()
	if cooked := r.mode() == r.cooked; cooked != want {
		r.Errorf("cooked is %v, want %v", cooked, want)
	}
}

func TestEarlyKeysAreKeptAndAnswersAreGathered(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.press("ж", "")
	r.run(os.Args[0])
	r.see("input.Key{ж ж}")
	r.expectCooked(false)
	r.press("\x1b[?0u\x1b[?2027;2$y\x1b[6;20;10t\x1bP>|kitty(0.40)\x1b\\\x1b[?62;4c",
		clustersOn+"input.Capabilities{true true false {1 10 20}}")
	r.press("\x1b]11;rgb:ffff/ffff/ffff\a", "input.Capabilities{true true true {1 10 20}}")
	r.press("\x1bP>|tmux 3.5\x1b\\", "input.Capabilities{true true true {0 0 0}}")
	r.press("\x1b", "input.Key{esc }")
}

func TestEverySignalGivesTheTerminalBackOnce(t *testing.T) {
	for _, s := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(s.String(), func(t *testing.T) {
			r := start(t)
			r.signal(s, leaveModes+"context canceled")
			if err := r.cmd.Wait(); err != nil {
				t.Fatal(err)
			}
			r.expectCooked(true)
			fmt.Fprint(r.tty, "end")
			if more := r.see("end"); more != "" {
				t.Errorf("then wrote %q", more)
			}
		})
	}
}

func TestAPanicIsPrintedOnTheRestoredTerminal(t *testing.T) {
	r := start(t)
	r.press("p", leaveModes+"kicode hit a bug (in a goroutine)")
	r.expectCooked(true)
}

func TestASignalEndsAWriteToATerminalThatHasStoppedReading(t *testing.T) {
	r := start(t)
	r.press("f", "flood")
	r.signal(syscall.SIGTERM, "")
	if err := r.cmd.Wait(); err != nil {
		t.Fatal(err)
	}
	r.expectCooked(true)
}

func TestResize(t *testing.T) {
	r := start(t)
	if err := pty.Setsize(r.pty, &pty.Winsize{Cols: 50, Rows: 9}); err != nil {
		t.Fatal(err)
	}
	r.see("input.Resize{50 9}")
}

func TestAnEditorGetsItsKeysAndItsInterrupt(t *testing.T) {
	r := start(t)
	r.press("\x14", mouseOff+"\x1b]2;atitle\a")
	r.press("e", leaveModes+"editing")
	r.expectCooked(true)
	r.press("\x03", "caught")
	r.press("words\n", "got words")
	r.see(enterModes + "\x1b]2;atitle\alent:<nil>input.Resize{80 24}")
	r.press("\x1b[A", "input.Key{up }")
}

func TestStopAndContinueFromOutside(t *testing.T) {
	r := start(t)
	r.press("\x1a", "suspended:false") // no shell is there to continue it
	r.signal(syscall.SIGTSTP, leaveModes)
	var status syscall.WaitStatus
	if _, err := syscall.Wait4(r.cmd.Process.Pid, &status, syscall.WUNTRACED, nil); err != nil {
		t.Fatal(err)
	}
	r.expectCooked(true)
	r.signal(syscall.SIGCONT, enterModes+mouseOn+"input.Resize{80 24}")
	r.expectCooked(false)
}

func TestCtrlZThenBgThenFg(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.run("sh", "-mc", `"$0"; bg; echo shell; read line; echo "got $line"; fg`, os.Args[0])
	r.press("\x1b[?62c", "input.Capabilities")
	r.press("\x1a", leaveModes)
	r.see("shell")
	r.expectCooked(true)
	r.press("words\n", "got words")
	r.see(enterModes + mouseOn)
	r.see("input.Resize{80 24}")
	r.press("\x1b[A", "input.Key{up }")
}

func TestAClosedTerminalQuits(t *testing.T) {
	r := newRig(t)
	causes := make(chan error, 1)
	terminal, err := open(r.tty, r.tty, func(cause error) { causes <- cause })
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Restore()
	r.pty.Close()
	if cause := <-causes; !errors.Is(cause, context.Canceled) {
		t.Errorf("got %v", cause)
	}
}

func TestAFileIsRefused(t *testing.T) {
	file, err := os.Open(os.DevNull)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := open(file, file, nil); err == nil || !strings.Contains(err.Error(), "use -p") {
		t.Errorf("got %v", err)
	}
}

func TestTheCellSizeIsKnownWithoutAnAnswer(t *testing.T) {
	r := newRig(t)
	if err := pty.Setsize(r.pty, &pty.Winsize{Cols: 80, Rows: 24, X: 80*7 + 4, Y: 24*15 + 4}); err != nil {
		t.Fatal(err)
	}
	r.run(os.Args[0])
	r.press("\x1b[?62;4c", "input.Capabilities{false false false {3 7 15}}")
}
