package state_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kicode/agent"
	"kicode/agent/config"
	"kicode/agent/host"
	"kicode/agent/host/hosttest"
	"kicode/mcp"
	"kicode/providers"
	"kicode/providers/catalog"
	"kicode/providers/mock/script"
	"kicode/tools/verify"
	"kicode/tui"
	"kicode/tui/input"
	"kicode/tui/state"
	"kicode/tui/uitest"
)

const someModels = `{"data": [{"id": "m"}, {"id": "otter-9b:free", "context_length": 32000},
	{"id": "walrus", "pricing": {"prompt": "0.000003", "completion": "0.000015"}}]}`

// setUp starts a live UI on a project whose endpoint serves someModels, once prepare has had its way.
func setUp(t *testing.T, options host.Options, prepare func(*hosttest.Project)) (*uitest.UI, *hosttest.Project) {
	p := hosttest.New(t, script.Say("done"))
	p.OnGet("/v1/models", someModels)
	if prepare != nil {
		prepare(p)
	}
	options.Approvals = true
	return uitest.Live(t, p.Host(options), tui.Options{}), p
}

func userFile(p *hosttest.Project) string { return filepath.Join(p.Home, config.FileName) }

func savedConfig(p *hosttest.Project) *config.Config {
	return config.Load(p.Home, p.Dir, config.Flags{})
}

func pasteInto(ui *uitest.UI, words string) *uitest.UI {
	return ui.Update(state.Input{Event: input.Paste{Text: words}})
}

func TestANewUserReachesAnAnswer(t *testing.T) {
	ui, p := setUp(t, host.Options{}, func(p *hosttest.Project) { _ = os.RemoveAll(p.Home) })
	ui.See("Not connected").Enter("/connect").Enter("custom").Enter("localhost").See("must be a URL")
	ui.Keys("<ctrl+u>").Enter(p.URL + "/chat/completions").See("Select model · 3 models · 1 free").Keys("<esc>").See("No model yet")
	ui.Enter("/models").Enter("otter").See("otter-9b:free · v0.0.0", "config: ").Miss("Not connected")
	ui.Enter("hello").See("done")
	verify.Equal(t, p.Last().Model, "otter-9b:free")
	verify.Equal(t, savedConfig(p).Providers, map[string]config.Provider{"local": {BaseURL: p.URL}})

	ui.Enter("/model walrus")
	verify.Equal(t, []string{ui.Tab().Status.Model, savedConfig(p).Model}, []string{"walrus", "otter-9b:free"})
}

func TestARefusedKeyIsAskedForAndNeverKept(t *testing.T) {
	key := "sk-" + strings.Repeat("0123456789", 30)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+key {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, someModels)
	}))
	defer server.Close()
	ui, p := setUp(t, host.Options{}, nil)
	ui.Enter("/connect "+server.URL+"/v1").See("API key for", "HTTP 401")
	pasteInto(ui, key+"\n").See("••••").Miss("0123").Keys("<enter>").Settle().Enter("walrus").See("set LOCAL_API_KEY")
	verify.Equal(t, []string{savedConfig(p).Provider, savedConfig(p).Model}, []string{"local", "walrus"})
	if err := filepath.WalkDir(p.Home, func(path string, _ fs.DirEntry, err error) error {
		if strings.Contains(p.Read(path), "0123456789") {
			t.Errorf("the key is in %s", path)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
}

func TestAServiceWithNoKeyIsDeclaredAndNotAsked(t *testing.T) {
	t.Setenv("GROQ_API_KEY", "")
	ui, p := setUp(t, host.Options{}, nil)
	ui.Enter("/connect Groq").See("API key for api.groq.com").Keys("<esc>").See("set GROQ_API_KEY")
	verify.Equal(t, savedConfig(p).Providers["groq"], config.Provider{BaseURL: "https://api.groq.com/openai/v1", APIKeyEnv: "GROQ_API_KEY"})
	verify.Equal(t, ui.Tab().Status.Provider, "test")
	ui.Enter("/models").See("no key: set GROQ_API_KEY").Keys("<ctrl+a>").See("Providers").Miss("groq.com/openai")
	ui.Keys("<esc>").Enter("/key sk-for-the-test-endpoint").See("Whose key").Enter("test").Enter("hello")
	verify.Equal(t, p.Last().HTTP.Header.Get("Authorization"), "Bearer sk-for-the-test-endpoint")
}

func TestTheModelListKeepsFavoritesAndSavesDefaults(t *testing.T) {
	ui, p := setUp(t, host.Options{}, nil)
	ui.Enter("/models free").See("otter-9b:free", "FREE · 32K").Miss("walrus").Keys("<tab>wal<ctrl+f>").Settle()
	ui.See("Favorites", "paid · $3 in, $15 out", "★").Keys("<ctrl+s>").Settle().See("saved: walrus")
	verify.Equal(t, savedConfig(p).Model, "walrus")
	ui.Enter("/models hidden-1").See("Not listed").Enter("").Enter("hello")
	verify.Equal(t, p.Last().Model, "hidden-1")
}

func TestAProviderThatRefusesIsNamedAndAnotherTakesOver(t *testing.T) {
	second, third := script.Serve(t, script.Say("from the second")), httptest.NewServer(http.NotFoundHandler())
	defer third.Close()
	ui, _ := setUp(t, host.Options{}, func(p *hosttest.Project) {
		p.Write(userFile(p), fmt.Sprintf(`{"model": "m", "provider": "a", "providers": {
			"a": {"baseUrl": %q}, "second": {"baseUrl": %q}, "third": {"baseUrl": %q}}}`, p.URL, second.URL, third.URL))
	})
	ui.Enter("/models").See("third", "HTTP 404").Keys("<ctrl+a>").Enter("second").Keys("<esc>").Enter("hello").See("from the second")
}

func TestThemesArePreviewedAndRestored(t *testing.T) {
	ui, p := setUp(t, host.Options{}, nil)
	verify.Equal(t, ui.Enter("/themes").Keys("3").Display.Theme, "light")
	verify.Equal(t, ui.Keys("<esc>").Display.Theme, "opencode")
	ui.Enter("/themes").Enter("nord")
	verify.Equal(t, []string{ui.Display.Theme, savedConfig(p).Display.Theme}, []string{"nord", "nord"})
}

func TestSettingsStepAndSayWhatOverridesThem(t *testing.T) {
	ui, p := setUp(t, host.Options{Flags: config.Flags{Approve: "edits"}}, func(p *hosttest.Project) {
		p.Write(userFile(p), "// mine\n"+p.Read(userFile(p)))
		p.Write(config.FileName, `{"verbosity": "high"}`)
	})
	ui.Keys("<ctrl+t>").Enter("/settings").Keys("<right><right><right><left>").Settle()
	verify.Equal(t, []string{savedConfig(p).Display.Theme, ui.Display.Theme, ui.Display.Thinking}, []string{"tokyo-night", "tokyo-night", "hide"})
	verify.Equal(t, ui.Keys("<down>").Enter("").Display.Theme, "light")
	ui.Keys("<esc>").Enter("/settings verbosity low").See("the project's kicode.json overrides it")
	ui.Enter("/settings approve ask").See("a command-line flag overrides it", "approve edits")
	ui.Enter("/settings Tool grouping OFF").Enter("/settings thinking show").Enter("/settings tps maybe").See("usage: /settings tps on|off")
	verify.Equal(t, []string{ui.Display.Verbosity, ui.Display.ToolGrouping, ui.Display.Thinking, ui.Display.TPS}, []string{"high", "off", "show", "on"})
	verify.Equal(t, strings.HasPrefix(p.Read(userFile(p)), "// mine\n"), true)
}

func TestASavedDefaultEffortLeavesNoKey(t *testing.T) {
	ui, p := setUp(t, host.Options{}, nil)
	ui.Enter("/effort").Keys("low<ctrl+s>").Settle()
	verify.Equal(t, []string{savedConfig(p).Variant, ui.Tab().Status.Variant}, []string{"low", "low"})
	ui.Enter("/effort").Keys("1<ctrl+s>").Settle()
	verify.Equal(t, strings.Contains(p.Read(userFile(p)), "variant"), false)
}

func TestADeclinedProjectIsAskedAboutOnlyByReload(t *testing.T) {
	ui, _ := setUp(t, host.Options{}, func(p *hosttest.Project) { p.Write(config.FileName, `{"approve": "auto"}`) })
	ui.Wait(1e9).Keys("n").Enter("/settings tps off").Miss("trust?").Enter("/reload").See("trust?")
}

func TestBudgetsAreReadAsPeopleWriteThem(t *testing.T) {
	ui, _ := setUp(t, host.Options{}, nil)
	for _, c := range []struct {
		typed string
		want  int
	}{{"500k", 500_000}, {"1.1M", 1_100_000}, {"2,000", 2000}, {"-1", 2000}, {"nan", 2000}, {"0.4", 2000}, {"1e30", 2000}, {"0", 0}} {
		verify.Equal(t, ui.Enter("/budget "+c.typed).Tab().Status.Budget, c.want)
	}
}

func TestMoneyIsShownOnlyWhereKnown(t *testing.T) {
	ui := uitest.New(t, 100, 30)
	status := ui.Tab().Status
	status.Usage = providers.Usage{Input: 1000, Output: 10}
	ui.Hear(status).Keys("/stats<enter>").Miss("$", "cached").See("not reported")
	status.Usage.Cached, status.Usage.Cost = 800, new(0.00042)
	ui.Keys("<esc>").Hear(status).See("80% cached · $0.00042")
}

func TestALoginAddressIsLinkedAndCopied(t *testing.T) {
	const address = "https://login.example/authorize?state=1"
	ui := uitest.New(t, 80, 24).Keys("/mcps<enter>").Hear(agent.Notice{Text: "To log in to MCP server docs, open " + address})
	ui.Update(ui.Work[state.ListServers]()[0].Show([]mcp.Status{{Name: "docs", State: mcp.Connecting}})).Keys("<down><enter>")
	verify.Equal(t, ui.Work[state.Copy](), []state.Copy{{Text: address}})
}

func BenchmarkFiltering5000Models(b *testing.B) {
	shelf := state.Shelf{Endpoint: providers.Endpoint{Name: "local", BaseURL: "http://localhost:1/v1"}}
	for i := range 5000 {
		shelf.Models = append(shelf.Models, catalog.Model{ID: fmt.Sprintf("maker-%d/model-%d", i%40, i), Window: 128_000, Price: &catalog.Price{Input: 1, Output: 2}})
	}
	ui := uitest.New(b, 120, 40).Keys("/models<enter>")
	arrive := ui.Work[state.ListModels]()[0].Show(state.Shelves{All: []state.Shelf{shelf}})
	b.Run("arriving", func(b *testing.B) {
		for b.Loop() {
			ui.Update(arrive)
		}
	})
	b.Run("key", func(b *testing.B) {
		keys := []string{"m", "3", "<backspace>", "<backspace>"}
		for i := 0; b.Loop(); i++ {
			ui.Keys(keys[i%len(keys)])
		}
	})
}
