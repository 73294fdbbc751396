package state_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"kicode/agent/host"
	"kicode/agent/host/hosttest"
)

func TestPanelsFollowTheTabsFolder(t *testing.T) {
	ui, _ := setUp(t, host.Options{}, func(p *hosttest.Project) {
		p.Write("sub/kicode.json", `{"fallbackModels": ["spare"], "providers": {"inner": {"baseUrl": "`+p.URL+`/inner"}}}`)
	})
	file := filepath.Join("sub", "kicode.json")
	ui.Width = 200
	ui.Enter("/cd sub").See("trust?").Wait(pause).Keys("y").Settle()
	ui.Enter("/status").See("spare", "sub").Enter("/connect").See("inner").Keys("<esc>").Enter("/models").Keys("<ctrl+a>").See("inner")
	files, _ := ui.Sources()
	mentions(t, files, file)
	files, _ = ui.Keys("<esc>").Enter("/new").Enter("/connect").Miss("inner").Sources()
	mentions(t, files, "!"+file)
}

func TestServersThatWereNotStartedAreNotNamed(t *testing.T) {
	ui, _ := setUp(t, host.Options{NoMCP: true}, func(p *hosttest.Project) { p.Configure(`"mcp": {"atlas": {"command": ["no-such-server"]}}`) })
	ui.Miss("atlas").Enter("/status").Miss("atlas")
}

func TestAServersPromptIsACommand(t *testing.T) {
	server := sdk.NewServer(&sdk.Implementation{Name: "atlas"}, nil)
	server.AddPrompt(&sdk.Prompt{Name: "tour", Description: "Walk round a place", Arguments: []*sdk.PromptArgument{{Name: "place"}}},
		func(_ context.Context, request *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
			words := &sdk.TextContent{Text: "Show me " + request.Params.Arguments["place"]}
			return &sdk.GetPromptResult{Messages: []*sdk.PromptMessage{{Role: "user", Content: words}}}, nil
		})
	served := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
	t.Cleanup(served.Close)
	ui, p := setUp(t, host.Options{}, func(p *hosttest.Project) { p.Configure(`"mcp": {"atlas": {"url": "` + served.URL + `"}}`) })
	ui.See("MCP: atlas").Keys("/tour").Await("Walk round a place").Enter("<tab> Lisbon")
	mentions(t, lastAsked(p), "Show me Lisbon")
}
