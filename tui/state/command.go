package state

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"kicode/tui/editor"
)

// Command is one row of the table behind the palette, /help and dispatch.
type Command struct {
	Name    string
	Aliases []string
	// Args hints at what follows the name: <required> or [optional].
	Args string
	Help string
	// WhileBusy commands cannot disturb a turn, and so may run during one.
	WhileBusy bool
	// Secret commands have their argument hidden as it is typed, and never reach the history.
	Secret bool
	Run    func(s *State, args string)
}

// commandTable is every command, by name. A feature adds its group here.
func commandTable() []Command {
	table := slices.Concat(
		coreCommands(),
		setupCommands(),
		sessionCommands(),
		clipboardCommands(),
		rosterCommands(),
	)
	slices.SortFunc(table, func(a, b Command) int { return cmp.Compare(a.Name, b.Name) })
	return table
}

// IsCommand reports whether a word, without its slash, names one of the UI's commands.
func IsCommand(name string) bool {
	_, ok := (&State{commands: commandTable()}).command(name)
	return ok
}

func (s *State) command(name string) (Command, bool) {
	name = strings.ToLower(name)
	i := slices.IndexFunc(s.commands, func(c Command) bool { return c.Name == name || slices.Contains(c.Aliases, name) })
	if i < 0 {
		return Command{}, false
	}
	return s.commands[i], true
}

// Usage is the command as it is typed, with its hint.
func (c Command) Usage() string { return strings.TrimSpace("/" + c.Name + " " + c.Args) }

func (c Command) needsArgs() bool { return strings.HasPrefix(c.Args, "<") }

// slashWord splits a line that starts with a slash into the word after it and the rest.
func slashWord(line string) (word, rest string, ok bool) {
	if word, ok = strings.CutPrefix(line, "/"); !ok {
		return "", "", false
	}
	if end := strings.IndexFunc(word, unicode.IsSpace); end >= 0 {
		return word[:end], word[end:], true
	}
	return word, "", true
}

// dispatch deals with a draft that is meant as a command, and reports whether it was one.
func (s *State) dispatch(draft editor.Draft) bool {
	if !strings.HasPrefix(draft.Shown(), "/") {
		return false
	}
	word, rest, _ := slashWord(draft.Expanded())
	command, ok := s.command(word)
	if !ok {
		return s.unknownCommand(word)
	}
	if args := strings.TrimSpace(rest); s.mayRun(command, args) {
		s.takeDraft(!command.Secret)
		command.Run(s, args)
	}
	return true
}

// mayRun says why not, if a command cannot run now.
func (s *State) mayRun(command Command, args string) bool {
	switch {
	case !command.WhileBusy && s.Tab().Busy():
		s.Refuse(command.busyReason())
	case args == "" && command.needsArgs():
		s.Refuse("usage: " + command.Usage())
	default:
		return true
	}
	return false
}

func (c Command) busyReason() string { return "/" + c.Name + " must wait for the turn to end" }

// unknownCommand answers a slash word that names no command, and reports
// whether it did. What looks like a path is left to be sent as a prompt.
func (s *State) unknownCommand(word string) bool {
	if word == "" || strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && r != '-' }) {
		return false
	}
	s.Refuse("no command /" + word + "; a space before it sends it as text")
	return true
}

// Shown returns the draft as it may be drawn: with a secret argument hidden.
func (s *State) Shown() *editor.Editor {
	draft := &s.Tab().Draft
	if word, rest, ok := slashWord(draft.Text()); ok && rest != "" {
		if command, _ := s.command(word); command.Secret {
			return draft.Masked(len(draft.Text()) - len(strings.TrimLeftFunc(rest, unicode.IsSpace)))
		}
	}
	return draft
}

// OpenPalette lists the commands in a panel, and leaves the draft alone.
func (s *State) OpenPalette() {
	var rows []Row
	for _, command := range s.commands {
		row := Row{Label: command.Usage(), Detail: command.Help, Keywords: strings.Join(command.Aliases, " "), Value: command}
		if !command.WhileBusy && s.Tab().Busy() {
			row.Disabled = command.busyReason()
		}
		rows = append(rows, row)
	}
	s.Choose(&List{Title: "Commands", OnChoose: func(s *State, row Row) {
		command := row.Value.(Command)
		if draft := &s.Tab().Draft; command.needsArgs() {
			draft.Replace(0, 0, "/"+command.Name+" ")
			draft.Do(editor.LineEnd)
		} else if s.mayRun(command, "") {
			command.Run(s, "")
		}
	}}, rows)
}
