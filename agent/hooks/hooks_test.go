package hooks

import (
	"runtime"
	"strings"
	"testing"

	"kicode/agent/config"
	"kicode/providers/secrets"
	"kicode/tools"
)

func TestAHookReadsTheCommandAsItIsWritten(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the hook is a POSIX command")
	}
	h := Hooks{Config: config.Hooks{BeforeTool: []config.Hook{{Command: "cat; exit 1"}}},
		Workspace: &tools.Workspace{Dir: t.TempDir(), OutputDir: t.TempDir(), Keys: &secrets.Keys{}}}
	const args = `{"command":"ls","command":"a \u0026& b <c >d"}`
	err := h.BeforeTool(t.Context(), "bash", []byte(args), &tools.Action{Command: "a && b <c >d", Reads: []string{"caf\xe9"}})
	const want = `{"event":"beforeTool","tool":"bash","arguments":{"command":"ls","command":"a && b <c >d"},"command":"a && b <c >d","file":"caf` + "\uFFFD\"}"
	if err == nil || !strings.HasSuffix(err.Error(), want) {
		t.Errorf("got %v", err)
	}
}
