package mock

import (
	"slices"
	"strings"
	"testing"

	"kicode/providers"
	"kicode/providers/chat"
	"kicode/providers/wire"
)

// turn plays one turn of the demo, and returns its calls and its answer.
func turn(t *testing.T, tool string, req *providers.Request, result string) (calls []string, answer string) {
	t.Helper()
	url, stop, err := Start(tool)
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	model := chat.New(providers.Route{BaseURL: url}, wire.Options{})
	req.Messages = append(req.Messages, &providers.Message{Role: providers.User, Text: "go"})
	for range 5 {
		reply, err := model.Stream(t.Context(), *req, func(providers.Delta) {})
		if err != nil {
			t.Fatal(err)
		}
		req.Messages = append(req.Messages, &reply.Message)
		if len(reply.Message.Calls) == 0 {
			return calls, reply.Message.Text
		}
		call := reply.Message.Calls[0]
		calls = append(calls, call.Name+call.Problem)
		req.Messages = append(req.Messages, &providers.Message{Role: providers.Tool, CallID: call.ID, Text: result})
	}
	t.Fatalf("the turn did not end: %q", calls)
	return nil, ""
}

func offering(names ...string) *providers.Request {
	var req providers.Request
	for _, name := range names {
		req.Tools = append(req.Tools, providers.ToolSpec{Name: name})
	}
	return &req
}

func TestEveryTurnUsesItsToolAndSaysThatItIsScripted(t *testing.T) {
	for tool, want := range map[string][]string{
		"": {"glob", "read"}, "read": {"glob", "read"}, "write": {"write"}, "edit": {"write", "edit"},
		"glob": {"glob"}, "grep": {"grep"}, "bash": {"bash"}, "mcp": {"docs__find"}, "none": nil,
	} {
		req := offering("read", "glob", "grep", "write", "edit", "bash", "docs__find")
		for range 2 {
			if calls, answer := turn(t, tool, req, "a.png\nREADME.md"); !slices.Equal(calls, want) || !strings.Contains(answer, "scripted demo") {
				t.Errorf("%q: called %q and said %q", tool, calls, answer)
			}
		}
	}
}

func TestTheDemoStopsWhenItCannotGoOn(t *testing.T) {
	for _, test := range []struct {
		tool, result string
		req          *providers.Request
		want         []string
	}{
		{"", "No files match.", offering("glob", "read"), []string{"glob"}},
		{"edit", "Error: refused", offering("write", "edit"), []string{"write"}},
		{"bash", "", offering(), nil},
	} {
		if calls, _ := turn(t, test.tool, test.req, test.result); !slices.Equal(calls, test.want) {
			t.Errorf("%q: called %q, want %q", test.tool, calls, test.want)
		}
	}
}

func TestTheFileReadIsTheOneThatSaysMost(t *testing.T) {
	if got := pickFile("docs/README.md\nmain.go\nlogo.png\ngo.mod"); got != "go.mod" {
		t.Errorf("got %q", got)
	}
}

func TestAnUnknownToolIsRefused(t *testing.T) {
	const want = `MOCK_TOOL is "raed"; use one of read, write, edit, glob, grep, bash, mcp, none`
	if _, _, err := Start("raed"); err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}
