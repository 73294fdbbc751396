package tools

import (
	"os"
	"strings"
	"testing"

	"kicode/providers/secrets"
)

func TestEditKeepsEveryOtherByte(t *testing.T) {
	for name, c := range map[string]struct{ before, old, replacement, after string }{
		"CRLF":            {"a\r\nb\r\nc\r\n", "a\nb", "a\nx\nb", "a\r\nx\r\nb\r\nc\r\n"},
		"CRLF given":      {"a\r\nb", "a\r\nb", "a\r\nc", "a\r\nc"},
		"CRLF last line":  {"a\r\nb", "b", "b\nc", "a\r\nb\r\nc"},
		"mixed":           {"a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "a\nB\nB\nc\nd", "a\r\nB\nB\nc\r\nd\n"},
		"mixed, one line": {"a\nb\r\n1\r2 \n", "b", "b\nc", "a\nb\r\nc\r\n1\r2 \n"},
		"BOM":             {"\ufeffa\nb\n", "a", "x", "\ufeffx\nb\n"},
		"UTF-16LE":        {"\xff\xfea\x00\r\x00\n\x00", "a", "é\nb", "\xff\xfe\xe9\x00\r\x00\n\x00b\x00\r\x00\n\x00"},
		"UTF-16BE":        {"\xfe\xff\x00a\x00b", "b", "c", "\xfe\xff\x00a\x00c"},
		"Latin-1":         {"cr\xe8me\nn = 4\n", "4", "6", "cr\xe8me\nn = 6\n"},
		"literal":         {"(a.*b)", "a.*b", `$1 \n`, `($1 \n)`},
		"beside a key":    {"k=" + fixtureKey + " -q", "-q", "-v", "k=" + fixtureKey + " -v"},

		"spaces for tabs": {"all:\n\tcc a\n\tcc b\n", "    cc a\n    cc b", "    cc a\n    cc z", "all:\n\tcc a\n\tcc z\n"},
		"deeper in tabs":  {"f {\n\tg {\n\t\th()\n", "    h()\n", "    if x {\n      h()\n    }\n", "f {\n\tg {\n\t\tif x {\n\t\t\th()\n\t\t}\n"},
		"two for four":    {"if a:\r\n    b\r\n", "if a:\n  b", "if a:\n  if c:\n    b\nd", "if a:\r\n    if c:\r\n        b\r\nd\r\n"},
		"tabs for spaces": {"a:\n  b:\n    c\n", "\t\tc", "\t\tc\n\td", "a:\n  b:\n    c\n  d\n"},
		"flush left":      {"a\n\tb\n\tc\n", "b\nc\n", "b\nx\nc\n", "a\n\tb\n\tx\n\tc\n"},
		"trailing blanks": {"a  \nb\t\nc", "a\nb\nc\n", "a\nb\nd\n", "a  \nb\t\nd"},
		"deletion":        {"a\n\tb\nc\n", "  b\n", "", "a\nc\n"},
		"Latin-1 quoted":  {"cr\xe8me\nn = 4\n", "cr\ufffdme\nn = 4", "cr\ufffdme\nn = 6", "cr\xe8me\nn = 6\n"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.put("f", c.before)
			f.says("edit", replacing(c.old, c.replacement), "Changed f")
			f.holds("f", c.after)
		})
	}
}

func TestRefusedEditsSayWhyAndChangeNothing(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct{ before, old, replacement, want string }{
		{"n\nm\nn\n", "n", "x", "at lines 1, 3"},
		{"aaa", "aa", "x", "at lines 1, 1"},
		{"\tn\n\t\tn\n", "  n", "x", "other white space, at lines 1, 2"},
		{"a", "", "x", "old_string is empty"},
		{"a\r\n", "a\r\n", "a\n", "are the same"},
		{"", "a", "b", "the file is empty"},
		{"xyz", "a", "b", "Nothing in the file is like it"},
		{"a\rb\r", "a\nb", "c", "bare CR"},
		{"x\nfunc run() {\n\tstart(1)\n}\n", "func run() {\n\tstart(2)\n}", "y", "differs at line 3:\n2\tfunc run() {\n3\t\tstart(1)\n4\t}"},
		{"a\ntotal := sum(items)\n", "totl := sum(item)", "y", "2\ttotal := sum(items)"},
		{"key=" + fixtureKey, "key=" + secrets.Placeholder, "y", "stands for a key"},
		{"key=" + fixtureKey, "key=", "key=" + secrets.Placeholder, "must not be written"},
		{"cr\xe8me 4", "4", "brûlée", "not UTF-8"},
		{"a\x00b", "a", "c", "binary"},
		{"\xff\xfea\x00\x00\xd8", "a", "c", "binary"},
	} {
		f.put("f", c.before)
		f.says("edit", replacing(c.old, c.replacement), c.want)
		f.holds("f", c.before)
	}
}

func TestReplaceAllUsesEachLinesOwnEnd(t *testing.T) {
	f := newFixture(t)
	f.put("f", "n n\r\nn\nn")
	f.says("str_replace", arguments{"filePath": "f", "old_str": "n", "new_str": "a\nb", "replaceAll": "true"}, "4 occurrences")
	f.holds("f", "a\r\nb a\r\nb\r\na\nb\na\nb")
}

func TestWriteKeepsTheFormOfWhatItReplaces(t *testing.T) {
	f := newFixture(t)
	for before, after := range map[string]string{
		"\ufeffx\r\n":         "\ufeffa\r\nb\r\n",
		"z\na\r\nb\n":         "a\r\nb\n",
		"\xff\xfex\x00\n\x00": "\xff\xfea\x00\n\x00b\x00\n\x00",
	} {
		f.put("f", before)
		f.call("read", arguments{"path": "f"})
		f.says("write", arguments{"path": "f", "content": "a\nb\n"}, "Changed f")
		f.holds("f", after)
	}
	f.gives("write", arguments{"path": "new/deep/a b", "content": "x\r\n"}, "Created new/deep/a b (1 line).")
	f.holds("new/deep/a b", "x\r\n")
}

func TestNothingUnseenIsOverwritten(t *testing.T) {
	f := newFixture(t)
	write := arguments{"path": "f", "content": "mine"}
	path := f.put("f", "a")
	f.says("edit", replacing("a", "b"), "Changed")
	f.says("write", write, "have not read it")
	f.call("read", arguments{"path": "f"})
	f.put("f", "b theirs")
	f.says("write", write, "changed since")
	f.says("edit", replacing("b", "c"), "changed since")
	f.ws.Refresh(path)
	f.says("edit", replacing("b", "c"), "Changed")
	f.says("write", write, "Changed")

	f.put("f", "key="+fixtureKey)
	f.gives("read", arguments{"path": "f"}, "1\tkey="+secrets.Placeholder)
	f.says("write", arguments{"path": "f", "content": "KEY=" + secrets.Placeholder}, "must not be written")
	f.must(os.Chmod(path, 0o444))
	f.says("write", write, "read-only")
	f.holds("f", "key="+fixtureKey)
}

func TestRunMakesOnlyTheChangeThatWasPreviewed(t *testing.T) {
	f := newFixture(t)
	action, err := f.prepare("edit", replacing("a\n", "b\n"))
	f.must(err)
	f.put("f", "a\n"+fixtureKey+"\n") // only now, since Prepare must not have looked
	change, err := action.Preview()
	f.must(err)
	if want := "@@ -1,2 +1,2 @@\n-a\n+b\n " + secrets.Placeholder + "\n"; change.Diff != want {
		t.Errorf("the diff is %q", change.Diff)
	}
	f.put("f", "a, and the user's\n")
	if _, err := action.Run(t.Context(), f.runtime); err == nil || !strings.Contains(err.Error(), "changed since") {
		t.Errorf("Run gave %v", err)
	}
	f.holds("f", "a, and the user's\n")
}

func FuzzEdit(f *testing.F) {
	f.Add("a {\r\n\tb\n}", "a {\n  b", "a {\n    c\n", false)
	f.Fuzz(func(t *testing.T, text, old, replacement string, all bool) {
		ws := &Workspace{Keys: &secrets.Keys{}}
		if old == "" || strings.Contains(old+replacement+withLF(text), "\r") {
			return
		}
		revised, err := ws.edit(text, editArgs{Old: old, New: replacement, All: all})
		if err == nil && strings.Contains(withLF(text), old) && withLF(revised.text) != strings.ReplaceAll(withLF(text), old, replacement) {
			t.Errorf("got %q", revised.text)
		}
	})
}
