package host

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"kicode/agent"
	"kicode/agent/instructions"
)

// Command is a slash command of the user's own: a Markdown file, a skill or an MCP prompt.
type Command struct {
	Name, Description, Hint string

	expand func(ctx context.Context, arguments string) (string, error)
}

// Commands lists the user's own commands, and the files that could not be used. It reads the disk.
func (s *Session) Commands() (commands []Command, warnings []string) {
	add := func(c Command) {
		if !slices.ContainsFunc(commands, func(other Command) bool { return other.Name == c.Name }) {
			commands = append(commands, c)
		}
	}
	dir, canRead := s.Status().Dir, s.canRead()
	files, warnings := instructions.Commands(s.host.home, dir, canRead)
	for _, file := range files {
		add(Command{file.Name, file.Description, file.Hint,
			func(_ context.Context, arguments string) (string, error) { return file.Expand(arguments) }})
	}
	// Problems with skills are told when the system prompt is made.
	skills, _ := instructions.Skills(s.host.home, dir, canRead)
	for _, skill := range skills {
		add(Command{skill.Name, skill.Description, "", func(_ context.Context, arguments string) (string, error) {
			body, err := skill.Body()
			return fmt.Sprintf("Use the skill %s, whose files are in %s:\n\n%s\n\n%s", skill.Name, skill.Dir, body, arguments), err
		}})
	}
	pool := s.MCP()
	for _, prompt := range pool.Prompts() {
		add(Command{prompt.Name, prompt.Description, "",
			func(ctx context.Context, arguments string) (string, error) {
				return pool.Expand(ctx, prompt.Name, arguments)
			}})
	}
	return commands, warnings
}

// Expand turns a line that starts with one of Commands into its prompt. Any other line is a prompt as it is.
func (s *Session) Expand(ctx context.Context, line string) (prompt agent.Prompt, found bool, err error) {
	name, arguments, ok := SplitCommand(line)
	if !ok {
		return agent.Prompt{Text: line}, false, nil
	}
	command, found := s.command(name)
	if !found && s.AwaitServers(ctx) {
		command, found = s.command(name)
	}
	if !found {
		return agent.Prompt{Text: line}, false, nil
	}
	text, err := command.expand(ctx, arguments)
	return agent.Prompt{Text: text, Shown: line}, true, err
}

func (s *Session) command(name string) (Command, bool) {
	commands, _ := s.Commands()
	if i := slices.IndexFunc(commands, func(c Command) bool { return strings.EqualFold(c.Name, name) }); i >= 0 {
		return commands[i], true
	}
	return Command{}, false
}

// AwaitServers gives MCP servers their time to connect and add to Commands. It reports whether there are any.
func (s *Session) AwaitServers(ctx context.Context) bool {
	servers := s.servers()
	servers.await(ctx)
	return len(servers.declared) > 0
}

// SplitCommand takes "/name arguments" apart. A path such as /usr/bin is not a command.
func SplitCommand(line string) (name, arguments string, ok bool) {
	name, ok = strings.CutPrefix(line, "/")
	if end := strings.IndexFunc(name, unicode.IsSpace); end >= 0 {
		name, arguments = name[:end], strings.TrimSpace(name[end:])
	}
	return name, arguments, ok && name != "" && !strings.Contains(name, "/")
}
