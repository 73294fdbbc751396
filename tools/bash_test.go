//go:build unix

package tools

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"kicode/providers/secrets"
	"kicode/tools/process"
	"kicode/tools/sandbox"
)

const bashKey = "sk-0123456789abcdef"

func bashWorkspace(t testing.TB) *Workspace {
	ws := &Workspace{Dir: Canonical(t.TempDir()), OutputDir: t.TempDir(), Keys: &secrets.Keys{}}
	ws.Keys.Add("BASH_TEST_KEY", bashKey)
	return ws
}

func callBash(ctx context.Context, ws *Workspace, args bashArgs, run Runtime) (Result, error) {
	raw, _ := json.Marshal(args)
	action, err := Bash(ws).Prepare(raw)
	if err != nil {
		return Result{}, err
	}
	action.Sandbox = sandbox.Policy{Project: ws.Dir, Hidden: func(string) bool { return false }}
	if run.Limit = MaxResult; run.Progress == nil {
		run.Progress = func(string) {}
	}
	return action.Run(ctx, run)
}

func TestBashResults(t *testing.T) {
	t.Setenv("BASH_TEST_KEY", bashKey)
	t.Cleanup(process.EndAll)
	for command, want := range map[string]string{
		"true":                                   "(no output)",
		"echo out; echo err >&2; exit 37":        "out\nerr\n[exit code 37]",
		`printf 'a\377b \033[1;31mred\033[0m'`:   "a\ufffdb red",
		"echo Error: no module; exit 1":          "[The command ran, and printed:]\nError: no module\n[exit code 1]",
		"cat; read -r reply; echo no input":      "no input",
		"echo key=$BASH_TEST_KEY $PAGER $EDITOR": "key= cat false",
		"echo " + bashKey:                        secrets.Placeholder,
		"sleep 20 & echo left behind":            "left behind",
		"(: </dev/tty) 2>/dev/null || echo none": "none",
	} {
		result, err := callBash(t.Context(), bashWorkspace(t), bashArgs{Command: command}, Runtime{})
		if err != nil || result.Text != want || result.Troubled != strings.Contains(want, "exit code") {
			t.Errorf("%s: got %+v, %v, want %q", command, result, err, want)
		}
	}
}

func TestBashRefusesWhatCannotRun(t *testing.T) {
	ws := bashWorkspace(t)
	ws.Dir = filepath.Join(ws.Dir, "gone")
	for command, want := range map[string]string{" ": "empty", "a\x00": "NUL", strings.Repeat("x", 200_000): "limit", "ls": "no longer exists"} {
		if _, err := callBash(t.Context(), ws, bashArgs{Command: command}, Runtime{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestBashKeepsTheOutputOfACommandThatIsCutShort(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	args := bashArgs{Command: "echo so far; sleep 20; echo too late"}
	result, err := callBash(ctx, bashWorkspace(t), args, Runtime{Progress: func(string) { cancel() }})
	if err != nil || result.Outcome != "stopped" || !strings.HasPrefix(result.Text, "so far\n") || strings.Contains(result.Text, "late") {
		t.Errorf("stopped: got %+v, %v", result, err)
	}
	ctx, expire := context.WithCancelCause(t.Context())
	defer expire(nil)
	_, err = callBash(ctx, bashWorkspace(t), args, Runtime{Progress: func(string) { expire(timeoutError(time.Second)) }})
	if err == nil || !strings.Contains(err.Error(), "timed out after 1 s") || !strings.Contains(err.Error(), "\nso far\n") {
		t.Errorf("timed out: got %v", err)
	}
}

func TestOnlyTheDefaultTimeoutLapsesInTheBackground(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		detached := make(chan struct{})
		close(detached)
		foreground, stopForeground := withTimeout(t.Context(), 0, nil)
		asked, stopAsked := withTimeout(t.Context(), time.Hour, detached)
		background, stopBackground := withTimeout(t.Context(), 0, detached)
		defer stopForeground()
		defer stopAsked()
		defer stopBackground()
		began := time.Now()
		if <-foreground.Done(); time.Since(began) != defaultTimeout {
			t.Errorf("the default came after %v", time.Since(began))
		}
		if <-asked.Done(); time.Since(began) != time.Hour || background.Err() != nil {
			t.Errorf("after %v, the background command has %v", time.Since(began), background.Err())
		}
	})
}

func TestBashKeepsTheVerdictAfterAFlood(t *testing.T) {
	result, err := callBash(t.Context(), bashWorkspace(t), bashArgs{Command: "seq 200000; echo verdict; exit 1"}, Runtime{})
	if err != nil || len(result.Text) > MaxResult || !strings.HasSuffix(result.Text, "200000\nverdict\n[exit code 1]") {
		t.Errorf("got %d bytes, %v", len(result.Text), err)
	}
}

func TestTranscriptIsTheSameWhereverWritesAreCut(t *testing.T) {
	written := "é🙂 \x1b[38;5;1msk-01234\x1b[m56789abcdef \x1b]8;;http://x\x1b\\link\x1b]0;title\a \x1b(B\x1b]stray\nend sk-0"
	want := "é🙂 " + secrets.Placeholder + " link \nend sk-0"
	ws := bashWorkspace(t)
	for size := 1; size <= len(written); size++ {
		var shown strings.Builder
		live := transcript{keys: ws.Keys, output: ws.NewOutput(MaxResult), progress: func(text string) { shown.WriteString(text) }}
		for i := 0; i < len(written); i += size {
			_, _ = live.Write([]byte(written[i:min(i+size, len(written))]))
		}
		live.flush()
		if result := live.output.Close(); result != want || shown.String() != want {
			t.Fatalf("in pieces of %d: result %q, progress %q", size, result, shown.String())
		}
	}
}

func TestASandboxedFailureNamesTheWayOut(t *testing.T) {
	ws := bashWorkspace(t)
	if err := sandbox.Available(ws.Dir); err != nil {
		t.Skip(err)
	}
	result, err := callBash(t.Context(), ws, bashArgs{Command: "touch made; false"}, Runtime{Confinement: ProjectSandbox})
	if _, missing := os.Stat(filepath.Join(ws.Dir, "made")); err != nil || missing != nil || !strings.Contains(result.Text, "unsandboxed: true") {
		t.Errorf("got %+v, %v, %v", result, err, missing)
	}
}

func BenchmarkBash(b *testing.B) {
	for _, bench := range []struct {
		name, command string
		confinement   Confinement
	}{
		{"plain", "true", NoSandbox},
		{"read-only", "true", ReadOnlySandbox},
		{"sandbox", "true", ProjectSandbox},
		{"200MB", "yes $(seq -s, 40) | head -c 200000000", NoSandbox},
	} {
		b.Run(bench.name, func(b *testing.B) {
			ws := bashWorkspace(b)
			for b.Loop() {
				if _, err := callBash(b.Context(), ws, bashArgs{Command: bench.command}, Runtime{Confinement: bench.confinement}); err != nil {
					b.Skip(err)
				}
			}
		})
	}
}
