//go:build unix

package process

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"runtime"
	"testing"
)

// launch starts a script and waits for its first line. The returned pipe ends when all that holds it has.
func launch(t *testing.T, script string) (*Process, io.Reader) {
	t.Helper()
	output, pipe, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { output.Close() })
	cmd := exec.Command("/bin/sh", "-c", script)
	cmd.Stdout = pipe
	p, err := Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	pipe.Close()
	lines := bufio.NewReader(output)
	if _, err := lines.ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	return p, lines
}

func wantRest(t *testing.T, output io.Reader, want string) {
	t.Helper()
	if rest, _ := io.ReadAll(output); string(rest) != want {
		t.Errorf("the rest of the output is %q, want %q", rest, want)
	}
}

const lingers = `sh -c 'echo ready; sleep 20 && echo survived'`

func TestWaitGivesTheExitCodeOrTheSignal(t *testing.T) {
	for script, want := range map[string]int{"echo; exit 7": 7, "echo; kill -9 $$": 137, "echo": 0} {
		p, _ := launch(t, script)
		if code, err := p.Wait(); code != want || err != nil {
			t.Errorf("%s: got %d, %v, want %d", script, code, err, want)
		}
	}
}

func TestEndLetsAChildTidyUp(t *testing.T) {
	p, output := launch(t, `trap 'echo tidied; exit' TERM; `+lingers+` & wait`)
	p.End()
	wantRest(t, output, "tidied\n")
}

func TestEndKillsWhatIgnoresTheRequest(t *testing.T) {
	p, output := launch(t, `trap '' TERM; `+lingers+` & wait`)
	p.End()
	wantRest(t, output, "")
}

func TestEndAllEndsWhatWasLeftInTheBackground(t *testing.T) {
	scripts := []string{lingers + " &"}
	if runtime.GOOS == "linux" {
		scripts = append(scripts, "setsid "+lingers+" &", "timeout 30 "+lingers+" &")
	}
	for _, script := range scripts {
		p, output := launch(t, script)
		<-p.Exited()
		EndAll()
		wantRest(t, output, "")
	}
}

func TestGrandchildrenEndWhenTheProgramIsKilled(t *testing.T) {
	if os.Getenv("BE_THE_PROGRAM") != "" {
		cmd := exec.Command("/bin/sh", "-c", "read -r go; "+lingers+" & wait")
		input, pipe, _ := os.Pipe()
		cmd.Stdin, cmd.Stdout = input, os.Stdout
		if p, err := Start(cmd); err == nil {
			_, _ = pipe.WriteString("\n")
			<-p.Exited()
		}
		return
	}
	program := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	program.Env = append(os.Environ(), "BE_THE_PROGRAM=1")
	output, _ := program.StdoutPipe()
	if err := program.Start(); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewReader(output)
	if line, _ := lines.ReadString('\n'); line != "ready\n" {
		t.Errorf("got %q before the kill", line)
	}
	_ = program.Process.Kill()
	wantRest(t, lines, "")
	_ = program.Wait()
}
