// Package local is what the UI asks of the user's machine: dropped paths, file dialogs,
// their editor, the list of files and the branch. Its calls belong off the key path.
package local

import (
	"context"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"kicode/agent/attach"
	"kicode/tools"
	"kicode/tui/desktop"
)

// maxDrop spares a long paste from being looked at.
const maxDrop = 64 << 10

// Dropped reports whether a paste is nothing but the paths of supported media
// files, which is how terminals deliver a drop. The paths come back absolute.
func Dropped(paste, dir string) ([]string, bool) { return droppedOn(desktop.Here(), paste, dir) }

func droppedOn(d desktop.Desktop, paste, dir string) ([]string, bool) {
	if len(paste) > maxDrop {
		return nil, false
	}
	paste = strings.TrimPrefix(strings.TrimSpace(paste), "& ") // PowerShell's call operator, which VS Code adds
	// Some terminals and file managers give a path a line, with no quoting.
	for _, tokens := range [][]string{words(paste), lines(paste)} {
		var paths []string
		for _, token := range tokens {
			path := locate(d, token, dir)
			if attach.TypeOf(path) == "" {
				paths = nil
				break
			}
			if !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
		if paths != nil {
			return paths, true
		}
	}
	return nil, false
}

// words splits by a shell's quoting rules and expands nothing. It returns nil for a quote left open.
// A shell parser would not do, since a backslash in a Windows path is no escape.
func words(s string) (all []string) {
	const blanks = " \t\r\n"
	for s = strings.TrimLeft(s, blanks); s != ""; s = strings.TrimLeft(s, blanks) {
		escapes := filepath.Separator != '\\' && !fromWindows(strings.TrimLeft(s, `"'`))
		var word []byte
		var quote byte
		for ; s != "" && (quote != 0 || strings.IndexByte(blanks, s[0]) < 0); s = s[1:] {
			switch c := s[0]; {
			case c == quote:
				quote = 0
			case quote == 0 && (c == '"' || c == '\'' && (escapes || word == nil)):
				quote = c
			case c == '\\' && escapes && len(s) > 1 && (quote == 0 || quote == '"' && strings.IndexByte("\"\\$`", s[1]) >= 0):
				s = s[1:]
				word = append(word, s[0])
			default:
				word = append(word, c)
			}
		}
		if quote != 0 {
			return nil
		}
		all = append(all, string(word))
	}
	return all
}

func fromWindows(path string) bool {
	return strings.HasPrefix(path, `\\`) || len(path) > 2 && (path[1:3] == `:\` || path[1:3] == ":/")
}

// locate finds the file that a path or file URL names.
func locate(d desktop.Desktop, name, dir string) string {
	if link, err := url.Parse(name); err == nil && link.Scheme == "file" {
		if name = link.Path; name != "" && fromWindows(name[1:]) {
			name = name[1:]
		}
	}
	if fromWindows(name) {
		name = d.FromWindows(context.Background(), name)
	}
	return (&tools.Workspace{Dir: dir}).Resolve(name)
}
