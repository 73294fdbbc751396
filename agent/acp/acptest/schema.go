// Package acptest holds ACP traffic in tests to the published v1 schema.
package acptest

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema is the one that comes with the SDK.
type Schema struct {
	definitions map[string]*jsonschema.Schema
	// whole accepts an object whose members are named after definitions, and hold values of them.
	whole *jsonschema.Resolved
}

// Load asks the go command where the schema is, so call it before changing HOME.
func Load(t testing.TB) *Schema {
	t.Helper()
	schema, err := load()
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

var load = sync.OnceValues(func() (*Schema, error) {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/coder/acp-go-sdk").Output()
	if err != nil {
		return nil, fmt.Errorf("finding the ACP schema: %w", err)
	}
	data, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema", "schema.json"))
	if err != nil {
		return nil, err
	}
	var published jsonschema.Schema
	if err := json.Unmarshal(data, &published); err != nil {
		return nil, err
	}
	whole := &jsonschema.Schema{Defs: published.Defs, Properties: map[string]*jsonschema.Schema{}}
	for name := range published.Defs {
		whole.Properties[name] = &jsonschema.Schema{Ref: "#/$defs/" + name}
	}
	resolved, err := whole.Resolve(nil)
	return &Schema{published.Defs, resolved}, err
})

// Check validates a message. answers is the method of the request that it replies to, if it is a reply.
func (s *Schema) Check(line []byte, answers string) error {
	var message struct {
		JSONRPC, Method       string
		Params, Result, Error any
	}
	if err := json.Unmarshal(line, &message); err != nil || message.JSONRPC != "2.0" {
		return fmt.Errorf("not JSON-RPC: %s", line)
	}
	name, value := s.definition(message.Method, false), message.Params
	switch {
	case message.Error != nil:
		name, value = "Error", message.Error
	case strings.HasPrefix(answers, "_"):
		return nil // an extension has no schema
	case message.Method == "":
		name, value = s.definition(answers, true), message.Result
	}
	if name == "" {
		return fmt.Errorf("the schema has nothing like: %s", line)
	}
	if err := s.whole.Validate(map[string]any{name: value}); err != nil {
		return fmt.Errorf("not a valid %s: %s: %w", name, line, err)
	}
	return nil
}

func (s *Schema) definition(method string, response bool) string {
	for name, schema := range s.definitions {
		if schema.Extra["x-method"] == method && strings.HasSuffix(name, "Response") == response {
			return name
		}
	}
	return ""
}
