// Command mcp-conformance acts out the MCP conformance suite's client scenarios
// through kicode's mcp package. The suite runs it with a server's URL.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"

	"kicode/mcp"
	"kicode/providers/secrets"
	"kicode/tools"
)

const server = "suite"

type call struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: mcp-conformance URL")
	}
	if err := run(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, url string) error {
	home, err := os.MkdirTemp("", "mcp-conformance")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	pool := mcp.Start(map[string]mcp.Server{server: {URL: url}}, mcp.Options{
		Home: home, Version: "dev", Keys: &secrets.Keys{}, Notify: browse, Interactive: true,
	})
	defer pool.Close()
	pool.Wait(ctx)
	switch status := pool.Status()[0]; status.State {
	case mcp.Failed:
		return errors.New(status.Error)
	case mcp.NeedsLogin:
		if err := pool.Reconnect(ctx, server); err != nil {
			return err
		}
	}

	offered := pool.Tools()
	for _, c := range plan(offered) {
		tool, ok := tools.Find(offered, c.Name)
		if !ok {
			return fmt.Errorf("%s is not offered", c.Name)
		}
		action, err := tool.Prepare(c.Arguments)
		if err == nil {
			_, err = action.Run(ctx, tools.Runtime{Progress: func(string) {}})
		}
		log.Println(c.Name, err) // the suite judges by what it was sent
	}
	for _, prompt := range pool.Prompts() {
		_, err := pool.Expand(ctx, prompt.Name, "")
		log.Println(prompt.Name, err)
	}
	return nil
}

// plan returns the calls that the scenario dictates, or else one to each tool.
func plan(offered []tools.Tool) []call {
	var scenario struct {
		Calls []call `json:"toolCalls"`
	}
	_ = json.Unmarshal([]byte(os.Getenv("MCP_CONFORMANCE_CONTEXT")), &scenario) // most scenarios have none
	for i := range scenario.Calls {
		scenario.Calls[i].Name = server + "_" + scenario.Calls[i].Name
	}
	if len(scenario.Calls) > 0 {
		return scenario.Calls
	}
	if tool, ok := tools.Find(offered, server+"_json_schema_2020_12_tool"); ok {
		return []call{{server + "_json_schema_echo", fmt.Appendf(nil, `{"schema":%s}`, tool.Schema)}}
	}
	var calls []call
	for _, tool := range offered {
		calls = append(calls, call{tool.Name, json.RawMessage(`{"a":5,"b":3,"region":"us-west1"}`)})
	}
	return calls
}

// browse plays the user's browser: the suite's login page redirects straight back.
func browse(note string, _ bool) {
	log.Println(note)
	if _, address, ok := strings.Cut(note, ", open http"); ok {
		if response, err := http.Get("http" + address); err == nil {
			response.Body.Close()
		}
	}
}
