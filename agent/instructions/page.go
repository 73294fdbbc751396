package instructions

import (
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"
)

// page is a Markdown file split at the end of its front matter.
type page struct {
	front []string
	body  string
}

func split(text string) page {
	var front []string
	read := 0
	for line := range strings.Lines(text) {
		fence := strings.TrimRight(line, " \t\n") == "---"
		switch {
		case read == 0 && !fence:
			return page{body: text}
		case read > 0 && fence:
			return page{front[1:], strings.TrimSpace(text[read+len(line):])}
		}
		front, read = append(front, line), read+len(line)
	}
	return page{body: text}
}

// field returns a value of the front matter as one line. Each is parsed alone,
// and taken as written if it is not a YAML string, since values such as
// "Use when: asked" and "[file] [line]" are common.
func (p page) field(name string) string {
	for i, line := range p.front {
		key, value, _ := strings.Cut(line, ":")
		if !strings.EqualFold(strings.Trim(strings.TrimRight(key, " "), `"'`), name) {
			continue
		}
		lines := []string{value}
		for _, next := range p.front[i+1:] {
			if endsValue(next) {
				break
			}
			lines = append(lines, next)
		}
		value = strings.Join(lines, " ") // YAML wants wrapped lines indented
		var parsed struct{ Value string }
		if yaml.Unmarshal([]byte("value: "+value), &parsed) == nil {
			return oneLine(parsed.Value)
		}
		if strings.Trim(lines[0], "|>+- \t\n") == "" { // a block that is indented unevenly, or with tabs
			value = value[len(lines[0]):]
		}
		return oneLine(value)
	}
	return ""
}

// endsValue reports whether a line is a comment or starts another field.
func endsValue(line string) bool {
	key, rest, found := strings.Cut(line, ":")
	key = strings.TrimRight(key, " ")
	return line[0] == '#' || found && !strings.ContainsFunc(key, unicode.IsSpace) && !strings.HasPrefix(rest, "//")
}

const maxDescription = 1024

func oneLine(text string) string {
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	if runes := []rune(text); len(runes) > maxDescription {
		return string(runes[:maxDescription]) + "…"
	}
	return text
}

// oneWord makes a name that can be typed after a slash.
func oneWord(name string) string { return strings.ReplaceAll(oneLine(name), " ", "-") }
