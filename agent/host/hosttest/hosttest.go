// Package hosttest gives tests a scratch project, a home folder and a scripted endpoint.
package hosttest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"kicode/agent/host"
	"kicode/providers/mock/script"
)

// Key is the key of the scripted endpoint.
const Key = "sk-hosttest-0123456789abcdef"

// Project is a folder whose user has one provider, the Endpoint, and one model, "m".
type Project struct {
	*script.Endpoint
	Dir, Home string
	t         testing.TB
}

// New makes a project and points the environment at its home.
func New(t testing.TB, steps ...script.Step) *Project {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	p := &Project{Endpoint: script.Serve(t, steps...), Dir: filepath.Join(root, "project"), Home: filepath.Join(root, "user", ".kicode"), t: t}
	t.Setenv("HOME", filepath.Dir(p.Home))
	t.Setenv("KICODE_HOME", p.Home)
	t.Setenv("TEST_KEY", Key)
	if err := os.Mkdir(p.Dir, 0o755); err != nil {
		t.Fatal(err)
	}
	p.Configure("")
	return p
}

// Configure writes the user's kicode.json, with more members such as `"maxTurns": 2`.
func (p *Project) Configure(members string) {
	p.Write(filepath.Join(p.Home, "kicode.json"),
		fmt.Sprintf(`{"model": "m", "providers": {"test": {"baseUrl": %q, "apiKeyEnv": "TEST_KEY"}}, %s}`, p.URL, members))
}

// Write saves a file, by a path that is absolute or inside the project.
func (p *Project) Write(name, content string) {
	p.t.Helper()
	path := p.path(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		p.t.Error(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		p.t.Error(err)
	}
}

// Missing is what Read returns for a file that is not there.
const Missing = "(missing)"

// Read returns a file's content, or Missing.
func (p *Project) Read(name string) string {
	data, err := os.ReadFile(p.path(name))
	if err != nil {
		return Missing
	}
	return string(data)
}

func (p *Project) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(p.Dir, name)
}

// Host starts a host on the project, which is closed when the test ends.
func (p *Project) Host(options host.Options) *host.Host {
	p.t.Helper()
	options.Root, options.Version = p.Dir, "0.0.0"
	h, err := host.New(options)
	if err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() {
		if err := h.Close(); err != nil {
			p.t.Error(err)
		}
	})
	return h
}
