package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kicode/tools/verify"
)

func TestUntrustedProjectSetsOnlyHarmlessKeys(t *testing.T) {
	p := newPlace(t, `{"permissions": {"deny": ["bash(rm *)"]}, "maxTokens": 200000}`, everything)
	c := p.load()
	verify.Equal(t, strings.Join(c.Untrusted.Keys, " "), "provider providers.a fallback subagentModel variant maxTurns approve permissions.allow "+
		"mcp.l mcp.r hooks.beforeTool hooks.afterEdit hooks.turnEnd harnesses.h keys.quit keys.send")
	mentions(t, c.Untrusted.Text, `"command":["run",""]`)
	mentions(t, c.Warnings[0], "--trust", "mcp.l")
	verify.Equal(t, []any{c.Model, c.MaxTokens, c.MaxTurns, c.Approve, c.Display.TPS}, []any{"m", 100000, 40, "ask", "off"})
	verify.Equal(t, c.Permissions, Permissions{Deny: []string{"bash(rm *)", "fetch"}})
	verify.Equal(t, len(c.MCP)+len(c.Providers)+len(c.Hooks.TurnEnd), 0)

	p.must(Trust(p.home, p.dir, c.Untrusted.Digest))
	c = p.load()
	verify.Equal(t, []any{c.Untrusted == nil, c.MaxTurns, len(c.MCP), len(c.Warnings)}, []any{true, 0, 2, 0})
}

func TestTrustFollowsContentAndFolder(t *testing.T) {
	const first = `{"mcp": {"a": {"command": ["one"], "timeout": 1}}}`
	p := newPlace(t, "", first)
	shown := p.load().Untrusted.Digest
	p.save(p.dir, strings.Replace(first, "one", "two", 1))
	mentions(t, Trust(p.home, p.dir, shown), "changed after it was shown")
	p.save(p.dir, first)
	p.must(Trust(p.home, p.dir, shown))

	p.save(p.dir, `{"model": "new", /* moved */ "mcp": {"a": {"timeout": 1, "command": ["one"]}}}`)
	verify.Equal(t, p.load().Untrusted, nil)
	p.save(p.dir, strings.Replace(first, "one", "two", 1))
	verify.Equal(t, len(p.load().MCP), 0)
	copied := t.TempDir()
	p.save(copied, first)
	verify.Equal(t, len(Load(p.home, copied, Flags{}).MCP), 0)
}

func TestKeptRules(t *testing.T) {
	p := newPlace(t, "", "")
	p.must(KeepRules(p.home, p.dir, []string{"a", "b"}))
	p.must(KeepRules(p.home, p.dir, []string{"b", "c"}))
	p.must(DropRule(p.home, p.dir, "a"))
	verify.Equal(t, KeptRules(p.home, p.dir), []string{"b", "c"})
	verify.Equal(t, KeptRules(p.home, t.TempDir()), nil)
}

func TestStoredTrustFormats(t *testing.T) {
	p := newPlace(t, "", `{"approve": "edits"}`)
	sample, err := os.ReadFile("../../testdata/formats/trust-1.json")
	p.must(err)
	stored := strings.Replace(string(sample), `"/home/user/project"`, string(encode(folder(p.dir), "", "")), 1)
	path := filepath.Join(p.home, trustFile)
	p.must(os.WriteFile(path, []byte(stored), 0o600))
	verify.Equal(t, p.load().Approve, "edits")
	verify.Equal(t, KeptRules(p.home, p.dir), []string{"bash(go test *)"})

	for content, want := range map[string]string{`{"version": 2, "projects": []}`: "newer kicode", stored[:40]: "damaged"} {
		p.must(os.WriteFile(path, []byte(content), 0o600))
		verify.Equal(t, p.load().Approve, "ask")
		mentions(t, KeepRules(p.home, p.dir, []string{"a"}), want)
		after, _ := os.ReadFile(path)
		verify.Equal(t, string(after), content)
	}
}
