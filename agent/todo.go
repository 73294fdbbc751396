package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"kicode/sessions"
	"kicode/tools"
)

const (
	todoName = "todo"
	maxTodos = 50
)

type todoArgs struct {
	Todos []struct {
		Text   string `json:"text" alias:"content title task step"`
		Status string `json:"status,omitempty" doc:"pending, doing or done"`
	} `json:"todos" alias:"items plan"`
}

func (args todoArgs) list() []sessions.Todo {
	todos := make([]sessions.Todo, len(args.Todos))
	for i, todo := range args.Todos {
		todos[i] = sessions.Todo{Text: headline(todo.Text), Status: "pending"}
		switch strings.ToLower(todo.Status) {
		case "doing", "in_progress", "in-progress", "in progress", "active":
			todos[i].Status = "doing"
		case "done", "completed", "complete", "cancelled":
			todos[i].Status = "done"
		}
	}
	return todos
}

func (a *Agent) todoTool() tools.Tool {
	return todoTool(func(todos []sessions.Todo) error {
		for i := range todos {
			todos[i].Text = a.redact(todos[i].Text)
		}
		return a.Update(func(s *sessions.State) { s.Todos = todos })
	})
}

func todoTool(keep func([]sessions.Todo) error) tools.Tool {
	return tools.Define(todoName, "Replace your checklist. Only for long work.", func(args todoArgs) (*tools.Action, error) {
		if len(args.Todos) > maxTodos {
			return nil, fmt.Errorf("keep the list to %d items", maxTodos)
		}
		todos := args.list()
		open := slices.DeleteFunc(slices.Clone(todos), func(t sessions.Todo) bool { return t.Status == "done" })
		progress := fmt.Sprintf("%d of %d done", len(todos)-len(open), len(todos))
		return &tools.Action{Kind: tools.KindInternal, Run: func(context.Context, tools.Runtime) (tools.Result, error) {
			return tools.Result{Text: progress, Outcome: progress}, keep(todos)
		}}, nil
	}).Named("todowrite", "todos", "update_plan")
}

// latestTodos replays the last list that the model wrote among items.
func latestTodos(items []*sessions.Item) (todos []sessions.Todo, found bool) {
	only := []tools.Tool{todoTool(func(list []sessions.Todo) error { todos = list; return nil })}
	for _, item := range slices.Backward(items) {
		if item.Kind != sessions.Reply {
			continue
		}
		for _, made := range slices.Backward(item.Message.Calls) {
			if c := prepare(only, made, 0); c.err == nil {
				_, err := c.action.Run(context.Background(), tools.Runtime{})
				return todos, err == nil
			}
		}
	}
	return nil, false
}
