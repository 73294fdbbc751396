package mock

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
)

const (
	// demoFile is the only file that the demo changes.
	demoFile = "kicode-demo.txt"
	intro    = "**This is a scripted demo, not a model.** It does the same whatever you ask.\n\n"
	outro    = "For real answers, run `kicode` and use `/connect` to choose an endpoint."
)

// move is one reply: a call, or else the answer.
type move struct{ text, tool, args string }

// plan needs no state, since the history says how far the turn has come.
func plan(tool string, request Request) move {
	done, last := thisTurn(request.Messages)
	next := move{}
	if !strings.HasPrefix(last, "Error:") && request.ToolChoice != "none" {
		next = nextCall(tool, request.ToolNames(), len(done), last)
	}
	if slices.Contains(request.ToolNames(), next.tool) {
		return next
	}
	if len(done) == 0 {
		return move{text: intro + "No tool was called. " + outro}
	}
	return move{text: intro + "The tools ran for real:\n\n" + strings.Join(done, "") + "\nThe last result begins:\n\n" + excerpt(last) + outro}
}

// thisTurn lists the calls since the last answer, and gives the latest result.
func thisTurn(messages []Message) (done []string, last string) {
	for _, message := range messages {
		switch {
		case message.Role == "tool":
			last = string(message.Text)
		case message.Role == "assistant" && len(message.Calls) == 0:
			done, last = nil, ""
		}
		for _, call := range message.Calls {
			done = append(done, fmt.Sprintf("- **%s** `%s`\n", call.Function.Name, call.Function.Arguments))
		}
	}
	return done, last
}

func nextCall(tool string, offered []string, step int, last string) move {
	switch tool = cmp.Or(tool, "read"); {
	case step == 0 && (tool == "read" || tool == "glob"):
		return move{tool: "glob", args: `{"pattern":"*"}`}
	case step == 1 && tool == "read":
		if file := pickFile(last); file != "" {
			return move{tool: "read", args: `{"path":` + quote(file) + `,"limit":40}`}
		}
	case step == 0 && (tool == "write" || tool == "edit"):
		return move{tool: "write", args: `{"path":"` + demoFile + `","content":"Written by the kicode demo.\nDelete this file when you like.\n"}`}
	case step == 1 && tool == "edit":
		return move{tool: "edit", args: `{"path":"` + demoFile + `","old_string":"Written","new_string":"Edited"}`}
	case step == 0 && tool == "grep":
		return move{tool: "grep", args: `{"pattern":"TODO|FIXME"}`}
	case step == 0 && tool == "bash":
		return move{tool: "bash", args: `{"command":"echo hello from the kicode demo"}`}
	case step == 0 && tool == "mcp":
		if i := slices.IndexFunc(offered, func(name string) bool { return strings.Contains(name, "_") }); i >= 0 {
			return move{tool: offered[i], args: "{}"} // no built-in has an underscore
		}
	}
	return move{}
}

// pickFile chooses from glob's result the file that says most about a project, and is surely text.
func pickFile(listing string) string {
	patterns := []string{"readme*", "go.mod", "package.json", "*.toml", "*.md", "*.txt", "*.go", "*.py", "*.[jt]s", "*.rs", "*.[ch]", "*.json", "*.sh"}
	files := strings.Split(listing, "\n")
	for _, folders := range []string{"", "*/", "*/*/"} {
		for _, pattern := range patterns {
			for _, file := range files {
				if matched, _ := path.Match(folders+pattern, strings.ToLower(file)); matched {
					return file
				}
			}
		}
	}
	return ""
}

func excerpt(result string) string {
	const maxLines, maxWidth = 6, 100
	lines := strings.SplitN(strings.TrimRight(result, "\n"), "\n", maxLines+1)
	var out strings.Builder
	for _, line := range lines[:min(len(lines), maxLines)] {
		fmt.Fprintf(&out, "%.*s\n", maxWidth, line)
	}
	fence := "```"
	for strings.Contains(out.String(), fence) {
		fence += "`"
	}
	return fence + "\n" + out.String() + fence + "\n\n"
}
