package tools

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

type sampleArgs struct {
	Path  string   `json:"path" alias:"file_path" doc:"Where"`
	Count int      `json:"count,omitempty"`
	All   bool     `json:"all,omitempty"`
	Tags  []string `json:"tags,omitempty"`
	Mood  string   `json:"mood,omitempty" enum:"calm wild"`
}

func prepareSample(args string) (got sampleArgs, err error) {
	tool := Define("sample", "", func(a sampleArgs) (*Action, error) { got = a; return &Action{}, nil })
	_, err = tool.Prepare(json.RawMessage(args))
	return got, err
}

func TestSchemaComesFromTheStruct(t *testing.T) {
	tool := Define("sample", "", func(sampleArgs) (*Action, error) { return &Action{}, nil })
	want := `{"type":"object","properties":{"path":{"type":"string","description":"Where"},"count":{"type":"integer"},` +
		`"all":{"type":"boolean"},"tags":{"type":"array","items":{"type":"string"}},` +
		`"mood":{"type":"string","enum":["calm","wild"]}},"required":["path"]}`
	if string(tool.Schema) != want {
		t.Errorf("got %s", tool.Schema)
	}
}

func TestSlipsInArgumentsAreForgiven(t *testing.T) {
	for args, want := range map[string]sampleArgs{
		`{"filePath":"a","count":"3","all":"True"}`:   {Path: "a", Count: 3, All: true},
		`{"path":"b","path":"a"}`:                     {Path: "a"},
		"{\"path\":\"\xff\\ud800\"}":                  {Path: "\ufffd\ufffd"},
		`{"PATH":"a","count":null,"all":""}`:          {Path: "a"},
		`{"file_path":"b","path":"a","count":2.0}`:    {Path: "a", Count: 2},
		`{"path":7,"tags":"x","mood":"Wild"}`:         {Path: "7", Tags: []string{"x"}, Mood: "wild"},
		`{"path":"","tags":"[\"x\",\"y\"]","junk":1}`: {Tags: []string{"x", "y"}},
	} {
		if got, err := prepareSample(args); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gave %+v, %v", args, got, err)
		}
	}
}

func TestBadArgumentsAreNamed(t *testing.T) {
	for args, want := range map[string]string{
		`{"body":"x"}`:                `needs the argument "path", and was given [body]`,
		`{"path":null}`:               `needs the argument "path"`,
		`{"path":["a"]}`:              "path must be a string",
		`{"path":"a","count":"many"}`: "count must be a whole number",
		`{"path":"a","count":1e30}`:   "count must be a whole number",
		`{"path":"a","all":"maybe"}`:  "all must be true or false",
		`{"path":"a","mood":"sad"}`:   "mood must be one of calm, wild",
	} {
		if _, err := prepareSample(args); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", args, err, want)
		}
	}
}

func TestFindForgivesCaseNamespacesAndAliases(t *testing.T) {
	named := func(name string) Tool {
		return Define(name, "", func(struct{}) (*Action, error) { return &Action{}, nil })
	}
	offered := []Tool{named("read").Named("read_file"), named("Read_File")}
	for name, want := range map[string]string{"READ": "read", "functions.read": "read", "readfile": "Read_File", "write": ""} {
		if got, _ := Find(offered, name); got.Name != want {
			t.Errorf("Find(%q) = %q, want %q", name, got.Name, want)
		}
	}
}
