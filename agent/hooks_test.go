package agent_test

import (
	"strings"
	"testing"

	"kicode/agent"
	"kicode/agent/host/hosttest"
	"kicode/providers/mock/script"
	"kicode/tools/verify"
)

func TestHooksMatchAsPeopleWriteThem(t *testing.T) {
	p := hosttest.New(t, script.Call("write", args("path", "src/a.txt", "content", "x")), bash("touch marker"), done)
	p.Configure(`"hooks": {
		"beforeTool": [{"match": "Edit | Bash", "command": "echo vetoing; exit 1"}],
		"afterEdit": [{"match": "./src/*.txt", "command": "echo linting; exit 1"}]}`)
	start(t, p, yes).turn("go", agent.StopAnswered)
	verify.InOrder(t, words(p.Last()), "exited with 1\nlinting", "exited with 1\nvetoing")
	equal(t, "the marker", p.Read("marker"), hosttest.Missing)
}

func TestAHookThatTimesOutIsHeardAsFarAsItGot(t *testing.T) {
	p := hosttest.New(t, bash("true"), done)
	p.Configure(`"hooks": {"beforeTool": [{"command": "expr 40 + 2; sleep 600", "timeout": 1}]}`)
	start(t, p, yes).turn("go", agent.StopAnswered)
	verify.InOrder(t, lastWords(p.Last()), "within 1s\n42")
}

func TestComplaintsOfAScriptsEditsReachTheModelOnce(t *testing.T) {
	p := hosttest.New(t, script.Call("compose", args("script", `write(path="quiet", content="x")`+"\n"+`print(write(path="loud", content="x"))`)), done)
	p.Configure(`"hooks": {"afterEdit": [{"command": "echo \"bad:${KICODE_FILE##*/}\"; exit 1"}]}`)
	start(t, p, yes).turn("go", agent.StopAnswered)
	result := lastWords(p.Last())
	equal(t, "complaints", [2]int{strings.Count(result, "bad:quiet"), strings.Count(result, "bad:loud")}, [2]int{1, 1})
}
