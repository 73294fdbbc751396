package gate

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"kicode/tools"
)

// rule is a permission rule: a tool's name, or subject(pattern).
type rule struct {
	text    string
	name    string // lower case; may hold *
	pattern string // empty when the rule is about the whole tool
	// glob is a path pattern made absolute. resolved is the same with the links in its fixed part followed.
	glob, resolved string
}

// CheckRule says what is wrong with a permission rule, or returns nil.
func CheckRule(text string) error {
	_, err := parseRule(text)
	return err
}

func parseRule(text string) (*rule, error) {
	name, pattern, opens := strings.Cut(strings.TrimSpace(text), "(")
	pattern, closes := strings.CutSuffix(pattern, ")")
	r := &rule{text: text, name: toolName(name), pattern: strings.TrimSpace(pattern)}
	if r.name == "" || strings.ContainsAny(r.name, " \t)") || opens && (!closes || r.pattern == "") {
		return nil, fmt.Errorf("%q is not a rule; write a tool's name, or a form such as bash(go test *) or edit(docs/**)", text)
	}
	if !opens {
		return r, nil
	}
	switch r.name {
	case "bash":
		if prefix, ok := strings.CutSuffix(r.pattern, ":*"); ok { // as other agents write it
			r.pattern = prefix + " *"
		}
	case "fetch":
		if r.pattern = strings.ToLower(strings.TrimPrefix(r.pattern, "domain:")); strings.Contains(r.pattern, "/") {
			return nil, fmt.Errorf("%q must name a host, as in fetch(go.dev)", text)
		}
	case "read", "grep", "glob", "edit", "write":
		if r.name == "edit" || r.name == "write" {
			r.name = "edit"
		} else {
			r.name = "read"
		}
		if r.pattern = filepath.ToSlash(r.pattern); !doublestar.ValidatePattern(r.pattern) {
			return nil, fmt.Errorf("%q has a bracket or a brace that is not closed", text)
		}
	default:
		return nil, fmt.Errorf("%q takes no pattern; only bash, read, edit and fetch do", text)
	}
	return r, nil
}

// toolName also reads the names that other agents' rules use.
func toolName(written string) string {
	name := strings.ToLower(strings.TrimSpace(written))
	if name == "webfetch" {
		return "fetch"
	}
	if rest, ok := strings.CutPrefix(name, "mcp__"); ok {
		server, tool, _ := strings.Cut(rest, "__")
		return server + "_" + cmp.Or(tool, "*")
	}
	return name
}

// anchor makes a path pattern absolute. As in .gitignore, one without a slash applies at any depth.
func (r *rule) anchor(project string) {
	if r.pattern == "" || r.name != "read" && r.name != "edit" {
		return
	}
	base, pattern := project, strings.TrimSuffix(r.pattern, "/")
	if rest, ok := strings.CutPrefix(pattern+"/", "~/"); ok {
		base, _ = os.UserHomeDir()
		base, pattern = tools.Canonical(base), rest
	} else if volume := filepath.VolumeName(pattern); volume != "" || path.IsAbs(r.pattern) {
		base, pattern = volume+"/", pattern[len(volume):]
	} else if !strings.Contains(pattern, "/") && pattern != "." && pattern != ".." {
		pattern = "**/" + pattern
	}
	r.glob = path.Join(escapeGlob(base), pattern)
	fixed, rest := doublestar.SplitPattern(r.glob + "/*")
	r.resolved = path.Dir(path.Join(escapeGlob(tools.Canonical(filepath.FromSlash(fixed))), rest))
	if base != project || strings.HasPrefix(pattern, "..") {
		r.glob = r.resolved // links outside the project are the user's own, such as /tmp on macOS
	}
}

func escapeGlob(name string) string {
	var out strings.Builder
	for _, c := range []byte(filepath.ToSlash(name)) {
		if strings.IndexByte(`\*?[]{}`, c) >= 0 {
			out.WriteByte('\\')
		}
		out.WriteByte(c)
	}
	return out.String()
}

// names reports whether the rule is about the whole of a tool.
func (r *rule) names(tool string) bool {
	return r.pattern == "" && wildcard(r.name, strings.ToLower(tool))
}

func (r *rule) coversCommand(command string) bool {
	bare, _ := strings.CutSuffix(r.pattern, " *")
	return r.names("bash") || r.name == "bash" && (wildcard(r.pattern, command) || wildcard(bare, command))
}

func (r *rule) coversHost(host string) bool {
	host = strings.ToLower(host)
	name, _, err := net.SplitHostPort(host)
	if err != nil {
		name = host
	}
	return r.names("fetch") || r.name == "fetch" && (wildcard(r.pattern, host) || wildcard(r.pattern, strings.TrimSuffix(name, ".")))
}

// allowsPath does not follow links in the project, which may have come with a clone.
func (r *rule) allowsPath(subject, file string) bool {
	return r.name == subject && r.pattern != "" && globCovers(r.glob, file)
}

func (r *rule) deniesPath(subject, file string) bool {
	return r.names(subject) || r.allowsPath(subject, file) || r.name == subject && r.resolved != r.glob && globCovers(r.resolved, file)
}

// globCovers reports whether a pattern matches a file or a folder above it.
func globCovers(glob, file string) bool {
	glob, file = foldCase(glob), foldCase(filepath.ToSlash(file))
	return doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(strings.TrimSuffix(glob, "/")+"/**", file)
}

// foldCase makes names equal that the usual file system takes for the same.
func foldCase(name string) string {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return strings.ToLower(name)
	}
	return name
}

// wildcard matches text against a pattern in which * is any run of characters.
func wildcard(pattern, text string) bool {
	parts := strings.Split(pattern, "*")
	text, ok := strings.CutPrefix(text, parts[0])
	if !ok || len(parts) == 1 {
		return ok && text == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, text, ok = strings.Cut(text, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(text, parts[len(parts)-1])
}

type rules []*rule

func parseRules(texts []string, project string) rules { return rules(nil).with(texts, project) }

// parseDenials lets a slip in a rule deny too much, and say so, rather than nothing in silence.
func parseDenials(texts []string, project string) rules {
	list := parseRules(texts, project)
	for _, text := range texts {
		if _, err := parseRule(text); err != nil {
			name := strings.TrimSpace(text) + " "
			list = append(list, &rule{name: toolName(name[:strings.IndexAny(name, "( \t:")]), text: fmt.Sprintf("%s, which covers the whole tool until it is mended (%v),", text, err)})
		}
	}
	return list
}

func (list rules) with(texts []string, project string) rules {
	for _, text := range texts {
		if r, err := parseRule(text); err == nil {
			r.anchor(project)
			list = append(list.without(text), r)
		}
	}
	return list
}

func (list rules) without(text string) rules {
	return slices.DeleteFunc(slices.Clone(list), func(r *rule) bool { return r.text == text })
}

func (list rules) find(covers func(*rule) bool) *rule {
	if i := slices.IndexFunc(list, covers); i >= 0 {
		return list[i]
	}
	return nil
}

// validRules returns the rules to propose, without repeats, or none if any would not parse.
func validRules(texts ...string) []string {
	var valid []string
	for _, text := range texts {
		if CheckRule(text) != nil {
			return nil
		}
		if !slices.Contains(valid, text) {
			valid = append(valid, text)
		}
	}
	return valid
}
