package markdown

import (
	"fmt"
	"strings"
	"testing"

	"github.com/alecthomas/chroma/v3"

	"kicode/tui/text"
)

func TestWhatIsNotMarkupStaysAsWritten(t *testing.T) {
	for _, source := range []string{
		"2*3*4 and (a+b)*(c+d)*e", "x**2 + y**2", "src/*.go, lib/*.js and a/**/b or c/**/d", "__init__.py", "5~10 or 20~30",
		`so \(a_{1} * b_{2}\) and \[x\,y\]`, `let $\{a\}_i + {b}_j$ and $$c \\ d$$`, "$$\na \\\\\n=\n- b\n$$", "\\[\nx\n=\ny\n\\]",
		"Map<K, V> and <T>", "<think>\nhm\n</think>", "<!-- a\nnote -->", "<script>\nx\n</script>", "a < b && c > d", "an **open emphasis",
		"items[0][1] and a[i]", strings.Repeat(">", 40) + " deep",
	} {
		if got := plain(allRows(parse(source), 80)); got != source+"\n" {
			t.Errorf("%q became %q", source, got)
		}
	}
}

func TestMarkdownAsModelsWriteIt(t *testing.T) {
	for source, want := range map[string]string{
		"Steps:\n-":                                "Steps:\n•\n",
		"```md\n```sh\nx\n```\n```\n**end**":       " ```sh" + strings.Repeat(" ", 71) + "md\n x\n ```\n\nend\n",
		"**$5** or **$10**, `$A` and $B `c$`":      "$5 or $10, $A and $B c$\n",
		"**src/** and **f**(x), *it* ~~no~~":       "src/ and f(x), it no\n",
		"1. ```\n   make\n   ```\n2. **then**":     "1.\n\n    make\n\n2. then\n",
		"- a\r\n  - b\r\n\r\n```\r\nc\r\n```\r\nd": "• a\n  ◦ b\n\n c\n\nd\n",
		"| a | b |\n|-|-|\n| `x|y` | z |\n|1|2|3|": "a   │ b\n────┼────\nx|y │ z\n1   │ 2|3\n",
	} {
		if got := plain(allRows(parse(source), 80)); got != want {
			t.Errorf("%q became %q", source, got)
		}
	}
}

func TestALongTableStaysATableAndIsLaidOutOnlyWhereItIsRead(t *testing.T) {
	var source strings.Builder
	source.WriteString("| n | name |\n|-|-|\n")
	for n := range 5000 {
		fmt.Fprintf(&source, "| %d | row |\n", n)
	}
	d := parse(source.String())
	if d.Height(40); d.blocks[0].rows != nil {
		t.Error("the start was laid out for a view of the end")
	}
	var shown strings.Builder
	for top := 0; top < d.Height(40); top += 30 {
		shown.WriteString(plain(d.Rows(40, top, top+30)))
	}
	if got := strings.Count(shown.String(), "│ row\n"); got != 5000 {
		t.Errorf("%d rows are in columns", got)
	}
}

func TestAGrowingListingIsColouredInLinearTime(t *testing.T) {
	d, lexed := parse("```python\n"), 0
	stream := func(more string) {
		d.Append(more)
		for _, job := range d.Unhighlighted(40, 0, 200) {
			lexed += len(job.lines)
			d.Apply(job.Run())
		}
	}
	for range 100 {
		stream("x = 1\n")
	}
	stream("y = '''\n")
	if stream("while\n"); styleOf(t, allRows(d, 40), "while").FG != text.String {
		t.Error("a string lost its colour")
	}
	if stream("'''\n```\n"); lexed > 300 || len(d.Unhighlighted(40, 0, 200)) > 0 {
		t.Errorf("%d lines were lexed", lexed)
	}
}

func FuzzDoc(f *testing.F) {
	f.Add(sample, 30, 7)
	f.Add("- ```\n$$\n\\[\n|a|\n|-|\n|`|`|$a$ __b__", 3, 1)
	f.Fuzz(func(t *testing.T, source string, width, cut int) {
		width, cut = width&127+2, min(cut&255, len(source))
		d := parse(source[:cut])
		d.Height(width)
		d.Append(source[cut:])
		if got, want := plain(allRows(d, width)), plain(allRows(parse(source), width)); got != want {
			t.Errorf("streamed:\n%s\nwhole:\n%s", got, want)
		}
	})
}

// BenchmarkHardText is the first view of a text that arrives all at once.
func BenchmarkHardText(b *testing.B) {
	for name, piece := range map[string]string{
		"quotes": ">", "brackets": "[", "links": "[a](", "stars": "*a ", "mixed": "*a_ ", "items": "- ", "ticks": "`a``", "tags": "<a ", "comments": "<!--",
		"bars": "|", "dollars": "$a ", "wide": "漢", "words": "a b ",
		"list": "- an **item** of the list\n", "table": "| a | `b` | c |\n|-|-|-|\n", "short": "- a\n", "lines": "[\n", "paragraphs": "a\n\n",
	} {
		source := strings.Repeat(piece, (maxLine-1)/len(piece))
		if strings.HasSuffix(piece, "\n") {
			source = strings.Repeat(piece, 20_000)
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				d := parse(source)
				height := d.Height(100)
				d.Rows(100, max(height-40, 0), height)
			}
		})
	}
}

func TestANarrowTableWithoutRowsShowsItsHeader(t *testing.T) {
	if got := plain(allRows(parse("| first | second |\n|-|-|\n"), 10)); got != "first:\nsecond:\n" {
		t.Errorf("got %q", got)
	}
}

func TestCodeThatDefeatsTheLexerStaysPlain(t *testing.T) {
	for name, c := range map[string]struct{ language, code string }{
		"one endless match": {"js", `s = "` + strings.Repeat(`\`, 60)},
		"many slow matches": {"java", strings.Repeat("a ", 8000)},
	} {
		t.Run(name, func(t *testing.T) {
			d := parse("```" + c.language + "\nreturn\n" + c.code + "\n```\n")
			d.Apply(d.Unhighlighted(80, 0, 9)[0].Run())
			if styleOf(t, allRows(d, 80), "return").FG != text.Default || len(d.Unhighlighted(80, 0, 9)) > 0 {
				t.Error("the lexer was waited for, or is tried again")
			}
		})
	}
	if chroma.MatchTimeout != patternTime {
		t.Errorf("a pattern may take %v", chroma.MatchTimeout)
	}
}
