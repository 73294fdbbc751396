package mcp

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestNamesAreLegalDistinctAndLasting(t *testing.T) {
	var n names
	long := strings.Repeat("x", 70)
	for _, c := range [][3]string{
		{"my.files", "read/text", "my_files_read_text"}, {"my", "files.read_text", "my_files_read_text_2"},
		{"my.files", "read/text", "my_files_read_text"}, {"mcp", "call", "mcp_call_2"}, {"1password", "雪", "_1password__"},
		{"s", long + "a", "s_" + long[:62]}, {"s", long + "b", "s_" + long[:60] + "_2"},
	} {
		if got := n.of(c[0], c[1]); got != c[2] {
			t.Errorf("%s %s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestArgumentsAreMendedOnlyWhereTheSchemaLeavesNoDoubt(t *testing.T) {
	var shape schema
	err := json.Unmarshal([]byte(`{"type":"object","required":["need"],"$defs":{"P":{"type":"object","properties":{"x":{"type":"number"}}},"L":{"$ref":"#/$defs/L"}},
		"properties":{"n":{"type":"integer"},"b":{"type":"boolean"},"s":{"type":"string"},"need":{"type":"string"},"either":{"type":["string","number"]},
		"maybe":{"anyOf":[{"type":"integer"},{"type":"null"}]},"points":{"type":"array","items":{"$ref":"#/$defs/P"}},"loop":{"$ref":"#/$defs/L"}}}`), &shape)
	if err != nil {
		t.Fatal(err)
	}
	for given, want := range map[string]string{
		`{"n":"9007199254740993","b":"True","s":12}`:      `{"b":true,"n":9007199254740993,"s":"12"}`,
		`{"s":"12","either":"12","other":"1","loop":"1"}`: `{"either":"12","loop":"1","other":"1","s":"12"}`,
		`{"n":null,"need":null,"maybe":null}`:             `{"maybe":null,"need":null}`,
		`{"maybe":"4","points":"[{\"x\":\"1.5\"}]"}`:      `{"maybe":4,"points":[{"x":1.5}]}`,
		`{"n":"4 <apples>"}`:                              `{"n":"4 <apples>"}`,
		`[]`:                                              ``,
	} {
		if got, _ := shape.arguments(json.RawMessage(given)); string(got) != want {
			t.Errorf("%s: got %s, want %s", given, got, want)
		}
	}
}

func TestEachKindOfResult(t *testing.T) {
	for given, want := range map[string]string{
		`{"content":[]}`: "(no output) 0 <nil>",
		`{"content":[{"type":"text","text":"Error: no such row"}],"isError":true}`:            " 0 no such row",
		`{"content":[],"structuredContent":{"t":21}}`:                                         `{"t":21} 0 <nil>`,
		`{"content":[{"type":"text","text":"{\"t\": 21}"}],"structuredContent":{"t":21}}`:     `{"t": 21} 0 <nil>`,
		`{"content":[{"type":"text","text":"juniper"}],"structuredContent":{"a":"juniper"}}`:  "juniper 0 <nil>",
		`{"content":[{"type":"text","text":"warm"}],"structuredContent":{"t":[21]}}`:          "warm\n{\"t\":[21]} 0 <nil>",
		`{"content":[{"type":"image","mimeType":"image/jpeg","data":"iVBORw0KGgo="}]}`:        "[image/png, attached] 1 <nil>",
		`{"content":[{"type":"image","mimeType":"image/svg+xml","data":"PHN2Zy8+"}]}`:         "[image/svg+xml of 6 bytes, left out] 0 <nil>",
		`{"content":[{"type":"resource","resource":{"uri":"file:///a","text":"apricot"}}]}`:   "file:///a:\napricot 0 <nil>",
		`{"content":[{"type":"resource_link","name":"a","uri":"file:///a"},{"type":"text"}]}`: "[a](file:///a)\n 0 <nil>",
	} {
		var result sdk.CallToolResult
		if err := json.Unmarshal([]byte(given), &result); err != nil {
			t.Fatal(err)
		}
		rendered, err := render(&result)
		if got := fmt.Sprintf("%s %d %v", rendered.Text, len(rendered.Media), err); got != want {
			t.Errorf("%s: got %q, want %q", given, got, want)
		}
	}
}
