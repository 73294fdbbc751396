package acp

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"kicode/agent/host/hosttest"
	"kicode/providers/mock/script"
	"kicode/sessions"
	"kicode/tools/verify"
)

func needsShell(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a POSIX shell")
	}
}

// held answers with step once release is closed.
func held(step script.Step) (_ script.Step, reached, release chan struct{}) {
	reached, release = make(chan struct{}), make(chan struct{})
	return func(w http.ResponseWriter, r script.Request) {
		close(reached)
		<-release
		step(w, r)
	}, reached, release
}

func TestAnEditIsApprovedByItsDiff(t *testing.T) {
	edit := script.Call("edit", `{"path":"a.txt","old_string":"two","new_string":"2"}`)
	e := begin(t, script.Call("read", `{"path":"a.txt"}`), edit, script.Say("no"), edit, script.Say("yes"))
	e.Write("a.txt", "one\ntwo\n")
	for _, e.choose = range []string{"an option never offered", "once"} {
		verify.Equal(t, e.Read("a.txt"), "one\ntwo\n")
		verify.Equal(t, e.prompt("go"), endTurn)
		contains(t, e.await("session/request_permission"), `"oldText":"one\ntwo\n"`, `"newText":"one\n2\n"`, "Allow edit(**) for this session")
		e.story()
	}
	verify.Equal(t, e.Read("a.txt"), "one\n2\n")
}

func TestAlwaysCoversOnlyItsRule(t *testing.T) {
	needsShell(t)
	bash := func(command string) script.Step { return script.Call("bash", `{"command":"`+command+`"}`) }
	e := begin(t, bash("touch a"), bash("touch a"), bash("mkdir b"), script.Say("done"))
	e.choose = "session"
	e.prompt("go")
	asked := slices.DeleteFunc(e.heard, func(m message) bool { return m.Method != "session/request_permission" })
	verify.Equal(t, len(asked), 2)
	contains(t, asked[0].line, "Allow bash(touch", `"rawInput":{"command":"touch a"}`)
}

func TestASubagentsApprovalHasACardOfItsOwn(t *testing.T) {
	e := begin(t, script.Call("task", `{"prompt":"write","name":"Scribe"}`), script.Call("write", `{"path":"a","content":"x"}`), script.Say("done"))
	e.choose = "once"
	e.prompt("go")
	contains(t, e.story(), "tool_call pending Scribe: write a\ntool_call_update completed")
	verify.Equal(t, e.Read("a"), "x")
}

func TestCancel(t *testing.T) {
	e := begin(t, script.Hang("so far"), script.Call("write", `{"path":"a","content":"x"}`), script.Say("next"))
	id := e.send("session/prompt", words("go"))
	e.await("so far")
	verify.Equal(t, e.call(methodSteering, words("and this")), `{"outcome":"injected"}`)
	e.cancel()
	verify.Equal(t, e.reply(id), cancelled)
	contains(t, e.story(), "send it again if it still applies: and this", "turn cancelled")

	id = e.send("session/prompt", words("write"))
	e.await("session/request_permission")
	e.cancel()
	verify.Equal(t, e.reply(id), cancelled)
	e.await("$/cancel_request")
	verify.Equal(t, e.Read("a"), hosttest.Missing)

	e.cancel()
	verify.Equal(t, e.prompt("go on"), endTurn)

	e.Play(script.Hang())
	for _, text := range []string{"at once", "/unknown at once", "/compact at once"} {
		id = e.send("session/prompt", words(text))
		e.cancel()
		verify.Equal(t, e.reply(id), cancelled)
	}
}

func TestHangingUpEndsTheTurnAndKeepsIt(t *testing.T) {
	e := begin(t, script.Hang("so far"))
	id := e.send("session/prompt", words("go"))
	e.await("so far")
	e.hangUp()
	verify.Equal(t, e.reply(id), cancelled)
	log, err := sessions.NewStore(e.Home, e.Dir).Open(e.session)
	e.must(err)
	defer log.Close()
	items, err := log.History()
	e.must(err)
	contains(t, items[1].Message.Text, "so far")
}

func TestSteering(t *testing.T) {
	first, reached, release := held(script.Say("first"))
	e := begin(t, first, script.Say("second"))
	verify.Equal(t, e.call(methodSteering, words("too early")), `{"outcome":"promptRequired"}`)
	id := e.send("session/prompt", words("go"))
	<-reached
	second := e.send("session/prompt", words("also"))
	verify.Equal(t, e.call(methodSteering, words("use tabs")), `{"outcome":"injected"}`)
	close(release)
	verify.Equal(t, e.reply(id)+e.reply(second), endTurn+endTurn)
	contains(t, e.told(), "use tabs")
	verify.Equal(t, e.story(), "agent_message: firstsecond")
}

func TestABackgroundResultArrivesBetweenPrompts(t *testing.T) {
	needsShell(t)
	e := begin(t, script.Call("bash", `{"command":"until [ -e go ]; do sleep 0.01; done; echo juniper","background":true}`),
		script.Say("started"), script.Say("it has ended"))
	e.choose = "once"
	verify.Equal(t, e.prompt("go"), endTurn)
	e.Write("go", "")
	contains(t, e.await(`"toolCallId":"report-`), "juniper", `"status":"completed"`)
	e.await("it has ended")
}

func TestARunningCommandShowsItsOutput(t *testing.T) {
	needsShell(t)
	e := begin(t, script.Call("bash", `{"command":"echo $((6*7))x; sleep 60"}`))
	e.choose = "once"
	e.send("session/prompt", words("go"))
	contains(t, e.await("42x"), "tool_call_update")
}

func TestHowATurnEnds(t *testing.T) {
	e := connect(t, script.Error(401, "bad key"))
	e.Configure(`"maxTurns": 1`)
	e.open(e.Dir)
	contains(t, e.prompt("go"), "-32603", "bad key")

	e = connect(t, script.WithUsage(1000, 10, script.Call("todo", `{"todos":[{"text":"dig","status":"doing"}]}`)))
	e.Configure(`"maxTurns": 1`)
	e.open(e.Dir)
	verify.Equal(t, e.prompt("go"), `{"stopReason":"max_turn_requests"}`)
	contains(t, e.await(`"sessionUpdate":"plan"`), `"content":"dig"`, `"status":"in_progress"`)
	contains(t, e.await("usage_update"), `"size":128000`)
}

func TestCommands(t *testing.T) {
	e := connect(t, script.Say("ok"))
	e.Write(".kicode/commands/greet.md", "---\ndescription: Say hello\n---\nGreet $ARGUMENTS warmly")
	e.open(e.Dir)
	verify.Equal(t, e.heard[0].Method, "") // the reply is first
	contains(t, e.await("available_commands_update"), `"name":"compact"`, `"description":"Say hello"`)
	for typed, want := range map[string]string{"/greet Ada": "Greet Ada warmly", "/compact then this": "then this",
		"/compactness": "/compactness", " /compact": " /compact", "/usr/bin is full": "/usr/bin is full"} {
		verify.Equal(t, e.prompt(typed), endTurn)
		verify.Equal(t, e.told(), want)
	}
	verify.Equal(t, e.prompt("/compact"), endTurn)
	verify.Equal(t, len(e.Requests()), 5)
}

func image(size int) object {
	return object{"type": "image", "mimeType": "image/png",
		"data": base64.StdEncoding.EncodeToString([]byte("\x89PNG\r\n\x1a\n" + strings.Repeat("\x00", size)))}
}

func TestContentBlocks(t *testing.T) {
	e := begin(t, script.Say("ok"))
	e.Write("my notes.txt", "one\ntwo\nthree\n")
	e.Write(".env", "TOKEN=hidden")
	uri := func(name, fragment string) string {
		return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(filepath.Join(e.Dir, name)), "/"), Fragment: fragment}).String()
	}
	verify.Equal(t, e.prompt("not @.env but", image(8),
		object{"type": "resource_link", "name": "notes", "uri": uri("my notes.txt", "L2:2")},
		object{"type": "resource_link", "name": "site", "uri": "https://example.com/a"},
		object{"type": "resource", "resource": object{"uri": uri("b.go", ""), "text": "unsaved"}}), endTurn)
	contains(t, e.told(), `not @.env but @"my notes.txt"#L2-2 https://example.com/a @b.go`, "<context for=\"@b.go\">\nunsaved\n", `lines="2-2"`, "two")
	verify.Equal(t, strings.Contains(e.told(), "hidden") || strings.Contains(e.told(), "three"), false)
	contains(t, string(e.Last().Body), "data:image/png;base64,iVBOR")

	contains(t, e.prompt("many", slices.Repeat([]any{image(8)}, 9)...), "-32602 a prompt takes 8 attachments")
	contains(t, e.prompt("bad", object{"type": "image", "mimeType": "image/png", "data": "!"}), "not valid base64")
	if !testing.Short() {
		contains(t, e.prompt("large", image(10<<20)), "over the limit of 10 MiB")
	}
}

func TestALinkedFileIsNoWayToAPrivateOne(t *testing.T) {
	e := connect(t, script.Say("ok"))
	diary, cwd := filepath.Join(filepath.Dir(e.Dir), "diary"), e.Dir+"-link"
	e.Write(diary, "dear diary")
	e.Write(".env", "TOKEN=hidden")
	e.Write("notes", "plain")
	for link, target := range map[string]string{cwd: e.Dir, e.Dir + "/outside.md": diary, e.Dir + "/secret.md": ".env", e.Dir + "/inside.md": "notes"} {
		if err := os.Symlink(target, link); err != nil {
			t.Skip(err)
		}
	}
	e.open(cwd)
	mention := func(path string) string {
		uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
		return e.prompt("see", object{"type": "resource_link", "name": "file", "uri": uri.String()})
	}
	for _, dir := range []string{cwd, e.Dir} {
		contains(t, mention(dir+"/outside.md"), "@outside.md is a link to")
		contains(t, mention(dir+"/secret.md"), "@secret.md is a link to")
		verify.Equal(t, mention(dir+"/inside.md"), endTurn)
		contains(t, e.told(), "@inside.md", "plain")
	}
	verify.Equal(t, mention(diary), endTurn)
	contains(t, e.told(), "dear diary")
}

func TestHunksAndFences(t *testing.T) {
	got, err := json.Marshal(append(hunks("/a", "@@ -1,2 +1,2 @@\n a\n-b\n+@@ c\n@@ -9 +9 @@\n-x\n\\ No newline at end of file\n+y\n"), fenced("```go\n")))
	verify.Equal(t, err, nil)
	contains(t, string(got), `"newText":"a\n@@ c\n","oldText":"a\nb\n"`, `"newText":"y\n","oldText":"x\n"`, "\"````\\n```go\\n````\"")
}

func TestTheAgentDoesNotWaitForAClientThatIsNotReading(t *testing.T) {
	var pieces []string
	for i := range 2000 {
		pieces = append(pieces, fmt.Sprint(i, " "))
	}
	last, reached, release := held(script.Say("end"))
	calls := script.Call(slices.Repeat([]string{"glob", `{"pattern":"*"}`}, unread)...)
	e := begin(t, calls, script.CutOff(pieces...), last)
	e.send("session/prompt", words("go"))
	<-reached
	close(release)
	e.await("end_turn")
	contains(t, e.story(), strings.Join(pieces, ""))
}
