package gate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kicode/tools"
)

// maxProposed is the most rules that anyone would read before taking them.
const maxProposed = 5

// commandText joins words so that "go test" as one word is not the two.
func commandText(words []string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\n'") {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// commandRule proposes the rule for "always": a known kind of task with any
// arguments, or else this very command. It is empty when neither can be written.
func commandRule(words []string) string {
	assignments := max(slices.IndexFunc(words, func(word string) bool { return !strings.Contains(word, "=") }), 0)
	kept := taskLength(words[assignments:])
	suffix := ""
	if kept > 0 {
		words, suffix = words[:assignments+kept], " *"
	}
	text := commandText(words)
	if strings.ContainsAny(text, "*\n") || len(text) > 200 {
		return ""
	}
	return "bash(" + text + suffix + ")"
}

// taskLength returns how many leading words name a task whose arguments may
// vary, or 0. Shells, interpreters, wrappers and what deletes are never among them.
func taskLength(words []string) int {
	at := func(i int) string {
		if i < len(words) && !strings.HasPrefix(words[i], "-") {
			return words[i]
		}
		return ""
	}
	among := func(word, list string) bool { return slices.Contains(strings.Fields(list), word) }
	program := filepath.Base(at(0))
	switch {
	case among(program, "pytest jest vitest tsc eslint prettier ruff black mypy pyright gofmt goimports staticcheck rustfmt rspec phpunit ctest shellcheck mkdir touch"):
		return 1
	case program == "git" && among(at(1), "add commit switch fetch merge cherry-pick mv"),
		among(program, "make just task gradle gradlew mvn mvnw") && at(1) != "" && !strings.Contains(at(1), "="),
		among(program, "go cargo npm pnpm yarn bun deno dotnet swift zig mix bazel flutter dart") &&
			among(at(1), "test build vet fmt check clippy lint list doc bench compile analyze typecheck"),
		program == "golangci-lint" && at(1) == "run":
		return 2
	case among(program, "npm pnpm yarn bun") && at(1) == "run" && at(2) != "",
		program == "go" && at(1) == "mod" && among(at(2), "tidy download verify"),
		program == "gh" && among(at(2), "list view diff checks status"):
		return 3
	}
	runner := 0 // words before the real program
	switch {
	case among(program, "npx bunx"):
		runner = 1
	case among(program, "uv poetry pipenv") && at(1) == "run", among(program, "bundle pnpm") && at(1) == "exec",
		strings.HasPrefix(program, "python") && len(words) > 1 && words[1] == "-m":
		runner = 2
	}
	if runner > 0 {
		if inner := taskLength(words[runner:]); inner > 0 {
			return runner + inner
		}
	}
	return 0
}

// readRule proposes a file's folder, but only the file itself where the folder is broad or the file is delicate.
func (p policy) readRule(file string) string {
	if p.inside(file) {
		return "read(./" + escapeGlob(p.show(file)) + ")"
	}
	dir := filepath.Dir(file)
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		dir = file
	}
	home, _ := os.UserHomeDir()
	broad := tools.Within(dir, tools.Canonical(home)) || filepath.Dir(filepath.Dir(dir)) == filepath.Dir(dir) || tools.Within("/proc", dir)
	switch {
	case broad && dir == file:
		return ""
	case broad || p.holdsSecrets(file) || strings.Contains(filepath.ToSlash(dir), "/.") && dir != file:
		return "read(" + escapeGlob(file) + ")"
	}
	return "read(" + escapeGlob(dir) + "/**)"
}
