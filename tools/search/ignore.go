package search

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/git-pkgs/gitignore"

	"kicode/sessions/disk"
)

const maxRuleFile = 4 << 20

// rules are the ignore files in force in one folder. They never change once made.
type rules struct {
	// A walk's path, less skip bytes and after lead, is relative to the top of the repository.
	lead string
	skip int

	ignoreCase bool
	files      []ruleFile // weakest first
	matcher    *gitignore.Matcher
	// ignored marks a folder that is entered only for the tracked files in it.
	ignored bool
	tracked func() index // nil outside a repository
}

type ruleFile struct {
	dir      string
	patterns []byte
	// The last parts of the patterns. The matcher tries every pattern on every
	// folder of a path, so it is asked only about the few names that fit one.
	names, suffixes []string
	others          *gitignore.Matcher
}

// rulesAbove gathers what applies to root from the folders above it.
func rulesAbove(root, project string) *rules {
	top, found := root, &rules{}
	if below, err := filepath.Rel(project, root); err == nil && filepath.IsLocal(below) {
		top = project
	}
	for dir := root; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			top, found = dir, repositoryRules(dir)
			break
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	below, err := filepath.Rel(top, root)
	if err != nil || below == "." {
		return found
	}
	lead := ""
	for name := range strings.SplitSeq(filepath.ToSlash(below), "/") {
		found = found.with(filepath.Join(top, lead, ".gitignore"), lead)
		if found.ignores(Entry{Path: lead + name, Type: fs.ModeDir, name: name}) {
			return &rules{}
		}
		lead += name + "/"
	}
	found.lead = lead
	return found
}

// repositoryRules are those that a repository has before any .gitignore.
func repositoryRules(top string) *rules {
	own, common := gitDirs(top)
	config := readGitConfig(common)
	found := &rules{ignoreCase: config.ignoreCase}
	found.tracked = sync.OnceValue(func() index { return readIndex(filepath.Join(own, "index"), config.hashSize) })
	return found.with(relativeTo(top, config.excludesFile), "").with(filepath.Join(common, "info", "exclude"), "")
}

// with adds an ignore file for dir, which is relative to the top of the repository.
func (r *rules) with(file, dir string) *rules {
	text := r.folded(readText(file))
	if text == "" {
		return r
	}
	added := *r
	added.files = append(slices.Clip(r.files), newRuleFile(text, r.folded(strings.TrimSuffix(dir, "/"))))
	added.matcher = gitignore.New("")
	for _, f := range added.files {
		added.matcher.AddPatterns(f.patterns, f.dir)
	}
	return &added
}

func newRuleFile(text, dir string) ruleFile {
	file := ruleFile{dir: dir, patterns: []byte(text), others: gitignore.New("")}
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, " \r\n")
		if line == "" || line[0] == '#' || line[0] == '!' {
			continue
		}
		switch name := path.Base(line); {
		case strings.Contains(name, `\`):
			file.suffixes = append(file.suffixes, "") // escapes are left to the matcher
		case !strings.ContainsAny(name, "*?["):
			file.names = append(file.names, name)
		case !strings.ContainsAny(strings.TrimLeft(name, "*"), "*?["):
			file.suffixes = append(file.suffixes, strings.TrimLeft(name, "*"))
		default:
			file.others.AddPatterns([]byte("/"+name), "")
		}
	}
	slices.Sort(file.names)
	return file
}

func (f *ruleFile) mayIgnore(name string) bool {
	_, named := slices.BinarySearch(f.names, name)
	return named || slices.ContainsFunc(f.suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) }) ||
		f.others.MatchPath(name, false)
}

// admit returns the rules for what lies under an entry, or nil if git would not show it.
func (r *rules) admit(entry Entry) *rules {
	switch {
	case !r.ignored && !r.ignores(entry):
		return r
	case r.tracked == nil || !r.tracked().holds(r.fromTop(entry.Path)):
		return nil
	}
	return &rules{lead: r.lead, skip: r.skip, tracked: r.tracked, ignored: true}
}

func (r *rules) ignores(entry Entry) bool {
	name := r.folded(entry.name)
	for i := range r.files {
		if r.files[i].mayIgnore(name) {
			return r.matcher.MatchPath(r.folded(r.fromTop(entry.Path)), entry.Type.IsDir())
		}
	}
	return false
}

func (r *rules) fromTop(path string) string { return r.lead + path[r.skip:] }

func (r *rules) folded(text string) string {
	if r.ignoreCase {
		return strings.ToLower(text)
	}
	return text
}

// readText returns nothing for a file that cannot be read, which git also passes over.
func readText(file string) string {
	data, _ := disk.Read(file, maxRuleFile)
	return disk.Text(data)
}
