package tools

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kicode/providers/secrets"
)

const fixtureKey = "sk-0f9e8d7c6b5a49382716"

// fixture is a scratch project and the file tools that work in it.
type fixture struct {
	*testing.T
	ws      *Workspace
	runtime Runtime
}

type arguments map[string]any

func newFixture(t *testing.T) *fixture {
	ws := &Workspace{Dir: Canonical(t.TempDir()), OutputDir: filepath.Join(t.TempDir(), "output"), Keys: &secrets.Keys{}}
	ws.Keys.Add("", fixtureKey)
	return &fixture{T: t, ws: ws, runtime: Runtime{
		Limit:  MaxResult,
		Hidden: func(path string) bool { return filepath.Base(path) == ".env" },
		Permit: func(_ context.Context, action *Action) error { return errors.New("refused " + action.Host) },
	}}
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) put(name, content string) string {
	f.Helper()
	path := filepath.Join(f.ws.Dir, name)
	f.must(errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)))
	return path
}

func (f *fixture) holds(name, want string) {
	f.Helper()
	if got, err := os.ReadFile(filepath.Join(f.ws.Dir, name)); err != nil || string(got) != want {
		f.Errorf("%s holds %q, %v; want %q", name, got, err, want)
	}
}

func (f *fixture) prepare(name string, args arguments) (*Action, error) {
	tool, _ := Find([]Tool{Read(f.ws), Glob(f.ws), Grep(f.ws), Write(f.ws), Edit(f.ws), Fetch()}, name)
	raw, err := json.Marshal(args)
	f.must(err)
	return tool.Prepare(raw)
}

func (f *fixture) run(name string, args arguments) (Result, error) {
	action, err := f.prepare(name, args)
	if err != nil {
		return Result{}, err
	}
	return action.Run(f.Context(), f.runtime)
}

// call returns what the model would see.
func (f *fixture) call(name string, args arguments) string {
	f.Helper()
	result, err := f.run(name, args)
	if err != nil {
		return "Error: " + err.Error()
	}
	if len(result.Text) > f.runtime.Limit && name != "fetch" {
		f.Errorf("%s gave %d bytes", name, len(result.Text))
	}
	return result.Text
}

func (f *fixture) gives(name string, args arguments, want string) {
	f.Helper()
	if got := f.call(name, args); got != want {
		f.Errorf("%s %.200v gave %.500q, want %q", name, args, got, want)
	}
}

func (f *fixture) says(name string, args arguments, want string) {
	f.Helper()
	if got := f.call(name, args); !strings.Contains(got, want) {
		f.Errorf("%s %.200v gave %.500q, want %q in it", name, args, got, want)
	}
}

func replacing(old, replacement string) arguments {
	return arguments{"path": "f", "old_string": old, "new_string": replacement}
}
