package gate

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"kicode/tools"
	"kicode/tools/sandbox"
)

// isSecret knows a file of secrets by its name.
func isSecret(file string) bool {
	name := strings.ToLower(filepath.Base(file))
	switch name {
	case ".netrc", "_netrc", ".pgpass", ".pypirc", ".git-credentials", ".dev.vars", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519":
		return true
	}
	extension := path.Ext(name)
	if extension == ".key" || extension == ".p12" || extension == ".pfx" || extension == ".pem" && strings.Contains(name, "key") {
		// Keys made for tests are no secret, and the tests need them in the sandbox.
		return !hasFolder(file, "testdata", "fixtures", "test", "tests", "node_modules")
	}
	rest, dotted := strings.CutPrefix(name, ".env")
	if extension != ".env" && (!dotted || rest != "rc" && strings.IndexAny(rest, ".-_~") != 0 && !strings.HasPrefix(rest, "rc.")) {
		return false
	}
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '.' || r == '-' || r == '_' }) {
		if slices.Contains([]string{"example", "sample", "template", "dist", "defaults", "schema"}, part) {
			return false
		}
	}
	return true
}

func hasFolder(file string, names ...string) bool {
	for part := range strings.SplitSeq(strings.ToLower(filepath.ToSlash(file)), "/") {
		if slices.Contains(names, part) {
			return true
		}
	}
	return false
}

func (p policy) inside(file string) bool { return tools.Within(p.project, file) }

func (p policy) isFree(file string) bool {
	return slices.ContainsFunc(p.free, func(dir string) bool { return tools.Within(dir, file) })
}

// isProtected leaves out a project that is itself kept in a protected folder, as a worktree may be.
func (p policy) isProtected(file string) bool {
	return slices.ContainsFunc(p.protected, func(dir string) bool {
		// The prefix is only a quicker no, since every file of a search comes this way.
		return strings.HasPrefix(foldCase(file), foldCase(dir)) && tools.Within(foldCase(dir), foldCase(file)) &&
			(dir == p.project || !tools.Within(dir, p.project) || !p.inside(file))
	})
}

func (p policy) holdsSecrets(file string) bool {
	if !isSecret(filepath.Base(file)) {
		return false
	}
	name := file
	if p.inside(file) {
		name = strings.TrimPrefix(file, p.project) // a project under a folder named "test" has real keys
	}
	if !isSecret(name) {
		return false
	}
	info, err := os.Stat(file)
	return err != nil || !info.IsDir() // .env is also a name for a Python environment
}

func (p policy) denies(subject, file string) *rule {
	return p.deny.find(func(r *rule) bool { return r.deniesPath(subject, file) })
}

// allowsRead lets a rule reach a secret only by naming it: read(lib/**) does not cover lib/.env.
func (p policy) allowsRead(file string, secret bool) bool {
	return p.allows(func(r *rule) bool {
		if secret {
			named := path.Base(r.glob)
			return r.allowsPath("read", file) && strings.Trim(named, "*") != "" && globCovers(named, filepath.Base(file))
		}
		return r.names("read") || r.allowsPath("read", file)
	})
}

// guarded says why reading a path needs approval, or returns "". Without content, only its name and size are read.
func (p policy) guarded(file string, content bool) string {
	secret := content && p.holdsSecrets(file)
	switch {
	case !secret && (p.inside(file) && !p.isProtected(file) || p.isFree(file)), p.allowsRead(file, secret):
		return ""
	case secret:
		return p.show(file) + " may hold secrets"
	case p.isProtected(file):
		return p.show(file) + " is one of kicode's own files"
	}
	return p.show(file) + " is outside the project"
}

func (p policy) hidden(file string) bool {
	return p.denies("read", file) != nil || (p.holdsSecrets(file) || p.isProtected(file)) && p.guarded(file, true) != ""
}

func (p policy) show(file string) string {
	return (&tools.Workspace{Dir: p.project}).Display(file)
}

func (p policy) reading(files []string) verdict {
	var reason string
	var proposed []string
	for _, file := range files {
		if r := p.denies("read", file); r != nil {
			return denied(r)
		}
		if why := p.guarded(file, true); why != "" {
			reason, proposed = why, append(proposed, p.readRule(file))
		}
	}
	if reason == "" {
		return verdict{}
	}
	return p.asks(reason, validRules(proposed...)...)
}

// readingToEdit spares the question when there is nothing to read, or a rule allows the edit.
func (p policy) readingToEdit(files []string) verdict {
	return p.reading(slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		_, err := os.Lstat(file)
		return os.IsNotExist(err) || p.denies("read", file) == nil && !p.holdsSecrets(file) && p.allowsEdit(file)
	}))
}

func (p policy) allowsEdit(file string) bool {
	return p.allows(func(r *rule) bool {
		return r.allowsPath("edit", file) || (r.names("edit") || r.names("write")) && p.inside(file)
	})
}

// controls reports whether a file decides what git or kicode will run.
func (p policy) controls(file string) bool {
	// Windows drops a name's last dots and spaces, and what follows a colon names a stream of it.
	name, _, _ := strings.Cut(filepath.Base(file), ":")
	if strings.EqualFold(strings.TrimRight(name, ". "), "kicode.json") || hasFolder(file, ".git") && !p.inside(file) ||
		hasFolder(strings.TrimPrefix(file, p.project), ".git") || p.isProtected(file) {
		return true
	}
	return slices.ContainsFunc(sandbox.Controls(p.project), func(control string) bool {
		return tools.Within(tools.Canonical(control), file)
	})
}

func (p policy) writing(files []string) verdict {
	for _, file := range files {
		if r := p.denies("edit", file); r != nil {
			return denied(r)
		}
	}
	if p.mode == Plan {
		return planned("this would change a file")
	}
	if p.approval == Yes {
		return verdict{}
	}
	var reason string
	var proposed []string
	for _, file := range files {
		switch {
		case p.controls(file):
			return p.asks(p.show(file) + " controls what git or kicode will run")
		case p.allowsEdit(file), p.inside(file) && (p.approval == Edits || p.approval == Auto):
		case p.inside(file):
			proposed = append(proposed, "edit(**)")
		default:
			reason, proposed = p.show(file)+" is outside the project", append(proposed, "edit("+escapeGlob(file)+")")
		}
	}
	if len(proposed) == 0 {
		return verdict{}
	}
	return p.asks(reason, validRules(proposed...)...)
}

func (p policy) sandboxPolicy() sandbox.Policy {
	private := slices.Clone(p.protected)
	for _, r := range p.deny {
		if r.name == "read" && r.pattern != "" {
			// Outside the project nothing is walked, so only a rule for a whole file or folder is applied.
			private = append(private, filepath.FromSlash(strings.TrimSuffix(r.resolved, "/**")))
		}
	}
	return sandbox.Policy{Project: p.project, Private: private, Free: p.free, Hidden: p.hidden}
}
