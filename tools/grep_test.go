package tools

import (
	"path/filepath"
	"strings"
	"testing"
)

func searchFixture(t *testing.T) *fixture {
	f := newFixture(t)
	for _, name := range []string{"a.ts", ".ci/b.yml", "src/c.css", "src/[id]/d.tsx", "src/e.log", "dist/f.ts", "node_modules/g/h.ts"} {
		f.put(name, "oak\n")
	}
	f.put(".gitignore", "*.log\n/dist\n")
	return f
}

func TestGlobPatterns(t *testing.T) {
	f := searchFixture(t)
	for pattern, want := range map[string]string{
		"**/*":                    ".ci/b.yml\n.gitignore\na.ts\nsrc/[id]/d.tsx\nsrc/c.css",
		"**/*.{ts,tsx}":           "a.ts\nsrc/[id]/d.tsx",
		"**.tsx":                  "src/[id]/d.tsx",
		"./src/":                  "src/[id]/\nsrc/c.css",
		"src/[id]/*":              "src/[id]/d.tsx",
		"[a-c].ts":                "a.ts",
		"*.css":                   "[Nothing at that level, so subfolders were searched too.]\nsrc/c.css",
		"dist/*":                  "dist/f.ts",
		"**/node_modules/**/*.ts": "node_modules/g/h.ts",
		f.ws.Dir + "/*.ts":        "a.ts",
		"{a":                      `Error: "{a" is not a valid glob; check its braces`,
	} {
		f.gives("glob", arguments{"pattern": pattern}, want)
	}
	f.says("glob", arguments{"pattern": "*", "path": "srcs"}, "Did you mean src?")
	action, err := f.prepare("glob", arguments{"pattern": "../../*", "path": "src"})
	if err != nil || action.Reads[0] != filepath.Dir(f.ws.Dir) {
		t.Errorf("a pattern that leaves the project gave %+v, %v", action, err)
	}
}

func TestGrepChoosesFiles(t *testing.T) {
	f := searchFixture(t)
	for glob, want := range map[string]string{
		"*.{ts,css}":    "a.ts:1:oak\nsrc/c.css:1:oak",
		"*.ts, *.css":   "a.ts:1:oak\nsrc/c.css:1:oak",
		"src/*":         "src/c.css:1:oak",
		"!src/**":       ".ci/b.yml:1:oak\na.ts:1:oak",
		"!src":          ".ci/b.yml:1:oak\na.ts:1:oak",
		"!src/":         ".ci/b.yml:1:oak\na.ts:1:oak",
		"!src, .ci":     "a.ts:1:oak",
		"!*.{ts,yml}":   "src/[id]/d.tsx:1:oak\nsrc/c.css:1:oak",
		"!*.ts, !*.yml": "src/[id]/d.tsx:1:oak\nsrc/c.css:1:oak",
		"src/":          "src/[id]/d.tsx:1:oak\nsrc/c.css:1:oak",
		"!*.ts*":        ".ci/b.yml:1:oak\nsrc/c.css:1:oak",
		"*.ts*, !src":   "a.ts:1:oak",
		"src/,!*.tsx":   "src/c.css:1:oak",
		"!src/*":        ".ci/b.yml:1:oak\na.ts:1:oak",
		"*.zig":         `[No matches: no file fits the glob "*.zig".]`,
	} {
		f.gives("grep", arguments{"pattern": "oak", "glob": glob}, want)
	}
	f.gives("grep", arguments{"pattern": "oak", "path": "src/e.log"}, "src/e.log:1:oak")
	f.put("src/.env", "elm")
	for _, pattern := range []string{"elm", "fir"} {
		f.gives("grep", arguments{"pattern": pattern}, "[No matches.]\n[Not searched: 1 protected file (secrets, or denied by a rule).]")
	}
}

func TestGrepShowsLines(t *testing.T) {
	f := newFixture(t)
	f.put("f", "sum(a[0])\nb\nc\nd\nSUM(A[1])\n")
	f.gives("grep", arguments{"pattern": "sum(a[", "literal": true, "-i": true, "context": 1}, "f:1:sum(a[0])\nf-2-b\n--\nf-4-d\nf:5:SUM(A[1])")
	f.says("grep", arguments{"pattern": "sum(a["}, "set literal")
	f.says("grep", arguments{"pattern": `b\nc`}, "cannot span lines")
	f.put("f", strings.Repeat("x", 300_000)+" needle "+strings.Repeat("y", 300_000))
	f.says("grep", arguments{"pattern": `need\w+`}, "x needle y")
	f.put("f", strings.Repeat("oak\n", 1000))
	f.runtime.Limit = 800
	f.says("grep", arguments{"pattern": "oak"}, "f:45:oak\n[Showing 45 of 1000 lines in 1 file.")
}

func TestSpecsStaySmall(t *testing.T) {
	size := 0
	for _, tool := range []Tool{Read(nil), Glob(nil), Grep(nil), Write(nil), Edit(nil)} {
		size += len(`{"type":"function","function":{"name":"","description":"","parameters":}},`+tool.Name+tool.Description) + len(tool.Schema)
	}
	if size > 1600 {
		t.Errorf("the file tools add %d bytes to every request", size)
	}
}
