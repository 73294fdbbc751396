package instructions

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Command is a prompt kept in a Markdown file and sent by typing /Name.
type Command struct {
	Name, Description string
	Hint              string // what arguments it takes

	path string
	from source
}

// Commands lists the project's commands and the user's by name. A project's wins over the user's.
func Commands(home, dir string, canRead func(path string) bool) (commands []Command, warnings []string) {
	var found listing[Command]
	for _, shelf := range shelves(home, dir, "commands", canRead) {
		findCommands(&found, shelf.source, shelf.path, "")
	}
	return found.items, found.warnings
}

// findCommands names git/commit.md "git:commit".
func findCommands(found *listing[Command], from source, folder, prefix string) {
	for _, entry := range found.entries(from, folder) {
		path, extension := filepath.Join(folder, entry.Name()), filepath.Ext(entry.Name())
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			findCommands(found, from, path, prefix+entry.Name()+":")
			continue
		}
		if !strings.EqualFold(extension, ".md") {
			continue
		}
		page, ok := found.open(from, path)
		if !ok || page.body == "" {
			continue
		}
		name := strings.ToLower(oneWord(prefix + strings.TrimSuffix(entry.Name(), extension)))
		opening, _, _ := strings.Cut(page.body, "\n")
		description := cmp.Or(page.field("description"), oneLine(strings.TrimLeft(opening, "# ")))
		found.add(name, Command{name, description, page.field("argument-hint"), path, from})
	}
}

// Expand reads the command as it is now and fills in $ARGUMENTS and $1 to $9.
// If it has none of those, the arguments follow it.
func (c Command) Expand(arguments string) (string, error) {
	text, err := c.from.read(c.path)
	if err != nil {
		return "", err
	}
	arguments = strings.TrimSpace(arguments)
	words := regexp.MustCompile(`"([^"]*)"|'([^']*)'|(\S+)`).FindAllStringSubmatch(arguments, 9)
	used := false
	// One pass, so that a "$1" inside an argument stays as it is. "$100" and "$5.50" are prices.
	prompt := regexp.MustCompile(`\$(ARGUMENTS|[1-9]([.,]?[0-9])*)`).ReplaceAllStringFunc(split(text).body, func(mark string) string {
		if mark == "$ARGUMENTS" {
			used = true
			return arguments
		}
		if len(mark) > len("$1") {
			return mark
		}
		used = true
		if n := int(mark[1] - '1'); n < len(words) {
			return strings.Join(words[n][1:], "")
		}
		return ""
	})
	if !used && arguments != "" {
		prompt += "\n\n" + arguments
	}
	return prompt, nil
}
