package config

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"golang.org/x/text/encoding/unicode"

	"kicode/tools/verify"
)

// place is a home folder and a project, with none of the caller's variables.
type place struct {
	*testing.T
	home, dir string
}

func newPlace(t *testing.T, user, project string) place {
	t.Helper()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "KICODE_") || strings.HasSuffix(name, "_KEY") || name == "MOCK_PORT" {
			t.Setenv(name, "")
		}
	}
	p := place{t, t.TempDir(), t.TempDir()}
	for dir, content := range map[string]string{p.home: user, p.dir: project} {
		if content != "" {
			p.save(dir, content)
		}
	}
	return p
}

func (p place) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p place) save(dir, content string) {
	p.Helper()
	p.must(os.WriteFile(filepath.Join(dir, FileName), []byte(content), 0o600))
}

func (p place) saved(dir string) string {
	p.Helper()
	data, err := os.ReadFile(filepath.Join(dir, FileName))
	p.must(err)
	return string(data)
}

func (p place) load() *Config { return Load(p.home, p.dir, Flags{}) }

func mentions(t testing.TB, got any, wants ...string) {
	t.Helper()
	message, _ := got.(string)
	if err, failed := got.(error); failed {
		message = err.Error()
	}
	for _, want := range wants {
		if !strings.Contains(message, want) {
			t.Errorf("%q does not mention %q", message, want)
		}
	}
}

func utf16(s string) string {
	saved, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
	return saved
}

const everything = `{
"$schema": "s.json", "model": "m", "provider": "a", "subagentModel": "small", "variant": "high", "mock": false,
"providers": {"a": {"baseUrl": "http://localhost:1/v1", "apiKeyEnv": "A", "api": "responses", "models": ["x"]}},
"fallbackModels": ["f"], "fallback": [{"provider": "a", "baseUrl": "http://localhost:1/v1", "model": "g"}],
"maxTokens": 1e5, "maxTurns": 0, "approve": "edits",
"compaction": {"enabled": false, "contextTokens": 9000, "reserveTokens": 0, "targetPercent": 35, "compactAt": 7000},
"permissions": {"allow": ["bash(ls *)"], "deny": ["fetch"]},
"mcp": {"l": {"command": ["run", ""], "environment": {"token": "{env:T}"}, "autoApprove": true, "timeout": 5},
        "r": {"url": "https://example.com/mcp/", "headers": {"X": "y"}}},
"hooks": {"beforeTool": [{"command": "a", "match": "bash", "timeout": 1}], "afterEdit": [{"command": "b"}], "turnEnd": [{"command": "c"}]},
"harnesses": {"h": {"command": ["other"], "environment": {"A": "b"}}},
"theme": "github-light", "colorMode": "light", "animations": "off", "sidebar": "on", "scrollbar": "off", "thinking": "hide",
"markdown": "raw", "toolGrouping": "off", "verbosity": "low", "transcriptImages": "off", "tps": "off", "mouse": "off",
"spacing": {"block": 0, "entry": 3, "turn": 2}, "keys": {"send": "ctrl+s", "quit": []}}`

func TestEveryKeyReachesItsField(t *testing.T) {
	p := newPlace(t, everything, "")
	verify.Equal(t, p.load(), &Config{
		Model: "m", Provider: "a", SubagentModel: "small", Variant: "high", MaxTokens: 100000, Approve: "edits",
		Providers:      map[string]Provider{"a": {"http://localhost:1/v1", "A", "responses", []string{"x"}}},
		FallbackModels: []string{"f"}, Fallback: []Fallback{{"a", "http://localhost:1/v1", "g"}},
		Compaction:  Compaction{false, 9000, 0, 35, 7000},
		Permissions: Permissions{[]string{"bash(ls *)"}, []string{"fetch"}},
		MCP: map[string]Server{
			"l": {Type: "local", Command: []string{"run", ""}, Environment: map[string]string{"token": "{env:T}"}, AutoApprove: true, Timeout: 5},
			"r": {Type: "remote", URL: "https://example.com/mcp/", Headers: map[string]string{"X": "y"}},
		},
		Hooks:     Hooks{[]Hook{{"a", "bash", 1}}, []Hook{{Command: "b"}}, []Hook{{Command: "c"}}},
		Harnesses: map[string]Harness{"h": {[]string{"other"}, map[string]string{"A": "b"}}},
		Display: Display{"github-light", "light", "off", "on", "off", "hide", "raw", "off", "low", "off", "off", "off",
			Spacing{0, 3, 2}, map[string][]string{"send": {"ctrl+s"}, "quit": {}}},
		keyVariables: []string{"A"},
		Files:        []string{filepath.Join(p.home, FileName)},
	})
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const file = "// ours\r\n{ /* a */ \"model\": \"é//b/*c*/,}\", }"
	for saved, want := range map[string]string{
		file: "é//b/*c*/,}", "\ufeff" + file: "é//b/*c*/,}", utf16(file): "é//b/*c*/,}", file + " // end": "é//b/*c*/,}",
		"\ufeff": "", " \n": "", "// only this": "", `{"model": null}`: "",
	} {
		c := newPlace(t, "", saved).load()
		verify.Equal(t, c.Model, want)
		verify.Equal(t, c.Warnings, nil)
	}
}

func TestUnreadableFileIsOneWarningAndTheOtherApplies(t *testing.T) {
	for saved, want := range map[string]string{
		"{\n\"model\": \"a\"\n\"theme\": 1}": "line 3", `["model"]`: "must hold an object", `{"model":`: "unexpected EOF",
		`{"apiKey": sk-secret}`: "double quotes", `{"model": "C:\sk-secret"}`: "backslash",
		strings.Repeat("[", 100_000): "lists and objects", strings.Repeat(" ", maxFileSize+1): "over the limit",
	} {
		c := newPlace(t, `{"model": "m"}`, saved).load()
		verify.Equal(t, c.Model, "m")
		verify.Equal(t, len(c.Warnings), 1)
		mentions(t, c.Warnings[0], FileName, want)
		verify.Equal(t, strings.Contains(c.Warnings[0], "sk-secret"), false)
	}
	p := newPlace(t, "", "")
	p.must(os.Mkdir(filepath.Join(p.dir, FileName), 0o700))
	mentions(t, p.load().Warnings[0], "not a regular file")
}

func TestEachBadValueIsOneWarning(t *testing.T) {
	for member, want := range map[string]string{
		`"maxTokens": "plenty"`:                       "maxTokens must be a whole number",
		`"maxTurns": 1.5`:                             "maxTurns must be a whole number",
		`"fallbackModels": 7`:                         "fallbackModels must be a list",
		`"fallbackModels": ["a", 1]`:                  "fallbackModels[1] must be text",
		`"compaction": {"contextTokens": -5}`:         "compaction.contextTokens must be",
		`"compaction": {"targetPercent": 90}`:         "so 50 is used",
		`"compaction": {"keepRecentTurns": 2}`:        "no longer a setting",
		`"compaction": true`:                          "compaction must be an object",
		`"spacing": {"turn": 4}`:                      "spacing.turn must be a whole number from 0 to 3",
		`"thinking": true`:                            "thinking must be one of show, hide",
		`"baseUrl": "localhost:8080"`:                 "baseUrl must be a URL that starts with",
		`"baseUrl": "https://a:b@example.com"`:        "must not hold a password",
		`"providers": {"x": {}}`:                      `providers.x needs "baseUrl"`,
		`"providers": {"groq": {"baseUrl": 1}}`:       "providers.groq.baseUrl must be text",
		`"providers": {"groq": {"baseURL": "x"}}`:     `did you mean "baseUrl"?`,
		`"mcp": {"a": {"command": "npx -y a"}}`:       "mcp.a.command must be a list",
		`"mcp": {"a": {"command": ["a", 1]}}`:         "mcp.a.command[1] must be text",
		`"mcp": {"a": {"type": "remote"}}`:            `mcp.a needs "url"`,
		`"mcpServers": {}`:                            `did you mean "mcp"?`,
		`"hooks": {"turnEnd": [{}]}`:                  `hooks.turnEnd[0] needs "command"`,
		`"max_tokens": 1`:                             `did you mean "maxTokens"?`,
		`"contextTokens": 1`:                          `"contextTokens" inside "compaction"`,
		`"spacing.turn": 1`:                           `"turn" inside "spacing"`,
		`"\u001b[2J": 1`:                              `\x1b[2J is not a setting`,
		`"theme": "nord", "theme": "mono"`:            "theme is written twice",
		`"mock": true, "baseUrl": "http://localhost"`: "mock is ignored",
	} {
		p := newPlace(t, `{`+member+`, "model": "kept"}`, "")
		c := p.load()
		if verify.Equal(t, c.Model, "kept"); len(c.Warnings) != 1 {
			t.Fatalf("%s gave %q", member, c.Warnings)
		}
		mentions(t, c.Warnings[0], filepath.Join(p.home, FileName), want)
		verify.Equal(t, len(c.MCP), 0)
	}
}

func TestAWordForANumberInAVariableIsWarnedOf(t *testing.T) {
	for _, word := range []string{"none", "NaN", "false", "10k", `"5"`} {
		p := newPlace(t, "", "")
		t.Setenv("KICODE_MAX_TURNS", word)
		c := p.load()
		verify.Equal(t, c.MaxTurns, Defaults().MaxTurns)
		mentions(t, strings.Join(c.Warnings, "\n"), "KICODE_MAX_TURNS must be a whole number")
	}
}

func TestKeyInAFileIsNeitherUsedNorShown(t *testing.T) {
	const secret = "gsk_5d20c1b7e9f34a685d20c1b7e9f34a68"
	p := newPlace(t, `{"token": "`+secret+`", "providers": {"groq": {"api_key": "`+secret+`", "apiKeyEnv": "`+secret+`"}}}`,
		`{"providers": {"groq": {"apiKey": "`+secret+`"}}}`)
	c := p.load()
	warnings := strings.Join(c.Warnings, "\n")
	verify.Equal(t, strings.Count(warnings, "set GROQ_API_KEY instead"), 3)
	_, err := c.Routes()
	verify.Equal(t, strings.Contains(warnings+c.Untrusted.Text+err.Error()+c.Endpoints()[0].Key, secret), false)
}

func TestPrecedence(t *testing.T) {
	p := newPlace(t, "", "")
	verify.Equal(t, p.load(), Defaults())
	t.Setenv("KICODE_MODEL", "env")
	t.Setenv("KICODE_FALLBACK_MODELS", " a, b,")
	t.Setenv("KICODE_COMPACT_AT", "5000\r")
	t.Setenv("KICODE_MAX_TOKENS", "many")
	c := p.load()
	verify.Equal(t, []any{c.Model, c.FallbackModels, c.Compaction.CompactAt}, []any{"env", []string{"a", "b"}, 5000})
	verify.Equal(t, c.Warnings, []string{"KICODE_MAX_TOKENS must be a whole number, 0 or more"})
	p.save(p.home, `{"model": "user", "spacing": {"block": 0}, "theme": "catppuccin", "variant": "low"}`)
	verify.Equal(t, p.load().Model, "user")
	p.save(p.dir, `{"model": "project", "spacing": {"turn": 0}, "colorMode": "light"}`)
	c = p.load()
	verify.Equal(t, []any{c.Model, c.Display.Spacing, c.Display.Theme}, []any{"project", Spacing{0, 1, 0}, "catppuccin-latte"})
	c = Load(p.home, p.dir, Flags{Model: "flag", MaxTurns: new(0), NoCompact: true, Theme: "Nord", Variant: "default"})
	verify.Equal(t, []any{c.Model, c.MaxTurns, c.Compaction.Enabled, c.Display.ColorMode, c.Variant}, []any{"flag", 0, false, "dark", ""})
	mentions(t, Flags{Approve: "all"}.Check(), "--approve must be one of ask, edits, auto")
}

func TestHomeAsProjectIsReadOnceAndTrusted(t *testing.T) {
	p := newPlace(t, `{"hooks": {"turnEnd": [{"command": "a"}]}}`, "")
	c := Load(p.home, p.home, Flags{})
	verify.Equal(t, []int{len(c.Files), len(c.Hooks.TurnEnd), len(c.Warnings)}, []int{1, 1, 0})
}

func TestHome(t *testing.T) {
	user := t.TempDir()
	t.Setenv("HOME", user)
	t.Setenv("USERPROFILE", user)
	for value, want := range map[string]string{"": ".kicode", "~/k": "k", filepath.Join(user, "x"): "x"} {
		t.Setenv("KICODE_HOME", value)
		home, _ := Home()
		verify.Equal(t, home, filepath.Join(user, want))
	}
}

func TestEverySettingCanBeSetAndRead(t *testing.T) {
	verify.Equal(t, len(Settings()), 11)
	d := Defaults().Display
	for _, row := range Settings() {
		verify.Equal(t, slices.Contains(row.Values, Defaults().Display.Get(row.Key)), true)
		for _, value := range row.Values {
			verify.Equal(t, d.Set(row.Key, value), nil)
			verify.Equal(t, d.Get(row.Key), value)
		}
	}
	mentions(t, d.Set("tps", "maybe"), "tps must be one of on, off")
	mentions(t, d.Set("approve", "auto"), "not a display setting")
	verify.Equal(t, d.Set("theme", "solarized-light"), nil)
	verify.Equal(t, d.ColorMode, "light")
	verify.Equal(t, d.Set("colorMode", "dark"), nil)
	verify.Equal(t, d.Theme, "solarized-dark")
}

func TestSchemaAgreesWithLoading(t *testing.T) {
	p := newPlace(t, "", "")
	var s jsonschema.Schema
	p.must(json.Unmarshal(Schema(), &s))
	resolved, err := s.Resolve(nil)
	p.must(err)
	for file, valid := range map[string]bool{everything: true, `{"apiKey": "k"}`: false, `{"spacing": {"turn": 4}}`: false, `{"tps": "no"}`: false} {
		var instance any
		p.must(json.Unmarshal([]byte(file), &instance))
		verify.Equal(t, resolved.Validate(instance) == nil, valid)
	}
}

func TestManualNamesEveryKeyAndVariable(t *testing.T) {
	manual, err := os.ReadFile("../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	var visit func(prefix string, k *key)
	visit = func(prefix string, k *key) {
		for _, field := range k.fields {
			if field.kind == object {
				visit(field.name+".", field)
				continue
			}
			for _, name := range append([]string{prefix + field.name, field.env}, field.values...) {
				if name != "" && !strings.Contains(string(manual), "`"+name+"`") {
					t.Errorf("the manual does not name %s", name)
				}
			}
			if field.item != nil {
				visit("", field.item)
			}
		}
	}
	visit("", root())
}

func BenchmarkLoad(b *testing.B) {
	home := b.TempDir()
	if err := os.WriteFile(filepath.Join(home, FileName), []byte(everything), 0o600); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		Load(home, home, Flags{})
	}
}

func TestABadRuleIsNamedAndLeftForTheGate(t *testing.T) {
	c := newPlace(t, `{"permissions": {"deny": ["bash(rm *", "rm -rf"]}}`, "").load()
	verify.Equal(t, c.Permissions.Deny, []string{"bash(rm *", "rm -rf"})
	if len(c.Warnings) != 2 || !strings.Contains(c.Warnings[1], `permissions.deny[1] needs mending: "rm -rf" is not a rule`) {
		t.Errorf("warnings: %q", c.Warnings)
	}
}
