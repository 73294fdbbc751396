package mcp

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"kicode/providers/secrets"
)

func one(t *testing.T, server Server) *rig {
	t.Parallel()
	return start(t, map[string]Server{"s": server}, Options{})
}

func TestOlderServersConnectHoweverTheyTakeTheNewHandshake(t *testing.T) {
	t.Parallel()
	for _, temper := range []string{"plain", "silent", "touchy"} {
		t.Run(temper, func(t *testing.T) { one(t, local(temper)).ok("s_pid", "{}") })
	}
}

func TestBrokenServersAreReportedAndTheRestWork(t *testing.T) {
	t.Setenv("MY_TOKEN", "hush-hush-hush")
	broken, unset, off := local("broken"), local("plain"), local("plain")
	broken.Environment["TOKEN"], unset.Environment["A"], off.Enabled = "{env:MY_TOKEN}", "{env:NOT_SET}", new(false)
	r := start(t, map[string]Server{
		"a": broken, "b": unset, "c": off, "d": {Command: []string{"no-such-program"}}, "e": {}, "f": {URL: "example"}, "my.files": local("plain"),
	}, Options{})
	r.ok("my_files_pid", "{}")
	notes := strings.Join(r.notes, "\n")
	r.holds(notes, "code 3", "no-such-database for "+secrets.Placeholder, "NOT_SET", "no-such-program", `no "command"`, "http://")
	var states []string
	for _, status := range r.Status() {
		states = append(states, status.State)
	}
	if got := strings.Join(states, " "); got != "failed failed disabled failed failed failed connected" || len(r.notes) != 5 {
		t.Error(got, notes)
	}
}

func TestAServerGetsItsOwnVariablesAndNoKey(t *testing.T) {
	t.Setenv("PROVIDER_KEY", "sk-0123456789abcdef")
	t.Setenv("WHO", "wren")
	keys, server := &secrets.Keys{}, local("plain")
	keys.Add("PROVIDER_KEY", "sk-0123456789abcdef")
	server.Environment["GREETING"] = "hello-{env:WHO}-{env:WHO}"
	server.Environment["ASKED_FOR"] = "Bearer {env:PROVIDER_KEY}"
	r := start(t, map[string]Server{"s": server}, Options{Keys: keys})
	r.holds(strings.Join(r.notes, "\n"), "not given ASKED_FOR")
	if env := r.ok("s_env", "{}"); strings.Contains(env, "ASKED_FOR") || strings.Contains(env, "PROVIDER_KEY") || !strings.Contains(env, "GREETING=hello-wren-wren") {
		t.Error("wrong environment")
	}
}

func TestAServerThatMisbehavesMidCallIsReplaced(t *testing.T) {
	t.Parallel()
	for tool, words := range map[string][]string{
		"exit": {"code 7", "out of cheese"}, "hang": {"no answer within 1 s"}, "flood": {"limit of 4 MiB"}, "line": {"limit of 32 MiB"},
	} {
		t.Run(tool, func(t *testing.T) {
			server := local("plain")
			if tool == "hang" {
				server.Timeout = 1
			}
			r := one(t, server)
			before := r.ok("s_pid", "{}")
			if r.fails("s_"+tool, "{}", words...); r.ok("s_pid", "{}") == before {
				t.Error("the server was not restarted")
			}
		})
	}
}

func TestCancellingACallKeepsAServerThatStillAnswers(t *testing.T) {
	r := one(t, local("plain"))
	before := r.ok("s_pid", "{}")
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := use(ctx, r.Tools(), "s_ignore", "{}"); !errors.Is(err, context.DeadlineExceeded) || r.ok("s_pid", "{}") != before {
		t.Error(err)
	}
}

func TestAServerThatStoppedReadingHoldsUpNeitherACallNorClose(t *testing.T) {
	r := one(t, local("plain"))
	r.ok("s_deaf", "{}")
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := use(ctx, r.Tools(), "s_pid", `{"a":"`+strings.Repeat("x", 1<<18)+`"}`); !errors.Is(err, context.DeadlineExceeded) {
		t.Error(err)
	}
	if r.Close(); !r.servers[0].snapshot().conn.child.gone() {
		t.Error("the server outlived Close")
	}
}

func TestChatterDoesNotSpoilACall(t *testing.T) {
	r := one(t, local("plain"))
	r.holds(r.ok("s_chatter", "{}"), "done")
}

func TestAStoppedServerKeepsItsToolsAndCanBeReconnected(t *testing.T) {
	r := one(t, local("plain"))
	r.fails("s_exit", "{}")
	r.until(func() bool { return r.Status()[0].State == Stopped })
	r.holds(r.Status()[0].Error+strings.Join(r.Status()[0].Tools, " "), "out of cheese", "s_pid")
	if err := r.Reconnect(t.Context(), "s"); err != nil || r.Status()[0].State != Connected || r.Reconnect(t.Context(), "other") == nil {
		t.Error(err, r.Status())
	}
}

func TestALongWaitForAServerIsExplained(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		notes := make(chan string, 2)
		pool := &Pool{life: t.Context(), opts: Options{Notify: func(text string, _ bool) { notes <- text }}}
		pool.servers = []*server{newServer(pool, "slow", Server{}), newServer(pool, "slower", Server{})}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if pool.Wait(ctx); len(notes) != 1 || <-notes != "Waiting for MCP server slow to start" {
			t.Error("want one note, about the first server")
		}
	})
}
