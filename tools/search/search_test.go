package search

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// tree makes files in a folder of their own, out of reach of the user's git settings.
func tree(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE"} {
		t.Setenv(name, filepath.Join(root, "home"))
	}
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(root, "home", ".gitconfig"))
	for name, content := range files {
		put(t, filepath.Join(root, name), content)
	}
	return root
}

func put(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
}

func wantFiles(t *testing.T, root string, want ...string) {
	t.Helper()
	if got, err := Files(t.Context(), root, 0); err != nil || !slices.Equal(got, want) {
		t.Errorf("Files(%s) = %q, %v; want %q", root, got, err, want)
	}
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func TestEverySourceOfIgnoreRulesCounts(t *testing.T) {
	root := tree(t, map[string]string{
		"home/.gitconfig": "[include]\npath = more", "home/more": "[Core]\n\texcludesFile = \"~/ignore\" # mine", "home/ignore": "*.swp",
		"r/.git/info/exclude": "notes", "r/.git/config": "[core]\nignorecase = true",
		"r/.gitignore": "\ufeff*.log\r\n/src/gen/\r\nout\r\n", "r/src/.gitignore": "!keep.log",
		"r/src/a.swp": "", "r/src/notes": "", "r/src/B.LOG": "", "r/src/keep.log": "", "r/src/gen/x": "", "r/src/node_modules/y": "",
		"r/src/nested/.git/HEAD": "", "r/src/nested/own.log": "", "r/src/nested/own.swp": "", "r/out/built": "",
		"r/.git/worktrees/w/commondir": "../..\n", "w/.git": "gitdir: ../r/.git/worktrees/w\n", "w/notes": "", "w/work": "",
	})
	wantFiles(t, filepath.Join(root, "r"), ".gitignore", "src/.gitignore", "src/keep.log", "src/nested/own.log")
	wantFiles(t, filepath.Join(root, "r/src"), ".gitignore", "keep.log", "nested/own.log")
	wantFiles(t, filepath.Join(root, "r/out"), "built")
	wantFiles(t, filepath.Join(root, "w"), "work")
}

func TestRandomRulesAgreeWithGit(t *testing.T) {
	root := tree(t, nil)
	git := func(args ...string) string {
		out, err := exec.Command("git", append([]string{"-C", root}, args...)...).Output()
		if err != nil {
			t.Skip("git:", err)
		}
		return string(out)
	}
	git("init", "-q")
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 40 {
		for _, file := range []string{"x.o", "#c", "a/x.o", "a/b/y.c", "a/b/a", "b/a/x.o", "b/y.c"} {
			put(t, filepath.Join(root, fmt.Sprint(n), file), "")
		}
		for _, dir := range []string{"", "a"} {
			var rules []string
			for range 4 {
				rules = append(rules, pick(random, "", "", "!")+pick(random, "", "", "/", "a/", "**/", "*/")+
					pick(random, "a", "b", "*", "**", "*.o", "x*", "?.c", "[ab]", `\#c`, "y.c")+pick(random, "", "", "/", " ", "/ "))
			}
			put(t, filepath.Join(root, fmt.Sprint(n), dir, ".gitignore"), strings.Join(rules, "\n"))
		}
	}
	wantFiles(t, root, strings.Fields(git("ls-files", "--others", "--exclude-standard"))...)
}

func TestWalkReportsLinksAndDoesNotFollowThem(t *testing.T) {
	root := tree(t, map[string]string{"in/file": "12345", "secret": "x"})
	if err := os.Symlink("..", filepath.Join(root, "in", "up")); err != nil {
		t.Skip(err)
	}
	wantFiles(t, filepath.Join(root, "in"), "file", "up")
	err := Walk(t.Context(), filepath.Join(root, "in"), Options{}, func(entry Entry) error {
		stat, err := entry.Lstat()
		if stat.Mode.Type() != entry.Type || entry.Path == "file" && stat.Size != 5 || entry.Path == "up" && entry.Type != fs.ModeSymlink {
			t.Errorf("%+v has %+v", entry, stat)
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}

func TestWalkEndsAtALimitAnErrorOrCancellation(t *testing.T) {
	root := tree(t, map[string]string{"a": "", "b/c": "", "d": ""})
	if files, err := Files(t.Context(), root, 2); len(files) != 2 || err != nil {
		t.Errorf("a limit gave %q, %v", files, err)
	}
	if _, err := Files(t.Context(), filepath.Join(root, "absent"), 0); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing root gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if err := Walk(ctx, root, Options{}, func(Entry) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling gave %v", err)
	}
}

func query(t testing.TB, expression string) Query {
	t.Helper()
	pattern, err := Compile(expression, false, false)
	if err != nil {
		t.Fatal(err)
	}
	return Query{
		Pattern: pattern, Budget: 1 << 30, Wanted: func(Entry) bool { return true },
		Show: func(line []byte, _ int) string { return string(bytes.TrimRight(line, "\r\n")) },
	}
}

// checkAgainstRegexp compares a scan with the plainest way to the same lines.
func checkAgainstRegexp(t *testing.T, expression, text string, context int) {
	t.Helper()
	q, reference := query(t, expression), regexp.MustCompile(expression)
	q.Context = context
	var all, want []Line
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		all = append(all, Line{Number: len(all) + 1, Text: line, Match: reference.MatchString(line)})
	}
	for i, line := range all {
		if slices.ContainsFunc(all[max(i-context, 0):min(i+context+1, len(all))], func(l Line) bool { return l.Match }) {
			want = append(want, line)
		}
	}
	s := newScanner(&q)
	if err := s.scan(t.Context(), "", strings.NewReader(text), q.Budget); err != nil || !slices.Equal(s.file.Lines, want) {
		t.Fatalf("%q in %.200q: got %.300s, %v; want %.300s", expression, text, fmt.Sprint(s.file.Lines), err, fmt.Sprint(want))
	}
}

func TestRandomPatternsAgreeWithRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var expression func(depth int) string
	expression = func(depth int) string {
		if depth == 0 {
			return pick(random, "a", "B", "ab", "Zq", "é", "aé ", ".", "[ab]", "[^a]", `\w`, `\s`, `\b`, `\B`, "^", "$", `\n`, "")
		}
		a, b := expression(depth-1), expression(random.IntN(depth))
		return pick(random, a+b, a+b, a+b, "("+a+"|"+b+")", "(?i:"+a+")"+b, "("+a+")"+pick(random, "*", "+", "?", "{2}")+b)
	}
	for range 2000 {
		text := []string{"."}
		for range 60 {
			text = append(text, pick(random, "a", "A", "b", "B", "ab", "Zq", "zQ", "é", "É", " ", "\n", "\xff"))
		}
		checkAgainstRegexp(t, expression(3), strings.Join(text, ""), random.IntN(3))
	}
}

func TestManyAlternativesAgreeWithRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	words := func(n, shortest int) (made []string) {
		for range n {
			word := make([]byte, shortest+random.IntN(5))
			for i := range word {
				word[i] = pick(random, []byte("qzQj")...)
			}
			made = append(made, string(word))
		}
		return made
	}
	for range 300 {
		expression := pick(random, "", "(?i)") + strings.Join(words(8+random.IntN(20), 2), "|")
		checkAgainstRegexp(t, expression, strings.Join(words(50, 1), "\n"), 0)
	}
}

func TestLinesAndContextSurviveChunksAndTheStateLimit(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	var text strings.Builder
	for text.Len() < 3*chunkSize {
		fmt.Fprintf(&text, "%b\n", random.Uint32())
	}
	checkAgainstRegexp(t, "0000000", text.String(), 3)
	checkAgainstRegexp(t, "1[01]{13}0{6}$", text.String()[:chunkSize/2], 0)
	checkAgainstRegexp(t, "needle", "a\n"+strings.Repeat("x", 3*chunkSize)+"needle\nb\nc\nneedle", 1)
}

func FuzzScan(f *testing.F) {
	f.Add(`(?i)\bfo+|ba[rz]$`, "Foo\nxbar\nbaz ")
	f.Fuzz(func(t *testing.T, expression, text string) {
		if _, err := regexp.Compile(expression); err == nil && !strings.ContainsAny(expression+text, "\x00\r\u212a\u017f") {
			checkAgainstRegexp(t, expression, "."+text, 1)
		}
	})
}

func TestGrepReadsFilesAsTheyAreSaved(t *testing.T) {
	root := tree(t, map[string]string{
		"bom": "\ufeffoak\n", "crlf": "oak\r\n", "utf16": "\xff\xfeo\x00a\x00k\x00\r\x00\n\x00", "latin1": "\xff\noak", "binary": "oak\n\x00",
	})
	found, err := Grep(t.Context(), root, query(t, "^oak$"))
	if err != nil || found.MatchingFiles != 4 || found.Files[0].Path != "bom" || found.Files[3].Lines[0] != (Line{1, "oak", true}) {
		t.Errorf("got %+v, %v", found, err)
	}
}

func TestGrepKeepsTheFirstFilesAndCountsTheRest(t *testing.T) {
	files := map[string]string{}
	for n := range 300 {
		files[fmt.Sprintf("%d/%03d", n/100, n)] = "oak\nelm\noak\n"
	}
	q := query(t, "oak")
	q.Budget = 50
	found, err := Grep(t.Context(), tree(t, files), q)
	if err != nil || found.MatchingLines != 600 || len(found.Files) != 3 || found.Files[0].Path != "0/000" || found.Files[2].Path != "0/002" {
		t.Errorf("got %+v, %v", found, err)
	}
}

func goSource(b *testing.B) string {
	out, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		b.Skip(err)
	}
	return filepath.Join(strings.TrimSpace(string(out)), "src")
}

func BenchmarkGrep(b *testing.B) {
	root := goSource(b)
	for _, c := range [][2]string{
		{"literal", "ErrUnexpectedEOF"}, {"any case", "(?i)deadline exceeded"}, {"alternation", "TODO|FIXME|XXX"},
		{"many words", "Marshal|Encode|Decode|Parse|Listen|Dial|Accept|Shutdown"},
		{"regexp", `func \(\w+ \*\w+\) Close\(`}, {"no literal", `\w{4}\s+\d{5}`},
	} {
		b.Run(c[0], func(b *testing.B) {
			q := query(b, c[1])
			q.Budget = 50_000
			for b.Loop() {
				if _, err := Grep(b.Context(), root, q); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkWalkAndLstat(b *testing.B) {
	root := goSource(b)
	for b.Loop() {
		if err := Walk(b.Context(), root, Options{}, func(entry Entry) error { _, err := entry.Lstat(); return err }); err != nil {
			b.Fatal(err)
		}
	}
}
