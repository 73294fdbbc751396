package markdown

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"kicode/tui/text"
)

const sample = "# Title\n\nSome **bold**, *slanted*, ~~gone~~ and `code` in a Vec<String>.\nSee [docs](https://example.com).\n\n" +
	"1. first\n   - inner\n   - [x] done\n2. second\n   ```sh\n   make all\n   ```\n   then wait\n3. third\n\n> quoted\n> twice\n\n" +
	"| Name | Size |\n|---|--:|\n| 漢字 | 7 |\n| a longer name | 1024 |\n\n---\n\n```go\nfunc main() {\n\n\treturn // done\n}\n```\nThe end"

func parse(source string) *Doc {
	var d Doc
	d.Append(source)
	return &d
}

func allRows(d *Doc, width int) []Row { return d.Rows(width, 0, d.Height(width)) }

func plain(rows []Row) string {
	var out strings.Builder
	for _, row := range rows {
		out.WriteString(strings.TrimRight(row.Line.String(), " ") + "\n")
	}
	return out.String()
}

func styleOf(t *testing.T, rows []Row, words string) text.Style {
	t.Helper()
	for _, row := range rows {
		if i := slices.IndexFunc(row.Line, func(s text.Span) bool { return strings.TrimSpace(s.Text) == words }); i >= 0 {
			return row.Line[i].Style
		}
	}
	t.Fatalf("no span is %q", words)
	return text.Style{}
}

func TestLayout(t *testing.T) {
	want := `Title

Some bold, slanted, gone and code in a
Vec<String>.
See docs (https://example.com).

1. first
   ◦ inner
   ☑ done
2. second

    make all                         sh

   then wait
3. third

│ quoted
│ twice

Name          │ Size
──────────────┼─────
漢字          │    7
a longer name │ 1024

────────────────────────────────────────

 func main() {                       go

     return // done
 }

The end
`
	rows := allRows(parse(sample), 40)
	if got := plain(rows); got != want {
		t.Errorf("got:\n%s", got)
	}
	if styleOf(t, rows, "bold").Attr != text.Bold || styleOf(t, rows, "docs").Link != "https://example.com" {
		t.Error("styles were lost")
	}
}

func TestCodeIsKeptAsWritten(t *testing.T) {
	var got []Code
	for _, row := range allRows(parse(sample), 40) {
		if row.Code != nil {
			got = append(got, *row.Code)
		}
	}
	want := []Code{{"sh", "make all"}, {"go", "func main() {\n\n\treturn // done\n}"}}
	if got = slices.Compact(got); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestNarrowTableBecomesRecords(t *testing.T) {
	got := plain(allRows(parse("| first | second | third |\n|-|-|-|\n| 1 | 2 | 3 |\n"), 12))
	if got != "first: 1\nsecond: 2\nthird: 3\n" {
		t.Errorf("got %q", got)
	}
}

func TestDataAddressesAreNeverShown(t *testing.T) {
	rows := allRows(parse("![dot](data:image/png;base64,AAAA)"), 80)
	if plain(rows) != "image: dot\n" || styleOf(t, rows, "dot").Link != "" {
		t.Errorf("got %v", rows)
	}
}

func TestStreamingGivesTheSameRowsAsParsingWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := slices.Collect(strings.Lines(sample + "\r\n\n\x1b[2J\n````\n    deep\n"))
	for round := range 150 {
		var source strings.Builder
		for range 25 {
			source.WriteString(pieces[random.IntN(len(pieces))])
		}
		step := 40
		if round%30 == 0 {
			source.WriteString(strings.Repeat("é long", maxLine/6) + "\nafter")
			step = 9000
		}
		var streamed Doc
		width := 2 + random.IntN(60)
		for rest := source.String(); rest != ""; {
			n := min(1+random.IntN(step), len(rest))
			streamed.Append(rest[:n])
			rest = rest[n:]
			streamed.Height(width + random.IntN(8)/7)
		}
		rows := allRows(&streamed, width)
		if want := allRows(parse(source.String()), width); !reflect.DeepEqual(rows, want) || len(rows) != streamed.Height(width) {
			t.Fatalf("at width %d, %q gave\n%s\nwant\n%s", width, source.String(), plain(rows), plain(want))
		}
		if slices.ContainsFunc(rows, func(r Row) bool { return r.Line.Width() > width }) {
			t.Fatalf("a row is wider than %d:\n%s", width, plain(rows))
		}
		from := random.IntN(len(rows))
		if got := streamed.Rows(width, from, from+5); !reflect.DeepEqual(got, rows[from:min(from+5, len(rows))]) {
			t.Fatalf("rows from %d are\n%s", from, plain(got))
		}
	}
}

func TestHighlightingFollowsAStreamingBlock(t *testing.T) {
	d := parse("```go\nfunc a() {}\nvar")
	jobs := d.Unhighlighted(40, 0, 10)
	if len(jobs) != 1 || len(d.Unhighlighted(40, 0, 10)) != 0 {
		t.Fatalf("got %d jobs, or got one twice", len(jobs))
	}
	d.Append(" b = 42\n```")
	d.Apply(jobs[0].Run())
	d.Apply(d.Unhighlighted(40, 0, 10)[0].Run())
	rows := allRows(d, 40)
	if styleOf(t, rows, "func").FG != text.Keyword || styleOf(t, rows, "42").FG != text.Number {
		t.Errorf("got %v", rows)
	}
	if len(d.Unhighlighted(40, 0, 10)) != 0 {
		t.Error("finished code is offered again")
	}
}

func BenchmarkTokenInAnOpenBlock(b *testing.B) {
	for _, lines := range []int{50, 5000} {
		b.Run(fmt.Sprint(lines), func(b *testing.B) {
			d := parse("```go\n" + strings.Repeat("total += weigh(item)\n", lines))
			for b.Loop() {
				d.Append("next()\n")
				height := d.Height(100)
				d.Rows(100, height-40, height)
			}
		})
	}
}
