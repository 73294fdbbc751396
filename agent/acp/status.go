package acp

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"kicode/agent"
	"kicode/agent/host"
	"kicode/sessions"
)

// shown is what the client was last told, so that only changes are sent.
type shown struct {
	options  []sdk.SessionConfigOption
	settings settings
	mode     string
	todos    []sessions.Todo
	usage    sdk.SessionUsageUpdate
	commands []sdk.AvailableCommand
}

// settings are the values behind the options, which are much cheaper to compare than a list of models.
type settings struct{ baseURL, model, mode, variant, approval string }

func (s *session) showStatus(status agent.Status) {
	if now := (settings{status.BaseURL, status.Model, status.Mode, status.Variant, string(status.Approval)}); now != s.shown.settings {
		s.shown.settings = now
		s.showOptions()
	}
	if status.Mode != s.shown.mode {
		s.shown.mode = status.Mode
		s.send(sdk.SessionUpdate{CurrentModeUpdate: &sdk.SessionCurrentModeUpdate{CurrentModeId: sdk.SessionModeId(status.Mode)}})
	}
	if !slices.Equal(status.Todos, s.shown.todos) {
		s.shown.todos = status.Todos
		s.send(plan(status.Todos))
	}
	usage := sdk.SessionUsageUpdate{Used: int64(status.Context), Size: int64(status.Window)}
	if cost := status.Usage.Cost; cost != nil {
		usage.Cost = &sdk.Cost{Amount: *cost, Currency: "USD"}
	}
	if usage.Used > 0 && usage.Size > 0 && !reflect.DeepEqual(usage, s.shown.usage) {
		s.shown.usage = usage
		s.send(sdk.SessionUpdate{UsageUpdate: &usage})
	}
}

func plan(todos []sessions.Todo) sdk.SessionUpdate {
	entries := make([]sdk.PlanEntry, len(todos))
	for i, todo := range todos {
		entries[i] = sdk.PlanEntry{Content: todo.Text, Priority: sdk.PlanEntryPriorityMedium, Status: sdk.PlanEntryStatusPending}
		switch todo.Status {
		case "doing":
			entries[i].Status = sdk.PlanEntryStatusInProgress
		case "done":
			entries[i].Status = sdk.PlanEntryStatusCompleted
		}
	}
	return sdk.UpdatePlan(entries...)
}

// showTitle names a new session after its first prompt.
func (s *session) showTitle(item *sessions.Item) {
	if !s.untitled || item.Kind != sessions.Prompt {
		return
	}
	if title := strings.Join(strings.Fields(fmt.Sprintf("%.80s", typed(item))), " "); title != "" {
		s.untitled = false
		s.send(sdk.SessionUpdate{SessionInfoUpdate: &sdk.SessionSessionInfoUpdate{Title: sdk.PatchSet(title)}})
	}
}

// showCommands advertises the slash commands, and returns what is wrong with their files.
func (s *session) showCommands() (warnings []string) {
	if s.life.Err() != nil {
		return nil
	}
	own, warnings := s.live.Commands()
	own = slices.DeleteFunc(own, func(c host.Command) bool { return c.Name == compactCommand })
	compact := host.Command{Name: compactCommand, Description: "Shorten the conversation to free the model's window", Hint: "what to do next"}
	var commands []sdk.AvailableCommand
	for _, c := range slices.Insert(own, 0, compact) {
		commands = append(commands, sdk.AvailableCommand{Name: c.Name, Description: c.Description,
			Input: &sdk.AvailableCommandInput{Unstructured: &sdk.UnstructuredCommandInput{Hint: cmp.Or(c.Hint, "arguments")}}})
	}
	if !reflect.DeepEqual(commands, s.shown.commands) {
		s.shown.commands = commands
		s.send(sdk.SessionUpdate{AvailableCommandsUpdate: &sdk.SessionAvailableCommandsUpdate{AvailableCommands: commands}})
	}
	return warnings
}
