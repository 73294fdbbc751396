package host_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"kicode/agent"
	"kicode/agent/host"
	"kicode/agent/host/hosttest"
	"kicode/providers"
	"kicode/providers/mock/script"
	"kicode/tools/verify"
)

func open(t *testing.T, h *host.Host, which host.Open) *host.Session {
	t.Helper()
	which.Emit = func(agent.Event) {}
	s, err := h.Open(which)
	verify.OK(t, err)
	return s
}

func turn(t *testing.T, s *host.Session) {
	t.Helper()
	verify.OK(t, s.Send(agent.Prompt{Text: "go"}))
	s.Wait()
}

func TestTrustMovesASessionToTheProjectsEndpoint(t *testing.T) {
	p, theirs := hosttest.New(t, script.Say("done")), script.Serve(t, script.Say("done"))
	p.Write("kicode.json", fmt.Sprintf(`{"baseUrl": %q}`, theirs.URL))
	h := p.Host(host.Options{})
	s := open(t, h, host.Open{})
	turn(t, s)
	verify.OK(t, h.Trust(h.Config().Untrusted))
	turn(t, s)
	if len(p.Requests()) != 1 || len(theirs.Requests()) != 1 || theirs.Last().HTTP.Header.Get("Authorization") != "" {
		t.Errorf("the user's endpoint had %d requests and the project's %d, or it had the key", len(p.Requests()), len(theirs.Requests()))
	}
}

func TestOnlyAReloadMovesSessionsAndOnlyThoseOnTheDefault(t *testing.T) {
	p := hosttest.New(t, script.Say("done"))
	h := p.Host(host.Options{})
	usual, own := open(t, h, host.Open{}), open(t, h, host.Open{})
	verify.OK(t, own.SetModel(providers.Endpoint{}, "chosen"))
	models := func() string { return usual.Status().Model + " " + own.Status().Model }

	p.Write("kicode.json", `{"model": "edited"}`)
	if h.Reload(); models() != "edited chosen" {
		t.Errorf("after a reload: %s", models())
	}
	p.Write("kicode.json", `{"model": "again"}`)
	if verify.OK(t, h.Save("theme", "nord")); models() != "edited chosen" {
		t.Errorf("after saving a setting: %s", models())
	}
}

func TestAFolderBringsItsOwnInstructionsAndEdge(t *testing.T) {
	p := hosttest.New(t, script.Call("read", `{"path":"../outer.txt"}`), script.Say("done"))
	p.Write("outer.txt", "beyond")
	p.Write("inner/AGENTS.md", "inner rule")
	h := p.Host(host.Options{})
	s := open(t, h, host.Open{})
	verify.OK(t, s.ChangeDir("inner"))
	turn(t, s)
	if body := string(p.Last().Body); !strings.Contains(body, "inner rule") || !strings.Contains(body, "outside the project") {
		t.Errorf("sent %s", body)
	}
	verify.OK(t, s.Close())
	if dir := open(t, h, host.Open{Latest: true}).Status().Dir; dir != filepath.Join(p.Dir, "inner") {
		t.Errorf("it resumed in %s", dir)
	}
}

func TestASkillCanBeReadAsSoonAsItIsListed(t *testing.T) {
	p := hosttest.New(t)
	h := p.Host(host.Options{})
	s := open(t, h, host.Open{})
	for _, name := range []string{"first", "later"} {
		path := filepath.Join(p.Home, "skills", name, "SKILL.md")
		p.Write(path, "---\ndescription: d\n---\nsteps of "+name)
		p.Play(script.Call("read", fmt.Sprintf(`{"path":%q}`, path)), script.Say("done"))
		h.Reload()
		turn(t, s)
		if results := p.Last().Results(); !strings.Contains(results[len(results)-1], "steps of "+name) {
			t.Errorf("got %q", results)
		}
	}
}

func TestASessionWhoseProviderHasMovedSaysSoAndSendsNoKey(t *testing.T) {
	p := hosttest.New(t, script.Say("done"))
	h := p.Host(host.Options{})
	s := open(t, h, host.Open{})
	turn(t, s)
	verify.OK(t, s.Close())
	verify.OK(t, h.Save("providers.test.baseUrl", script.Serve(t, script.Say("done")).URL))

	var told string
	s, err := h.Open(host.Open{Latest: true, Emit: func(event agent.Event) {
		if notice, ok := event.(agent.Notice); ok {
			told += notice.Text
		}
	}})
	verify.OK(t, err)
	turn(t, s)
	if key := p.Last().HTTP.Header.Get("Authorization"); key != "" || !strings.Contains(told, `"test" is no longer declared`) {
		t.Errorf("it sent %q and said %q", key, told)
	}
}
