package config

import (
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"kicode/tools/verify"
)

func TestSetKeepsTheFileAsItWasWritten(t *testing.T) {
	for _, test := range []struct {
		before, key string
		value       any
		after       string
	}{
		{"", "spacing.turn", 0, "{\n  \"spacing\": {\n    \"turn\": 0\n  }\n}\n"},
		{"// mine", "tps", "off", "// mine\n{\n  \"tps\": \"off\"\n}\n"},
		{`{"model": "a"}`, "spacing.turn", 0, `{"model": "a", "spacing": {"turn": 0}}`},
		{"{\n\t\"model\": \"a\" // why\n}", "tps", "off", "{\n\t\"model\": \"a\", // why\n\t\"tps\": \"off\"\n}"},
		{"\ufeff{\r\n    \"model\": \"a\",\r\n}\r\n", "fallbackModels", []string{"b&c"},
			"\ufeff{\r\n    \"model\": \"a\",\r\n    \"fallbackModels\": [\r\n        \"b&c\"\r\n    ],\r\n}\r\n"},
		{utf16(`{"model": /* é */ "a"}`), "model", "b", utf16(`{"model": /* é */ "b"}`)},
		{`{"model": "a", "model": "b"}`, "model", "c", `{"model": "a", "model": "c"}`},
		{"{\n  \"model\": \"a\", // why\n  \"tps\": \"on\"\n}", "tps", nil, "{\n  \"model\": \"a\" // why\n}"},
		{"{\n  // why\n  \"tps\": \"on\", \"model\": \"a\"}", "tps", nil, "{\n  // why\n  \"model\": \"a\"}"},
		{`{"theme": "nord"}`, "colorMode", "light", `{"theme": "light", "colorMode": "light"}`},
		{`{"baseUrl": "http://localhost", "model": "a"}`, "provider", "p", `{"model": "a", "provider": "p"}`},
	} {
		p := newPlace(t, test.before, "")
		p.must(Set(p.home, test.key, test.value))
		verify.Equal(t, p.saved(p.home), test.after)
	}
}

func TestSetRefusesWhatWouldLoseOrLeakSomething(t *testing.T) {
	for _, before := range []string{`{"model": "a" "b"`, "[]", "{} // caf\xe9\n"} {
		p := newPlace(t, before, "")
		mentions(t, Set(p.home, "tps", "on"), FileName, "left as it is")
		verify.Equal(t, p.saved(p.home), before)
	}
	p := newPlace(t, "", "")
	mentions(t, Set(p.home, "providers.a.apiKey", "k"), "not a setting")
	mentions(t, Set(p.home, "providers.groq", map[string]string{"apiKey": "k"}), "never read from a file")
	mentions(t, Set(p.home, "tps", "maybe"), "must be one of")
	mentions(t, Declare(p.home, "a", Provider{BaseURL: "nowhere"}), "must be a URL")
}

func TestDeclareKeepsTheProviderInUse(t *testing.T) {
	p := newPlace(t, "", "")
	p.must(Declare(p.home, "my.host", Provider{BaseURL: "http://localhost:1/v1/", Models: []string{"m"}}))
	p.must(Declare(p.home, "my.host", Provider{BaseURL: "http://localhost:2/v1"}))
	p.must(Declare(p.home, "groq", Provider{}))
	verify.Equal(t, describe(p.load().Routes()), "m http://localhost:2/v1")
	verify.Equal(t, len(p.load().Providers), 2)
}

func TestConcurrentWritesLoseNothing(t *testing.T) {
	p := newPlace(t, "", "")
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() { verify.Equal(t, Set(p.home, "keys.a"+strconv.Itoa(i), "f1"), nil) })
	}
	group.Wait()
	verify.Equal(t, len(p.load().Display.Keys), 8)
}

func TestInitRecordsOnceAndTrustsOnlyWhatItWrote(t *testing.T) {
	p := newPlace(t, `{`+onA+`, "hooks": {"turnEnd": [{"command": "mine"}]}}`,
		"{\n  // agreed\n  \"model\": \"old\",\n  \"variant\": \"max\",\n  \"future\": [1, 2]\n}\n")
	t.Setenv("KICODE_CONTEXT_TOKENS", "9000")
	flags := Flags{Model: "new", BaseURL: "http://localhost:1/v1/", APIKey: "secret"}
	for _, want := range []bool{true, false} {
		changed, err := Init(p.home, p.dir, flags)
		p.must(err)
		verify.Equal(t, changed, want)
	}
	verify.Equal(t, p.saved(p.dir), "{\n  // agreed\n  \"model\": \"new\",\n  \"variant\": \"max\",\n  \"future\": [1, 2],\n"+
		"  \"baseUrl\": \"http://localhost:1/v1\",\n  \"compaction\": {\n    \"contextTokens\": 9000\n  }\n}\n")
	verify.Equal(t, describe(p.load().Routes()), "new http://localhost:1/v1")
	verify.Equal(t, p.load().Untrusted.Keys, []string{"variant"})
	files, _ := os.ReadDir(p.dir)
	verify.Equal(t, len(files), 1)
}

func TestInitRecordsTheProviderInUse(t *testing.T) {
	p := newPlace(t, `{`+onA+`}`, `{"baseUrl": "http://localhost:1"}`)
	_, err := Init(p.home, p.dir, Flags{Provider: "b"})
	p.must(err)
	verify.Equal(t, p.saved(p.dir), `{"provider": "b", "model": "m", "providers": {"b": {"baseUrl":"https://b.test/v1"}}}`)
	verify.Equal(t, p.load().Untrusted, nil)
}

func TestInitWithNothingToRecordOrABrokenFile(t *testing.T) {
	p := newPlace(t, "", "")
	changed, err := Init(p.home, p.dir, Flags{})
	verify.Equal(t, []any{changed, err, p.saved(p.dir)}, []any{true, nil, "{}\n"})
	p.save(p.dir, "{")
	_, err = Init(p.home, p.dir, Flags{Model: "m"})
	mentions(t, err, "left as it is")
	verify.Equal(t, p.saved(p.dir), "{")
}

func FuzzWrittenFileStillLoads(f *testing.F) {
	for _, seed := range []string{everything, "{ // a\n}", "{\"tps\":1 // a\n,}", `{"spacing": 1, /* b */ "tps": "on"}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, before string) {
		after, err := rewrite(FileName, []byte(before), func(doc *document) {
			doc.set([]string{"spacing", "turn"}, 3)
			doc.remove("tps")
		})
		if err != nil {
			return
		}
		doc, err := parse(FileName, after)
		if err != nil {
			t.Fatalf("%q became %q: %v", before, after, err)
		}
		c := Defaults()
		c.apply(doc.layer(&checker{}), &checker{})
		verify.Equal(t, []any{c.Display.Spacing.Turn, c.Display.TPS}, []any{3, "on"})
	})
}

func TestInitRecordsNothingThatWouldStopLaterRuns(t *testing.T) {
	p := newPlace(t, `{`+onA+`}`, "{}")
	_, err := Init(p.home, p.dir, Flags{Provider: "ghost"})
	mentions(t, err, `"ghost" is not declared`)
	_, err = Init(p.home, p.dir, Flags{Mock: true})
	p.must(err)
	verify.Equal(t, p.saved(p.dir), "{\n  \"mock\": true\n}")
}

func TestAReadOnlyFileAndABrokenLinkAreLeft(t *testing.T) {
	p := newPlace(t, `{"tps": "on"}`, "")
	p.must(os.Chmod(filepath.Join(p.home, FileName), 0o400))
	p.must(Set(p.home, "tps", "on"))
	mentions(t, Set(p.home, "tps", "off"), "read-only")
	verify.Equal(t, p.saved(p.home), `{"tps": "on"}`)

	if err := os.Symlink("elsewhere.json", filepath.Join(p.dir, FileName)); err != nil {
		t.Skip(err)
	}
	_, err := Init(p.home, p.dir, Flags{Model: "m"})
	mentions(t, err, "elsewhere.json", "missing")
}
