package main

import (
	"bufio"
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"kicode/agent/host/hosttest"
	"kicode/providers/mock/script"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"kicode": main}) }

// TestScripts runs the real program through testdata/scripts, each script with an endpoint of its own.
func TestScripts(t *testing.T) {
	askGo := func(args ...string) string {
		out, err := exec.Command("go", args...).Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.TrimSpace(string(out))
	}
	cache, pflag := askGo("env", "GOCACHE"), askGo("list", "-m", "-f", "{{.Dir}}", "github.com/spf13/pflag")
	testscript.Run(t, testscript.Params{
		Dir: "testdata/scripts",
		Setup: func(env *testscript.Env) error {
			endpoint := script.Serve(env.T().(testing.TB), script.Say("done"))
			env.Values["endpoint"] = endpoint
			home := filepath.Join(env.WorkDir, ".home")
			env.Vars = append(env.Vars, "HOME="+home, "KICODE_HOME="+home, "URL="+endpoint.URL, "TEST_KEY="+hosttest.Key,
				"GOCACHE="+cache, "PFLAG="+pflag, "GORACE=atexit_sleep_ms=0")
			if err := os.Mkdir(home, 0o700); err != nil {
				return err
			}
			settings := `{"model": "m", "providers": {"test": {"baseUrl": "` + endpoint.URL + `", "apiKeyEnv": "TEST_KEY"}}}`
			return os.WriteFile(filepath.Join(home, "kicode.json"), []byte(settings), 0o600)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"model": playModel, "sent": showSent, "serves": serveModels, "status": checkStatus},
	})
}

func endpointOf(ts *testscript.TestScript) *script.Endpoint {
	return ts.Value("endpoint").(*script.Endpoint)
}

// playModel is "model STEP...": each is "say TEXT", "cut TEXT", "fail STATUS" or a tool's name and its JSON.
func playModel(ts *testscript.TestScript, _ bool, words []string) {
	var steps []script.Step
	for pair := range slices.Chunk(words, 2) {
		switch verb, argument := pair[0], pair[1]; verb {
		case "say":
			steps = append(steps, script.WithUsage(1500, 20, script.Say(argument)))
		case "cut":
			steps = append(steps, script.CutOff(argument))
		case "fail":
			status, err := strconv.Atoi(argument)
			ts.Check(err)
			steps = append(steps, script.Error(status, "refused "+hosttest.Key))
		default:
			steps = append(steps, script.Call(verb, argument))
		}
	}
	endpointOf(ts).Play(steps...)
}

// showSent is "sent": it prints the last request's model and messages, a line each.
func showSent(ts *testscript.TestScript, _ bool, _ []string) {
	request := endpointOf(ts).Last()
	lines := []string{"model: " + request.Model, "effort: " + request.Effort, "tools: " + strings.Join(request.ToolNames(), " ")}
	for _, message := range request.Messages {
		lines = append(lines, message.Role+": "+strings.ReplaceAll(string(message.Text), "\n", "⏎"))
	}
	_, err := ts.Stdout().Write([]byte(strings.Join(lines, "\n") + "\n"))
	ts.Check(err)
}

// serveModels is "serves FILE": the endpoint's list of models.
func serveModels(ts *testscript.TestScript, _ bool, words []string) {
	endpointOf(ts).OnGet("/v1/models", ts.ReadFile(words[0]))
}

// checkStatus is "status N ARGS...": kicode must exit with N.
func checkStatus(ts *testscript.TestScript, _ bool, words []string) {
	status := "0"
	if err := ts.Exec("kicode", words[1:]...); err != nil {
		status = strings.TrimPrefix(err.Error(), "exit status ")
	}
	if status != words[0] {
		ts.Fatalf("the exit status is %s", status)
	}
}

// launch starts kicode in a project, with its standard output to read.
func launch(t *testing.T, p *hosttest.Project, args ...string) (*exec.Cmd, *bufio.Reader, *os.File) {
	t.Helper()
	out, in, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	t.Cleanup(func() { out.Close() })
	cmd := exec.CommandContext(t.Context(), "kicode", args...)
	cmd.Stderr = &strings.Builder{}
	cmd.Dir, cmd.Stdout, cmd.Env = p.Dir, in, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	return cmd, bufio.NewReader(out), out
}

func TestAnInterruptedAnswerIsKeptAndExits130(t *testing.T) {
	p := hosttest.New(t, script.Hang("half an answer\n"), script.Say("done"))
	cmd, out, _ := launch(t, p, "--continue", "go")
	if _, err := out.ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Skip("this system cannot interrupt a process")
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != exitInterrupted {
		t.Fatalf("it ended with %v", err)
	}
	if cmd, _, _ = launch(t, p, "--continue", "again"); cmd.Wait() != nil || !strings.Contains(string(p.Last().Body), "half an answer") {
		t.Errorf("the next request was %s", p.Last().Body)
	}
}

func TestContinuingSaysWhenTheLatestSessionCannotBeOpened(t *testing.T) {
	p := hosttest.New(t, script.Say("done"))
	cmd, _, _ := launch(t, p, "--continue", "go")
	err := cmd.Wait()
	logs, _ := filepath.Glob(filepath.Join(p.Home, "sessions", "*", "*.jsonl"))
	if err != nil || len(logs) != 1 {
		t.Fatal(err, logs)
	}
	damaged := p.Read(logs[0]) + "{nonsense\n"
	p.Write(logs[0], damaged)
	cmd, out, _ := launch(t, p, "--continue", "--json", "again")
	first, _ := out.ReadString('\n')
	if cmd.Wait() != nil || !strings.Contains(first, filepath.Base(logs[0])+", line") || p.Read(logs[0]) != damaged {
		t.Errorf("it began with %s", first)
	}
}

func TestAReaderThatGoesAwayEndsTheRun(t *testing.T) {
	gone := make(chan struct{})
	p := hosttest.New(t, script.Func(func(script.Request) script.Step {
		<-gone
		return script.Hang("nobody reads this")
	}))
	cmd, _, pipe := launch(t, p, "go")
	pipe.Close()
	close(gone)
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != exitUnfinished || len(p.Requests()) != 1 || fmt.Sprint(cmd.Stderr) != "" {
		t.Errorf("it ended with %v after %d requests, saying %q", err, len(p.Requests()), cmd.Stderr)
	}
}

// layers lists the packages from the top down. One may import its own layer, and those below.
var layers = [][]string{
	{"scripts", "tui", "agent/acp"},
	{"agent/host"},
	{"agent"},
	{"mcp"},
	{"tools", "providers", "sessions"},
}

func layerOf(pkg string) int {
	for ; pkg != "."; pkg = filepath.ToSlash(filepath.Dir(pkg)) {
		if i := slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, pkg) }); i >= 0 {
			return i
		}
	}
	return -1
}

func TestImportsPointOneWay(t *testing.T) {
	pure := []string{"tui/state", "tui/view", "tui/layout"}
	effectful := []string{"os", "os/exec", "net", "net/http", "syscall", "io/ioutil"}
	checked := 0
	err := filepath.WalkDir(".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || dir == "." {
			return err
		}
		if dir = filepath.ToSlash(dir); dir == "testdata" || dir[0] == '.' {
			return fs.SkipDir
		}
		pkg, _ := build.ImportDir(dir, 0) // a folder with no Go in it imports nothing
		for _, imported := range pkg.Imports {
			checked++
			if ours, ok := strings.CutPrefix(imported, "kicode/"); ok && (layerOf(dir) < 0 || layerOf(ours) < layerOf(dir)) {
				t.Errorf("%s imports %s, which is above it", dir, ours)
			}
			if slices.Contains(pure, dir) && slices.Contains(effectful, imported) {
				t.Errorf("%s does no I/O, yet imports %s", dir, imported)
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("%d imports were checked: %v", checked, err)
	}
}
