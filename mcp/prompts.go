package mcp

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// Prompt is a server's prompt, offered as the slash command Name, which is server:prompt.
type Prompt struct {
	Name, Description, Server string
}

func commandName(server, prompt string) string {
	return strings.Join(strings.Fields(server+":"+prompt), "-")
}

// Prompts returns every server's prompts, by server and then by name.
func (p *Pool) Prompts() []Prompt {
	var all []Prompt
	for _, s := range p.servers {
		for _, prompt := range s.snapshot().prompts {
			all = append(all, Prompt{commandName(s.name, prompt.Name), shorten(prompt.Description, maxTitle), s.name})
		}
	}
	return all
}

// Expand returns the text of a prompt, given what the user typed after its name.
func (p *Pool) Expand(ctx context.Context, name, arguments string) (string, error) {
	for _, s := range p.servers {
		for _, prompt := range s.snapshot().prompts {
			if commandName(s.name, prompt.Name) == name {
				return s.expandPrompt(ctx, name, prompt, arguments)
			}
		}
	}
	return "", fmt.Errorf("no MCP server has the prompt /%s", name)
}

func (s *server) expandPrompt(ctx context.Context, name string, prompt *sdk.Prompt, typed string) (string, error) {
	var wanted, required []string
	for _, argument := range prompt.Arguments {
		if argument != nil {
			if wanted = append(wanted, argument.Name); argument.Required {
				required = append(required, argument.Name)
			}
		}
	}
	values, rest := assign(wanted, typed)
	for _, argument := range required {
		if values[argument] == "" {
			return "", fmt.Errorf("/%s needs %s; it takes: %s", name, argument, strings.Join(wanted, " "))
		}
	}
	result, err := request(ctx, s, func(ctx context.Context, conn *connection) (*sdk.GetPromptResult, error) {
		return conn.session.GetPrompt(ctx, &sdk.GetPromptParams{Name: prompt.Name, Arguments: values})
	})
	if err != nil {
		return "", err
	}
	var parts []string
	for _, message := range result.Messages {
		if message != nil {
			parts = append(parts, textOf(message.Content))
		}
	}
	text := strings.TrimSpace(strings.Join(append(parts, rest), "\n\n"))
	if text == "" {
		return "", fmt.Errorf("MCP server %s gave no text for /%s", s.name, name)
	}
	return text, nil
}

// assign fills arguments from typed text: by name=value, else in order, with
// the last one taking all that remains. It also returns what none of them took.
func assign(wanted []string, typed string) (values map[string]string, rest string) {
	values, wanted = map[string]string{}, slices.Clone(wanted)
	for rest = strings.TrimSpace(typed); rest != "" && len(wanted) > 0; {
		i := 0
		if name, value, ok := strings.Cut(rest, "="); ok && slices.Contains(wanted, name) {
			i, rest = slices.Index(wanted, name), value
		}
		value, after := firstWord(rest)
		if len(wanted) == 1 && after != "" {
			value, after = rest, ""
		}
		values[wanted[i]], rest = value, after
		wanted = slices.Delete(wanted, i, i+1)
	}
	return values, rest
}

// firstWord splits off a word, or a phrase in double quotes.
func firstWord(text string) (word, rest string) {
	if quoted, ok := strings.CutPrefix(text, `"`); ok {
		if word, rest, ok = strings.Cut(quoted, `"`); ok {
			return word, strings.TrimSpace(rest)
		}
	}
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		return text[:end], strings.TrimSpace(text[end:])
	}
	return text, ""
}
