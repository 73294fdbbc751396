package compose

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
)

func run(ctx context.Context, script string) (string, error) {
	var out strings.Builder
	err := Run(ctx, script, []string{"docs_get-sum"}, &out, func(_ context.Context, tool string, args json.RawMessage) string {
		return tool + string(args)
	})
	return out.String(), err
}

func TestArgumentsReachTheToolAsJSON(t *testing.T) {
	got, err := run(t.Context(), `print(docs_get_sum(a=1, b=[True, None, "é"]))`)
	if want := "docs_get-sum{\"a\":1,\"b\":[true,null,\"é\"]}\n"; err != nil || got != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestSum(t *testing.T) {
	if got, err := run(t.Context(), `print(sum([1, 2]), sum([], 7))`); err != nil || got != "3 7\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestErrorsAndBoundsNameTheLine(t *testing.T) {
	for script, want := range map[string]string{
		"x = 1\nimport os":                               "line 2:",
		"x = 1\nprint(nothing)":                          "line 2:7: undefined: nothing",
		"def f():\n  return 1 // 0\nf()":                 "line 2: floored division by zero",
		`docs_get_sum("a")`:                              "keyword arguments only",
		"while True:\n  docs_get_sum()":                  "line 2: a script may make 128 calls",
		"list(range(1000000000))":                        "a range may hold",
		"while True:\n  pass":                            "too many steps",
		"k = []\nwhile True:\n  k.append('x' * 1000000)": "too much memory",
		`load("os", "x")`:                                "load not implemented",
	} {
		if _, err := run(t.Context(), script); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", script, err, want)
		}
	}
}

func TestAStoppedScriptEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := run(ctx, "while True:\n  pass"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
