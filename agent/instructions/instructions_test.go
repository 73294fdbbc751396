package instructions

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kicode/tools"
	"kicode/tools/verify"
)

// tree is a user's home folder that holds kicode's home and a repository.
type tree struct {
	testing.TB
	user, home, repo string
}

func newTree(t testing.TB, files map[string]string) tree {
	user := tools.Canonical(t.TempDir())
	t.Setenv("HOME", user)
	t.Setenv("USERPROFILE", user)
	tr := tree{t, user, filepath.Join(user, ".kicode"), filepath.Join(user, "repo")}
	tr.write("repo/.git/config", "token")
	for name, content := range files {
		tr.write(name, content)
	}
	return tr
}

func (tr tree) path(name string) string {
	path := filepath.Join(tr.user, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		tr.Fatal(err)
	}
	return path
}

func (tr tree) write(name, content string) {
	if err := os.WriteFile(tr.path(name), []byte(content), 0o600); err != nil {
		tr.Fatal(err)
	}
}

func (tr tree) link(name, target string) {
	_ = os.Remove(tr.path(name))
	if err := os.Symlink(tr.path(target), tr.path(name)); err != nil {
		tr.Skip(err)
	}
}

func notSecret(path string) bool { return filepath.Base(path) != ".env" }

func warned(t testing.TB, warnings []string, wants ...string) {
	t.Helper()
	if len(warnings) != len(wants) {
		t.Fatalf("warnings %q, want %q", warnings, wants)
	}
	for i, want := range wants {
		if !strings.Contains(warnings[i], want) {
			t.Errorf("%q does not mention %q", warnings[i], want)
		}
	}
}

func texts(files []File) (all []string) {
	for _, file := range files {
		all = append(all, file.Text)
	}
	return all
}

func TestLoadGoesFromTheUserDownToTheFolder(t *testing.T) {
	tr := newTree(t, map[string]string{
		".kicode/AGENTS.md": "mine", "AGENTS.md": "above", "repo/AGENTS.md": "\ufeffroot\r\nfile\r\n", "repo/CLAUDE.md": "hidden",
		"repo/a/CLAUDE.md": "\xff\xfe\xe9\x00", "repo/a/b/AGENTS.md": "near", "repo/a/b/c/AGENTS.md": "below",
	})
	files, warnings := Load(tr.home, tr.path("repo/a/b"), notSecret)
	verify.Equal(t, texts(files), []string{"mine", "root\nfile", "é", "near"})
	verify.Equal(t, files[2].Path, tr.path("repo/a/CLAUDE.md"))
	warned(t, warnings)

	verify.Equal(t, texts(Nested(tr.repo, tr.path("repo/a/b/new/file.go"), notSecret)), []string{"é", "near"})
	verify.Equal(t, texts(Nested(tr.repo, "a", notSecret)), []string{"é"})
	verify.Equal(t, Nested(tr.repo, "file.go", notSecret), nil)
	verify.Equal(t, Nested(tr.repo, tr.path("file.go"), notSecret), nil)
}

func TestRoot(t *testing.T) {
	tr := newTree(t, map[string]string{".git/HEAD": "", "repo/tree/.git": "gitdir: ..", "loose/a/file": ""})
	for dir, want := range map[string]string{"repo/a/b": "repo", "repo/tree/a": "repo/tree", "loose/a": "loose/a"} {
		verify.Equal(t, Root(tr.path(dir)), tr.path(want))
	}
}

func TestProjectLinksCannotReachPrivateFiles(t *testing.T) {
	const private = "---\ndescription: private\n---\nprivate"
	tr := newTree(t, map[string]string{"diary": private, "repo/.env": private, "repo/docs/notes": "notes"})
	for target, want := range map[string]string{"diary": "outside the repository", "repo/.env": "needs approval", "repo/.git/config": "needs approval"} {
		for _, name := range []string{"AGENTS.md", "a/AGENTS.md", ".agents/skills/s/SKILL.md", ".agents/commands/c.md"} {
			tr.link("repo/"+name, target)
		}
		files, a := Load(tr.home, tr.repo, notSecret)
		skills, b := Skills(tr.home, tr.repo, notSecret)
		commands, c := Commands(tr.home, tr.repo, notSecret)
		verify.Equal(t, len(files)+len(skills)+len(commands)+len(Nested(tr.repo, "a/f", notSecret)), 0)
		warned(t, append(append(a, b...), c...), want, want, want)
	}
	tr.link("repo/AGENTS.md", "repo/docs/notes")
	tr.link(".kicode/AGENTS.md", "diary")
	files, _ := Load(tr.home, tr.repo, notSecret)
	verify.Equal(t, texts(files), []string{private, "notes"})
}

func TestInstructionsAreBounded(t *testing.T) {
	tr := newTree(t, map[string]string{
		".kicode/AGENTS.md": "a\x00b", "repo/AGENTS.md": strings.Repeat("a", maxText),
		"repo/a/AGENTS.md": strings.Repeat("€", maxText), "repo/a/b/AGENTS.md": strings.Repeat("c", maxFileSize+1),
	})
	files, warnings := Load(tr.home, tr.path("repo/a/b"), notSecret)
	warned(t, warnings, "not UTF-8", "first 64 KiB", "128 KiB in all", "over the limit")
	verify.Equal(t, len(files), 1)
	verify.Equal(t, strings.HasSuffix(files[0].Text, "€\n[Cut short. Read the file for the rest.]"), true)
}

func TestSkills(t *testing.T) {
	tr := newTree(t, map[string]string{
		"repo/.agents/skills/pdf/SKILL.md":   "\ufeff---\r\nname: pdf\r\ndescription: Use when: a PDF\r\n  is named\r\n--- \r\nSteps\r\n---\r\nMore",
		"repo/.claude/skills/bare/SKILL.md":  "# No front matter",
		"repo/.claude/skills/README.md":      "not a skill",
		"repo/a/.kicode/skills/x y/SKILL.md": "---\nbroken: [\ndescription: >-\n  Folded\n\n  text\ndisable-model-invocation: true\n---",
		".agents/skills/pdf/SKILL.md":        "---\ndescription: loses\n---\n",
		".kicode/skills/own/SKILL.md":        "---\nmetadata:\n  name: no\ndescription: 'It''s mine' # note\n---\nBody",
	})
	skills, warnings := Skills(tr.home, tr.path("repo/a"), notSecret)
	warned(t, warnings, `has no "description:"`)
	var got []string
	for _, s := range skills {
		body, err := s.Body()
		got = append(got, fmt.Sprintf("%s|%s|%t|%t|%s|%v", s.Name, s.Description, s.from.personal(), s.Manual, body, err))
	}
	verify.Equal(t, got, []string{
		"own|It's mine|true|false|Body|<nil>", "pdf|Use when: a PDF is named|false|false|Steps\n---\nMore|<nil>", "x-y|Folded text|false|true||<nil>",
	})
	verify.Equal(t, skills[1].Dir, tr.path("repo/.agents/skills/pdf"))

	tr.link("repo/.agents/skills/pdf/SKILL.md", ".kicode/skills/own/SKILL.md")
	if body, err := skills[1].Body(); err == nil {
		t.Errorf("a skill swapped for a link gave %q", body)
	}
}

func TestCommands(t *testing.T) {
	tr := newTree(t, map[string]string{
		"repo/.claude/commands/git/Fix.MD": "---\ndescription: Fix it\nargument-hint: [file] [why]\n---\nFix $1 as $2$3 for $100: $ARGUMENTS",
		"repo/.kicode/commands/review.md":  "# Review\r\nLook hard.",
		"repo/.kicode/commands/notes.txt":  "not a command",
		".kicode/commands/review.md":       "loses",
	})
	commands, warnings := Commands(tr.home, tr.repo, notSecret)
	warned(t, warnings)
	var got []string
	for _, c := range commands {
		prompt, err := c.Expand(` "a b.go" it's$1 `)
		got = append(got, fmt.Sprintf("%s|%s|%s|%s|%v", c.Name, c.Description, c.Hint, prompt, err))
	}
	verify.Equal(t, got, []string{
		`git:fix|Fix it|[file] [why]|Fix a b.go as it's$1 for $100: "a b.go" it's$1|<nil>`,
		"review|Review||# Review\nLook hard.\n\n\"a b.go\" it's$1|<nil>",
	})
}

func TestLinkedFoldersOfCommands(t *testing.T) {
	tr := newTree(t, map[string]string{"dotfiles/a.md": "a", "repo/prompts/b.md": "b", "elsewhere/c.md": "c", "elsewhere/d.md": "d"})
	tr.link(".kicode/commands/mine", "dotfiles")
	tr.link("dotfiles/again", "dotfiles")
	tr.link("repo/.kicode/commands/team", "repo/prompts")
	tr.link("repo/.kicode/commands/out", "elsewhere")
	tr.link("repo/.claude/commands", "elsewhere")
	commands, warnings := Commands(tr.home, tr.repo, notSecret)
	var names []string
	for _, c := range commands {
		names = append(names, c.Name)
	}
	verify.Equal(t, names, []string{"mine:a", "team:b"})
	warned(t, warnings, "out leads outside", "commands leads outside")
}

func TestListsAreBounded(t *testing.T) {
	tr := newTree(t, nil)
	for i := range maxListed + 2 {
		tr.write(fmt.Sprintf(".kicode/commands/%d.md", i), "go")
	}
	commands, warnings := Commands(tr.home, tr.repo, notSecret)
	verify.Equal(t, len(commands), maxListed)
	warned(t, warnings, "the limit is 500")
}

func BenchmarkNothingToLoad(b *testing.B) {
	tr := newTree(b, nil)
	for b.Loop() {
		Load(tr.home, tr.repo, notSecret)
		Skills(tr.home, tr.repo, notSecret)
		Commands(tr.home, tr.repo, notSecret)
	}
}

func TestFrontMatterAsPeopleWriteIt(t *testing.T) {
	for written, want := range map[string]string{
		"description: 1.10":                                "1.10",
		"description: yes":                                 "yes",
		"description:no space":                             "no space",
		`"description": "a \"b\" \u00e9"`:                  `a "b" é`,
		`description: "Quoted" and \d more`:                `"Quoted" and \d more`,
		"description: *Always* use for C#":                 "*Always* use for C#",
		"description: {{x}}: [a] @b":                       "{{x}}: [a] @b",
		"description: a\n# comment":                        "a",
		"description: |\n  a: b\n  # c\n\n  d":             "a: b # c d",
		"description:\n  Use when: asked\n  twice":         "Use when: asked twice",
		"description: >\n\tTabbed\n\ttext":                 "Tabbed text",
		"description: |-\n    uneven\n  lines":             "uneven lines",
		"description: >-\nNot indented":                    "Not indented",
		"description: Wrapped\nby hand: see\nhttp://a.b/c": "Wrapped by hand: see http://a.b/c",
		"description: \"Wrapped\nin quotes\"":              "Wrapped in quotes",
	} {
		verify.Equal(t, split("---\n"+written+"\nallowed-tools:\n- Read\n---\nBody").field("description"), want)
	}
}
