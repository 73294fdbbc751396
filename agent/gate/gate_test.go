//go:build unix

package gate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"kicode/tools"
)

// newGate makes a project with a secret in it, beside a library and kicode's home.
func newGate(t *testing.T, opts Options) *Gate {
	t.Helper()
	root := tools.Canonical(t.TempDir())
	t.Setenv("HOME", filepath.Join(root, "user"))
	t.Setenv("KICODE_SHELL", "bash")
	for name := range strings.FieldsSeq("project/a.txt project/.env project/docs/b.md project/private/c.txt lib/d.go lib/.env user/notes user/.kicode/keys user/.kicode/out/e") {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	opts.Project, opts.Protected = filepath.Join(root, "project"), []string{filepath.Join(root, "user/.kicode")}
	g := New(opts)
	g.SetFree(filepath.Join(root, "user/.kicode/out"))
	g.policy.sandboxed = func(string) error { return nil }
	return g
}

// actionFor reads a call written as "tool argument".
func actionFor(g *Gate, call string) (string, *tools.Action) {
	tool, argument, _ := strings.Cut(call, " ")
	path := []string{(&tools.Workspace{Dir: g.policy.project}).Resolve(argument)}
	switch tool {
	case "read":
		return tool, &tools.Action{Kind: tools.KindRead, Reads: path}
	case "edit", "write":
		return tool, &tools.Action{Kind: tools.KindEdit, Reads: path, Writes: path}
	case "bash", "unsandboxed":
		return "bash", &tools.Action{Kind: tools.KindExecute, Command: argument, Unconfined: tool != "bash"}
	case "fetch":
		return tool, &tools.Action{Kind: tools.KindFetch, Host: argument}
	case "task":
		return tool, &tools.Action{Kind: tools.KindInternal}
	}
	return "mcp", &tools.Action{Kind: tools.KindExternal, Name: tool, Trusted: argument == "trusted"}
}

// expect takes one case a line: a call, " ⇒ ", and part of what comes of it when every question is answered yes.
func expect(t *testing.T, g *Gate, cases string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(cases)) {
		call, want, _ := strings.Cut(strings.TrimSpace(line), " ⇒ ")
		tool, action := actionFor(g, call)
		got := ""
		confinement, err := g.Check(t.Context(), tool, action, func(_ context.Context, r Request) (Answer, error) {
			got += fmt.Sprintf("asks %v %s; ", r.Rules, r.Reason)
			return Answer{Decision: Once}, nil
		})
		got = strings.ReplaceAll(got, filepath.Dir(g.policy.project), "")
		if err != nil {
			got += "refused: " + err.Error()
		} else if got == "" {
			got = []string{"runs", "read-only", "sandboxed"}[confinement]
		}
		if !strings.Contains(got, want) || !strings.Contains(want, " ") && !strings.HasPrefix(got, want) {
			t.Errorf("%s\n\tgot %q, want %q", call, got, want)
		}
	}
}

func TestAskLevel(t *testing.T) {
	expect(t, newGate(t, Options{}), `
		read a.txt ⇒ runs
		read .env.example ⇒ runs
		read ~/.kicode/out/e ⇒ runs
		read .env ⇒ asks [read(./.env)] .env may hold secrets
		read ../lib/d.go ⇒ asks [read(/lib/**)] /lib/d.go is outside
		read ~/notes ⇒ asks [read(/user/notes)]
		edit a.txt ⇒ asks [edit(**)]
		edit .env ⇒ secrets; asks [edit(**)]
		fetch go.dev ⇒ asks [fetch(go.dev)]
		docs__search ⇒ asks [docs__search]
		docs__search trusted ⇒ runs
		task ⇒ runs
		bash ls -la | wc -l ⇒ read-only
		bash cat .env ⇒ asks [read(./.env)]
		bash grep -r x . ⇒ asks [] it would come upon .env
		bash cd docs && go test ./... 2>&1 | tail ⇒ asks [bash(go test *)]
		bash CI=1 npm run lint -- --fix; python3 -m pytest x ⇒ asks [bash(CI=1 npm run lint *) bash(python3 -m pytest *)]
		bash rm -rf build ⇒ asks [bash(rm -rf build)]
		bash python3 -c 'print(1) # x' ⇒ asks [bash(python3 -c 'print(1) # x')]
		bash sudo go test ⇒ asks [bash(sudo go test)]
		bash rm * ⇒ asks []
		bash go test > log ⇒ asks []`)
}

func TestAllowRules(t *testing.T) {
	expect(t, newGate(t, Options{Allow: []string{"bash(mkdir *)", "Bash(go test:*)", "bash(cat *)", "bash(wc ~/notes)", "edit(docs/**)",
		"edit(*.json)", "read(../lib)", "fetch(*.go.dev)", "docs__*", "broken("}}), `
		bash mkdir one && mkdir two | cat ⇒ runs
		bash go test ⇒ runs
		bash go testify ⇒ asks
		bash 'go test' x ⇒ asks
		bash ./mkdir x ⇒ asks
		bash PATH=. mkdir x ⇒ asks
		bash mkdir x && touch y ⇒ asks [bash(touch *)]
		bash mkdir $(touch y) ⇒ asks
		bash mkdir x > y ⇒ asks
		bash mkdir x < .env ⇒ asks
		bash cd ~ && mkdir x ⇒ asks
		bash cat .env ⇒ asks
		bash wc ~/notes ⇒ read-only
		bash cat ../lib/d.go ⇒ read-only
		read ../lib/.env ⇒ asks
		write docs/new/page.md ⇒ runs
		edit docs/../a.txt ⇒ asks
		edit deep/package.json ⇒ runs
		edit kicode.json ⇒ asks []
		fetch pkg.go.dev:8443 ⇒ runs
		fetch pkg.go.dev.example.com ⇒ asks
		docs__search ⇒ runs
		other__search ⇒ asks`)
}

func TestDenyBeatsEverything(t *testing.T) {
	g := newGate(t, Options{Approval: Yes, Allow: []string{"bash", "read", "edit"},
		Deny: []string{"bash(rm *)", "bash(git push *)", "read(private/**)", "edit(*.md)", "fetch(example.com)", "docs__*", "task"}})
	expect(t, g, `
		bash touch x ⇒ runs
		bash echo rm private ; git log --grep push ⇒ refused: the user's rule read(private/**)
		bash echo rm; git commit -m push ⇒ runs
		bash ls && sudo /bin/rm x ⇒ rule bash(rm *)
		bash ls | xargs rm ⇒ rule bash(rm *)
		bash git -C docs push ⇒ rule bash(git push *)
		bash $(echo rm) x ⇒ cannot be checked
		bash grep -r x . ⇒ rule read(private/**)
		bash cp priv*/c.txt y ⇒ rule read(private/**)
		bash cd docs; echo >> b.md ⇒ rule edit(*.md)
		read private/c.txt ⇒ refused
		edit private/c.txt ⇒ refused
		write docs/b.md ⇒ refused
		fetch EXAMPLE.com.:443 ⇒ refused
		docs__search trusted ⇒ refused
		task ⇒ refused
		read .env ⇒ runs
		edit .git/config ⇒ runs`)
	for name, want := range map[string]bool{"private/c.txt": true, "a.txt": false, ".env": true} {
		if got := g.Hidden(filepath.Join(g.policy.project, name)); got != want {
			t.Errorf("Hidden(%s) = %t", name, got)
		}
	}
}

func TestDenyRulesHoldWhereAFolderHasBrackets(t *testing.T) {
	project := filepath.Join(newGate(t, Options{}).policy.project, "[old] site")
	page := filepath.Join(project, "[id]", "page.txt")
	if err := errors.Join(os.MkdirAll(filepath.Dir(page), 0o755), os.WriteFile(page, nil, 0o600),
		os.WriteFile(filepath.Join(project, "notes.txt"), nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	expect(t, New(Options{Project: project, Approval: Yes, Deny: []string{"read(*.txt)"}}), `
		bash cp notes.txt y ⇒ rule read(*.txt)
		bash cp note* y ⇒ rule read(*.txt)
		bash cp '[id]/page.txt' y ⇒ rule read(*.txt)
		bash cp missing.txt y ⇒ runs`)
}

func TestPlanModeRefusesChangesWhateverElseIsSet(t *testing.T) {
	for _, approval := range []Approval{Ask, Auto, Yes} {
		g := newGate(t, Options{Approval: approval, Allow: []string{"bash(touch *)", "edit(**)"}})
		g.SetMode(Plan)
		reaches := map[bool]string{true: "r", false: "asks"}[approval == Yes]
		expect(t, g, `
			edit a.txt ⇒ refused: plan mode
			bash touch x ⇒ refused: plan mode
			bash ls | sort -o x ⇒ sort -o
			docs__search trusted ⇒ refused: plan mode
			bash ls ⇒ read-only`)
		expect(t, g, strings.ReplaceAll("read .env ⇒ ?\nbash cat ../lib/d.go ⇒ ?\nfetch go.dev ⇒ ?", "?", reaches))
	}
}

func TestEditsAndAutoLevels(t *testing.T) {
	g := newGate(t, Options{Approval: Edits, Allow: []string{"edit(~/**)", "bash(make *)"}})
	edits := `
		edit a.txt ⇒ runs
		write ../lib/new.go ⇒ asks [edit(/lib/new.go)]
		write .git/hooks/pre-commit ⇒ asks [] .git/hooks/pre-commit controls
		write sub/.GIT/config ⇒ asks []
		write sub/kicode.json ⇒ asks []
		write ~/.kicode/trust.json ⇒ asks []
		edit ~/notes ⇒ runs
		fetch go.dev ⇒ asks
		docs__search ⇒ asks
		`
	expect(t, g, edits+"bash touch x ⇒ asks")
	g.SetApproval(Auto)
	expect(t, g, edits+`bash touch $x > y ⇒ sandboxed
		bash make ⇒ sandboxed
		bash grep -r x . ⇒ sandboxed
		bash ls ⇒ read-only
		bash cat .env ⇒ asks
		unsandboxed npm install ⇒ outside the sandbox
		unsandboxed make ⇒ runs`)
	g.policy.sandboxed = func(string) error { return errors.New("none here") }
	expect(t, g, "bash touch x ⇒ no sandbox to run it in: none here")
}

func TestRefusalsTellTheModelWhy(t *testing.T) {
	g := newGate(t, Options{})
	tool, action := actionFor(g, "edit .env")
	action.Preview = func() (*tools.Change, error) {
		t.Error("the file was read before that was allowed")
		return &tools.Change{}, nil
	}
	if _, err := g.Check(t.Context(), tool, action, nil); err == nil || !strings.Contains(err.Error(), "--yes") {
		t.Errorf("with nobody to ask: %v", err)
	}
	_, err := g.Check(t.Context(), tool, action, func(context.Context, Request) (Answer, error) {
		return Answer{Message: "use the example file"}, nil
	})
	if err == nil || !strings.Contains(err.Error(), "use the example file") {
		t.Errorf("with a message: %v", err)
	}
}

func TestAnAnswerDoesNotOutrankAChangeOfMode(t *testing.T) {
	g := newGate(t, Options{})
	tool, action := actionFor(g, "edit a.txt")
	change := &tools.Change{Diff: "+x"}
	action.Preview = func() (*tools.Change, error) { return change, nil }
	_, err := g.Check(t.Context(), tool, action, func(_ context.Context, r Request) (Answer, error) {
		if r.Change != change {
			t.Errorf("the question shows %v", r.Change)
		}
		g.SetMode(Plan)
		return Answer{Decision: Once}, nil
	})
	if err == nil {
		t.Error("the edit was allowed in plan mode")
	}
}

func TestAlwaysSparesQueuedQuestionsUntilForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var kept []string
		g := newGate(t, Options{Keep: func(rules []string) error { kept = rules; return nil }})
		for decision, host := range map[Decision]string{ForSession: "a.example", ForProject: "b.example"} {
			answers := make(chan Answer)
			var calls sync.WaitGroup
			for range 4 {
				calls.Go(func() {
					tool, action := actionFor(g, "fetch "+host)
					if _, err := g.Check(t.Context(), tool, action, func(context.Context, Request) (Answer, error) { return <-answers, nil }); err != nil {
						t.Error(err)
					}
				})
			}
			synctest.Wait()
			answers <- Answer{Decision: decision}
			calls.Wait()
		}
		if session := g.SessionRules(); !slices.Equal(session, []string{"fetch(a.example)"}) || !slices.Equal(kept, []string{"fetch(b.example)"}) {
			t.Errorf("the session has %q and the project %q", session, kept)
		}
		g.Forget("fetch(a.example)")
		expect(t, g, "fetch a.example ⇒ asks\nfetch b.example ⇒ runs")
	})
}

func TestAProposedRuleCoversItsOwnCall(t *testing.T) {
	for _, call := range []string{`bash ./run "it's (a) b" ''`, "bash cat .env ../lib/d.go | python3 x.py", "read ../odd [dir]/{a}.txt", "edit .env", "edit ../lib/d.go"} {
		g := newGate(t, Options{})
		tool, action := actionFor(g, call)
		_, first := g.Check(t.Context(), tool, action, func(context.Context, Request) (Answer, error) { return Answer{Decision: ForSession}, nil })
		if _, second := g.Check(t.Context(), tool, action, nil); first != nil || second != nil {
			t.Errorf("%s: with %q, got %v and %v", call, g.SessionRules(), first, second)
		}
	}
}

func TestSecretsAreKnownByName(t *testing.T) {
	for want, names := range map[bool]string{
		true:  ".env api/.env.local .ENV prod.env .envrc .env-old .env.production.bak id_rsa tls/server.key privkey.pem",
		false: ".env.example .env.local.sample example.env env.go .environment id_rsa.pub testdata/server.key cacert.pem",
	} {
		for name := range strings.FieldsSeq(names) {
			if isSecret(name) != want {
				t.Errorf("isSecret(%s) is not %t", name, want)
			}
		}
	}
}

func TestCheckRuleNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{"": "not a rule", "bash(": "not a rule", "bash()": "not a rule", "go test": "not a rule",
		"edit([a)": "not closed", "task(x)": "takes no pattern", "fetch(https://go.dev)": "must name a host"} {
		if err := CheckRule(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestRulesAsOtherAgentsNameTheirTools(t *testing.T) {
	expect(t, newGate(t, Options{Allow: []string{"WebFetch(domain:go.dev)", "mcp__docs"}, Deny: []string{"mcp__docs__delete"}}), `
		fetch go.dev ⇒ runs
		docs_search ⇒ runs
		docs_delete ⇒ refused
		other_search ⇒ asks`)
}

func TestASlipInADenyRuleDeniesTheWholeToolAndSaysSo(t *testing.T) {
	expect(t, newGate(t, Options{Approval: Yes, Deny: []string{"bash(rm *", "fetch(https://go.dev/)", "edit docs/**", ""}}), `
		bash rm a.txt ⇒ rule bash(rm *, which covers the whole tool until it is mended
		fetch go.dev ⇒ must name a host
		write docs/b.md ⇒ is not a rule
		read a.txt ⇒ runs`)
}

// BenchmarkHidden is paid for each file of a search, and of the project before a sandboxed command.
func BenchmarkHidden(b *testing.B) {
	g := New(Options{Project: "/home/user/src/project", Protected: []string{"/home/user/.kicode"}})
	for b.Loop() {
		g.Hidden("/home/user/src/project/internal/server/handler_test.go")
	}
}

func TestFilesHandedOverAreHiddenBySandboxOrAskedAbout(t *testing.T) {
	expect(t, newGate(t, Options{Approval: Auto}), "bash find . -type f | xargs wc -l ⇒ sandboxed")
	expect(t, newGate(t, Options{}), `
		bash find . -type f | xargs wc -l ⇒ it would come upon .env
		bash find docs -type f | xargs wc -l ⇒ read-only`)
}
