package state_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"kicode/agent/config"
	"kicode/agent/host"
	"kicode/agent/host/hosttest"
	"kicode/providers/mock/script"
	"kicode/tools/verify"
	"kicode/tui/state"
	"kicode/tui/uitest"
)

// trial is a live UI on a fresh project, in which one command is tried.
type trial struct {
	*uitest.UI
	*testing.T
	p *hosttest.Project
}

func TestEveryCommandHasItsEffect(t *testing.T) {
	cases := setupTrials()
	maps.Copy(cases, sessionTrials())
	maps.Copy(cases, turnTrials())
	t.Setenv("SSH_TTY", "/dev/pts/0") // keeps the desktop's clipboard out of it
	for _, command := range state.CommandTable() {
		try := cases[command.Name]
		delete(cases, command.Name)
		t.Run(command.Name, func(t *testing.T) {
			if try == nil {
				t.Fatal("this command has no case")
			}
			ui, p := setUp(t, host.Options{Yes: true}, nil)
			try(trial{ui, t, p})
		})
	}
	for name := range cases {
		t.Errorf("there is no command /%s", name)
	}
}

// sent fails the test unless the latest request holds some words.
func (x trial) sent(words string) {
	x.Helper()
	if body := string(x.p.Last().Body); !strings.Contains(body, words) {
		x.Errorf("%q was not sent in %s", words, body)
	}
}

// wrote has a turn create note.txt.
func (x trial) wrote() *uitest.UI {
	x.p.Play(script.Call("write", `{"path": "note.txt", "content": "marmalade\n"}`), script.Say("written"))
	return x.Enter("make a note").See("written")
}

// committed makes the project a repository with one file.
func (x trial) committed() {
	if _, err := exec.LookPath("git"); err != nil {
		x.Skip("git is not installed")
	}
	x.p.Write("a.txt", "old\n")
	for _, args := range []string{"init -q", "add .", "-c user.name=t -c user.email=t@example.com commit -qm first"} {
		if out, err := exec.Command("git", append([]string{"-C", x.p.Dir}, strings.Fields(args)...)...).CombinedOutput(); err != nil {
			x.Fatalf("git %s: %v: %s", args, err, out)
		}
	}
}

// detached leaves a command running in the background.
func (x trial) detached() {
	x.p.Play(script.Call("bash", `{"command": "echo begun; sleep 60"}`), script.Say("carrying on"))
	x.Keys("wait<enter>").Await("│ begun").Keys("/bg<enter>").Await("carrying on")
}

func setupTrials() map[string]func(trial) {
	return map[string]func(trial){
		"approve": func(x trial) { x.Enter("/approve edits").See("approve edits") },
		"budget": func(x trial) {
			x.p.Play(script.WithUsage(900, 200, script.Say("done")))
			x.Enter("/budget 1k").Enter("one").Enter("two").See("token budget reached").Enter("/budget").See("(110%)")
		},
		"connect": func(x trial) {
			other := script.Serve(x.T, script.Say("from the other"))
			x.Enter("/connect " + other.URL).Enter("").Enter("hello").See("from the other")
		},
		"context": func(x trial) { x.Enter("hello").Enter("/context").See("Your messages", "Tool definitions", "█") },
		"debug":   func(x trial) { x.Enter("/debug").See(runtime.Version(), "present · TEST_KEY").Miss(hosttest.Key) },
		"help":    func(x trial) { x.Enter("/help").See("/connect [service|url]") },
		"key": func(x trial) {
			x.Enter("/key sk-typed-0123456789").See("set TEST_KEY").Miss("sk-typed").Enter("hello")
			verify.Equal(x.T, []string{x.p.Last().HTTP.Header.Get("Authorization"), strings.Join(x.History, ",")}, []string{"Bearer sk-typed-0123456789", "hello"})
		},
		"log": func(x trial) { x.Enter("hello").Enter("/log").See("turn ended: answered") },
		"mcps": func(x trial) {
			x.p.Configure(`"mcp": {"docs": {"command": ["no-such-server"]}}`)
			x.Enter("/reload").Enter("/mcps").See("MCP servers", "failed").Enter("")
			verify.Equal(x.T, strings.Contains(x.Flash.Text, "no-such-server"), true)
		},
		"mode": func(x trial) {
			x.Enter("/mode plan")
			x.wrote()
			verify.Equal(x.T, x.p.Read("note.txt"), hosttest.Missing)
		},
		"models": func(x trial) { x.Enter("/models").Click("walrus").Enter("hello"); x.sent(`"model":"walrus"`) },
		"permissions": func(x trial) {
			verify.Equal(x.T, config.KeepRules(x.p.Home, x.p.Dir, []string{"bash(make *)", "edit(docs/**)"}), nil)
			x.Enter("/permissions").Enter("make")
			verify.Equal(x.T, config.KeptRules(x.p.Home, x.p.Dir), []string{"edit(docs/**)"})
		},
		"reload": func(x trial) {
			x.Enter("hello")
			x.p.Write("AGENTS.md", "Speak like a heron.")
			x.p.Configure(`"theme": "nord"`)
			verify.Equal(x.T, x.Enter("/reload").Enter("again").Display.Theme, "nord")
			x.sent("like a heron")
		},
		"routes":   func(x trial) { x.Enter("hello").Enter("/routes").See("healthy", "(in use)") },
		"settings": func(x trial) { x.Enter("hello").See("Build · m").Enter("/settings tps off").Miss("Build · m") },
		"stats": func(x trial) {
			x.p.Play(script.WithUsage(100_000, 10_000, script.Say("done")))
			x.Enter("/model walrus").Enter("hello").Enter("/stats").See("Cost            $0.45")
		},
		"status": func(x trial) { x.Enter("/status").See(x.p.URL, x.Tab().ID) },
		"themes": func(x trial) {
			x.Enter("/themes").Click("gruvbox").Settle()
			verify.Equal(x.T, savedConfig(x.p).Display.Theme, "gruvbox")
		},
		"variants": func(x trial) { x.Enter("/variants high").Enter("hello"); x.sent(`"reasoning_effort":"high"`) },
	}
}

func sessionTrials() map[string]func(trial) {
	return map[string]func(trial){
		"cd": func(x trial) {
			x.p.Write("sub/keep", "")
			x.Enter("/cd sub")
			x.wrote()
			verify.Equal(x.T, x.p.Read("sub/note.txt"), "marmalade\n")
		},
		"clear": func(x trial) {
			x.Enter("heron").Enter("/clear").Enter("otter")
			verify.Equal(x.T, len(x.p.Last().Messages), 2)
		},
		"close":    func(x trial) { verify.Equal(x.T, quits(x.Enter("hello").Enter("/new").Enter("/close")), 1) },
		"continue": func(x trial) { x.Enter("heron").Enter("/clear").Miss("done").Enter("/continue").See("done") },
		"diff":     func(x trial) { x.wrote().Enter("/diff").See("note.txt"); verify.Equal(x.T, x.Panel != nil, true) },
		"exit":     func(x trial) { verify.Equal(x.T, quits(x.Enter("/exit")), 1) },
		"export": func(x trial) {
			x.Enter("heron").Enter("/export")
			verify.Equal(x.T, strings.Contains(x.p.Read("kicode-"+x.Tab().ID+".md"), "heron"), true)
		},
		"fork": func(x trial) {
			verify.Equal(x.T, len(x.Enter("heron").Enter("/fork").Enter("otter").Tabs), 2)
			x.sent("heron")
		},
		"new": func(x trial) { verify.Equal(x.T, len(x.Enter("/new heron").Tabs), 2); x.sent("heron") },
		"redo": func(x trial) {
			x.wrote().Enter("/undo").Enter("<ctrl+u>/redo")
			verify.Equal(x.T, x.p.Read("note.txt"), "marmalade\n")
		},
		"rename": func(x trial) { verify.Equal(x.T, x.Enter("hello").Enter("/rename birds").Tab().Title(), "birds") },
		"resume": func(x trial) {
			id := x.Enter("heron").Tab().ID
			verify.Equal(x.T, x.Enter("/clear").Enter("/resume "+id).See("done").Tab().ID, id)
		},
		"sessions": func(x trial) { x.Enter("heron").Enter("/clear").Enter("/sessions").Click("heron").Settle().See("done") },
		"timeline": func(x trial) {
			x.Enter("heron").Enter("otter").Enter("/timeline").Keys("<ctrl+r>").Settle().See("undone")
		},
		"undo": func(x trial) { x.wrote().Enter("/undo"); verify.Equal(x.T, x.p.Read("note.txt"), hosttest.Missing) },
		"worktrees": func(x trial) {
			x.committed()
			dir := x.Enter("/worktrees spike").Enter("").Tab().Status.Dir
			verify.Equal(x.T, strings.HasSuffix(dir, "spike") && x.p.Read(filepath.Join(dir, "a.txt")) == "old\n", true)
		},
	}
}

func turnTrials() map[string]func(trial) {
	return map[string]func(trial){
		"agents": func(x trial) {
			x.p.Play(script.Call("task", `{"name": "Scout", "prompt": "look"}`), script.Say("a heron"), script.Say("done"))
			x.Enter("delegate").Enter("/agents Scout")
			verify.Equal(x.T, x.Tab().Team.Open.Name, "Scout")
		},
		"bg":  func(x trial) { x.detached(); verify.Equal(x.T, x.Tab().Team.Jobs(), 1) },
		"btw": func(x trial) { x.Enter("/btw which bird").See("done"); x.sent("which bird") },
		"compact": func(x trial) {
			x.p.Configure(`"compaction": {"contextTokens": 20000}`)
			x.p.Play(script.Say(strings.Repeat("word ", 4000)), script.Say(strings.Repeat("word ", 4000)), script.Say("the gist"))
			x.Enter("/reload").Enter("one").Enter("two").Enter("/compact").See("compacted")
		},
		"copy": func(x trial) {
			copied := x.Enter("heron").Enter("/copy").Work[state.Copy]()
			verify.Equal(x.T, len(copied) == 1 && strings.Contains(copied[0].Text, "heron"), true)
		},
		"editor": func(x trial) {
			// The editor itself needs a terminal to be lent.
			verify.Equal(x.T, len(x.Enter("/editor heron").Effects[state.Console]()), 1)
			verify.Equal(x.T, x.Tab().Draft.Text(), "heron")
		},
		"init": func(x trial) { x.Enter("/init"); x.sent("AGENTS.md") },
		"jobs": func(x trial) {
			x.detached()
			verify.Equal(x.T, x.Keys("/jobs<enter>").Tab().Team.Selected() != nil, true)
		},
		"paste": func(x trial) {
			if runtime.GOOS != "linux" {
				x.Skip("the stand-in clipboard is Linux's")
			}
			for name, value := range map[string]string{"SSH_TTY": "", "SSH_CONNECTION": "", "WAYLAND_DISPLAY": "", "WSL_DISTRO_NAME": "", "DISPLAY": ":0", "PATH": x.p.Dir} {
				x.Setenv(name, value)
			}
			verify.Equal(x.T, os.WriteFile(filepath.Join(x.p.Dir, "xsel"), []byte("#!/bin/sh\necho heron"), 0o755), nil)
			verify.Equal(x.T, x.Enter("/paste").Tab().Draft.Text(), "heron")
		},
		"queue": func(x trial) {
			x.Keys("first<enter>").Enter("/queue heron").Until(func() bool { return len(x.p.Requests()) == 2 })
			x.sent("heron")
		},
		"review": func(x trial) { x.committed(); x.p.Write("a.txt", "heron\n"); x.Enter("/review"); x.sent("+heron") },
	}
}
