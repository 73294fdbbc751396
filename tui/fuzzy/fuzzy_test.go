package fuzzy

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestRanking(t *testing.T) {
	for query, order := range map[string][]string{
		"main":       {"main.go", "cmd/x/main.go", "maintain.go", "the_main.go", "main/x.go", "domains.go"},
		"lexrul":     {"src/deep/lexer_rules.go", "lexer/rules.go", "flexible/forum/all.go"},
		"UC":         {"app/UserController.ts", "source.ts"},
		"tui/view":   {"tui/view/", "tui/view/frame.go", "tui/overview.go"},
		"free qwen":  {"qwen/qwen3-coder:free", "freelance/quick-owen"},
		"élÈ":        {"docs/Élève.md"},
		"":           {"zzz/long", "a"},
		"index.html": {"index.html", "a/b/index.html", "index.old.html"},
	} {
		candidates := slices.Clone(order)
		if query != "" {
			slices.Reverse(candidates)
			candidates = append(candidates, "unrelated", "İ", "")
		}
		var got []string
		for _, i := range New(candidates).Match(query, 0) {
			got = append(got, candidates[i])
		}
		if !slices.Equal(got, order) {
			t.Errorf("%q ranks %q, want %q", query, got, order)
		}
	}
}

func paths(n int) []string {
	parts := strings.Fields("src internal pkg test server client Request handler utils components api model view store auth config lexer rules 日本 index")
	random := rand.New(rand.NewPCG(1, 2))
	all := make([]string, n)
	for i := range all {
		for range 2 + random.IntN(5) {
			all[i] += parts[random.IntN(len(parts))] + "/"
		}
		all[i] += parts[random.IntN(len(parts))] + "_" + parts[random.IntN(len(parts))] + ".go"
	}
	return all
}

var queries = []string{"e", "se", "ser", "server", "lexrul", "seto", "srcintreq", "api han", "eeeeeee", "日x", "zzz"}

func TestShortListIsTheStartOfAllThatMatch(t *testing.T) {
	all := paths(2000)
	list := New(all)
	for _, query := range queries {
		want := 0
		for _, path := range all {
			if !slices.ContainsFunc(strings.Fields(query), func(w string) bool { return !holds(strings.ToLower(path), w) }) {
				want++
			}
		}
		full, short := list.Match(query, 0), list.Match(query, 7)
		if len(full) != want || !slices.Equal(short, full[:min(7, want)]) {
			t.Errorf("%q: %d matches, want %d; the best are %v", query, len(full), want, short)
		}
	}
}

func holds(s, letters string) bool {
	for _, letter := range letters {
		var found bool
		if _, s, found = strings.Cut(s, string(letter)); !found {
			return false
		}
	}
	return true
}

func BenchmarkMatch100000Paths(b *testing.B) {
	list := New(paths(100_000))
	for _, query := range queries {
		b.Run(query, func(b *testing.B) {
			for b.Loop() {
				list.Match(query, 50)
			}
		})
	}
}
