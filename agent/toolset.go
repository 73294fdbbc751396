package agent

import (
	"context"
	"fmt"
	"math"
	"slices"

	"kicode/tools"
)

// leanWindow is the largest window that gets only the core tools and the short prompt.
const leanWindow = 16 << 10

func (a *Agent) builtins(setup Setup) []tools.Tool {
	ws := setup.Workspace
	all := []tools.Tool{
		tools.Read(ws), tools.Glob(ws), tools.Grep(ws), tools.Write(ws), tools.Edit(ws), tools.Bash(ws),
		tools.Fetch(), a.jobTool(), a.composeTool(),
	}
	if a.place.depth < maxDepth {
		all = append(all, a.taskTool(setup.Harnesses))
	}
	if a.place.depth == 0 {
		all = append(all, a.todoTool())
	}
	if a.Questions {
		all = append(all, a.askTool())
	}
	return all
}

// offered returns the tools that suit a window.
func (a *Agent) offered(ctx context.Context, window int) []tools.Tool {
	setup := a.setup.Load()
	if window > leanWindow {
		return slices.Concat(setup.tools(), setup.External(ctx, window))
	}
	a.tellOnce(fmt.Sprintf("with a window of %dk tokens or less the model gets only the file tools and bash: "+
		"no MCP tools, subagents or fetch", leanWindow>>10))
	hasJobs := a.jobs.newest(func(j *job) bool { return j.id != "" }) != nil
	return slices.DeleteFunc(slices.Clone(setup.tools()), func(t tools.Tool) bool { return !t.Core && (t.Name != jobName || !hasJobs) })
}

// callable is more than is offered: models call by name what they found through
// search, and what they were offered before the window turned out to be small.
func (a *Agent) callable(ctx context.Context) []tools.Tool {
	setup := a.setup.Load()
	all := slices.Concat(setup.tools(), setup.External(ctx, max(setup.Model.Window(), leanWindow)))
	for _, tool := range setup.External(ctx, math.MaxInt32) {
		if !slices.ContainsFunc(all, func(t tools.Tool) bool { return t.Name == tool.Name }) {
			all = append(all, tool)
		}
	}
	return all
}

func namesOf(all []tools.Tool) []string {
	names := make([]string, len(all))
	for i, tool := range all {
		names[i] = tool.Name
	}
	return names
}
