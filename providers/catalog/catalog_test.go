package catalog

import (
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"kicode/providers"
)

// serve answers each path, query included, with its body.
func serve(t *testing.T, bodies map[string]string) providers.Endpoint {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, ok := bodies[r.URL.RequestURI()]; ok {
			fmt.Fprint(w, body)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return providers.Endpoint{BaseURL: server.URL + "/v1"}
}

func ids(models []Model) (ids []string) {
	for _, model := range models {
		ids = append(ids, model.ID)
	}
	return ids
}

func mustList(t *testing.T, c *Catalog, endpoint providers.Endpoint) []Model {
	t.Helper()
	models, err := c.Models(t.Context(), endpoint)
	if err != nil {
		t.Fatal(err)
	}
	return models
}

func put(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func content(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestEveryServicesShapeOfAModel(t *testing.T) {
	yes, no := new(true), new(false)
	for name, c := range map[string]struct {
		fields string
		want   Model
	}{
		"bare id": {`"context_length":null,"pricing":null,"created":null`, Model{}},
		"OpenRouter": {
			`"context_length":200000,"pricing":{"prompt":"0.000003","completion":"0.000015","input_cache_read":"0.0000003"},"supported_parameters":["tools"]`,
			Model{Window: 200000, Price: &Price{3, 15, 0.3, 3}, Tools: yes},
		},
		"free":          {`"pricing":{"prompt":"0","completion":"0"},"tier":"low"`, Model{Price: &Price{}, Free: true, Tier: "low"}},
		"unknown price": {`"pricing":{"prompt":"-1","completion":"NaN"},"supported_parameters":[]`, Model{Tools: no, Unusable: "cannot call tools"}},
		"xAI": {
			`"max_prompt_length":256000,"prompt_text_token_price":30000,"completion_text_token_price":150000`,
			Model{Window: 256000, Price: &Price{3, 15, 3, 3}},
		},
		"Together":  {`"context_length":"8192","pricing":{"input":0.5,"output":2}`, Model{Window: 8192, Price: &Price{0.5, 2, 0.5, 0.5}}},
		"embedding": {`"type":"embedding"`, Model{Unusable: "not a chat model"}},
		"Groq":      {`"context_window":131072`, Model{Window: 131072}},
		"Mistral":   {`"max_context_length":32768,"capabilities":{"function_calling":true}`, Model{Window: 32768, Tools: yes}},
		"Anthropic": {`"max_input_tokens":200000,"max_tokens":64000`, Model{Window: 200000, MaxOutput: 64000}},
		"Copilot": {
			`"capabilities":{"limits":{"max_prompt_tokens":64000},"supports":{"tool_calls":true}},"supported_endpoints":["/responses"]`,
			Model{Window: 64000, Tools: yes, API: providers.Responses},
		},
		"llama.cpp":     {`"capabilities":["completion"],"meta":{"n_ctx":8192,"n_ctx_train":131072}`, Model{Window: 8192}},
		"training size": {`"meta":{"n_ctx_train":131072}`, Model{}},
		"vLLM":          {`"max_model_len":16384`, Model{Window: 16384}},
	} {
		endpoint := serve(t, map[string]string{"/v1/models": `{"data":[{` + c.fields + `,"id":"m"}]}`})
		c.want.ID, c.want.Name = "m", "m"
		if got := mustList(t, New(t.TempDir()), endpoint); !reflect.DeepEqual(got, []Model{c.want}) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestEveryShapeOfAList(t *testing.T) {
	for name, bodies := range map[string]map[string]string{
		"bare array": {"/v1/models": ` [{"id":"Birch"},{"id":"willow:free"},{"id":"alder"},{"id":"alder"},{},null]`},
		"xAI":        {"/v1/models": `{"models":[{"id":"Birch"},{"id":"willow:free"},{"id":"alder"}]}`},
		"paged": {
			"/v1/models":                `{"data":[{"id":"Birch"}],"has_more":true,"last_id":"Birch"}`,
			"/v1/models?after_id=Birch": `{"data":[{"id":"willow:free"},{"id":"alder"}],"has_more":true}`,
			"/v1/models?after_id=alder": `{"data":[{"id":"alder"}],"has_more":true}`,
		},
	} {
		if got := ids(mustList(t, New(t.TempDir()), serve(t, bodies))); !slices.Equal(got, []string{"willow:free", "alder", "Birch"}) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestAnAnswerThatIsNoListIsAnError(t *testing.T) {
	for _, body := range []string{"hello", `{"status":"ok"}`, `{"data":[`, "<html></html>"} {
		if models, err := New(t.TempDir()).Models(t.Context(), serve(t, map[string]string{"/v1/models": body})); err == nil {
			t.Errorf("%q gave %v", body, models)
		}
	}
}

func TestLoadedWindowsOutliveTheModelsUnloading(t *testing.T) {
	for path, loaded := range map[string]string{
		"/api/ps":        `{"models":[{"name":"qwen:latest","context_length":4096}]}`,
		"/api/v1/models": `{"models":[{"key":"qwen:latest","max_context_length":131072,"loaded_instances":[{"config":{"context_length":4096}}]}]}`,
	} {
		bodies := map[string]string{"/v1/models": `{"data":[{"id":"qwen:latest"},{"id":"idle"}]}`, path: loaded}
		c, endpoint := New(t.TempDir()), serve(t, bodies)
		mustList(t, c, endpoint)
		bodies[path] = `{"models":[]}`
		mustList(t, c, endpoint)
		if got := c.Lookup(providers.Route{Endpoint: endpoint, Model: "qwen"}).Window; got != 4096 || !c.LoadsOnDemand(endpoint) {
			t.Errorf("%s: window %d", path, got)
		}
	}
}

func TestALaterRunKnowsTheListAtOnce(t *testing.T) {
	home, endpoint := t.TempDir(), serve(t, map[string]string{"/v1/models": `{"data":[{"id":"m"}]}`})
	if !New(home).Stale(endpoint) {
		t.Error("an unknown endpoint is not stale")
	}
	want := mustList(t, New(home), endpoint)
	if later := New(home); !reflect.DeepEqual(later.Cached(endpoint), want) || later.Stale(endpoint) {
		t.Errorf("got %+v, stale %v", later.Cached(endpoint), later.Stale(endpoint))
	}
}

func TestDeclaredModelsNeedNoRequest(t *testing.T) {
	c, endpoint := New(t.TempDir()), serve(t, nil)
	endpoint.Models = []string{"b", "a"}
	if got := ids(mustList(t, c, endpoint)); !slices.Equal(got, []string{"a", "b"}) || c.Stale(endpoint) {
		t.Errorf("got %q", got)
	}
}

func TestStoredFormats(t *testing.T) {
	c, endpoint := New(t.TempDir()), providers.Endpoint{BaseURL: "https://api.example.com/v1"}
	put(t, c.path(endpoint), content(t, "../../testdata/formats/models-1.json"))
	put(t, c.shortlistPath(), "\ufeff"+content(t, "../../testdata/formats/favorites-1.json"))
	if got := c.Lookup(providers.Route{Endpoint: endpoint, Model: "willow:free"}); got.Window != 200000 || !got.Free {
		t.Errorf("got %+v", got)
	}
	if !slices.Equal(c.Favorites(), []Choice{{endpoint.BaseURL, "willow"}}) || !slices.Equal(c.Recent(), []Choice{{endpoint.BaseURL, "alder"}}) {
		t.Errorf("got %v and %v", c.Favorites(), c.Recent())
	}
}

func TestNewerAndDamagedFilesAreLeftAlone(t *testing.T) {
	const newer = `{"version":2}`
	c, endpoint := New(t.TempDir()), serve(t, map[string]string{"/v1/models": `[{"id":"m"}]`})
	put(t, c.path(endpoint), newer)
	if mustList(t, c, endpoint); content(t, c.path(endpoint)) != newer {
		t.Error("the cache was overwritten")
	}
	for _, stored := range []string{newer, `{"favorites":[`} {
		put(t, c.shortlistPath(), stored)
		_, err := c.ToggleFavorite(Choice{"u", "m"})
		if err == nil || !strings.Contains(err.Error(), "favorites.json") || content(t, c.shortlistPath()) != stored {
			t.Errorf("%s: %v", stored, err)
		}
	}
}

func TestFavoritesToggleAndRecentIsBounded(t *testing.T) {
	c := New(t.TempDir())
	for i, choice := range []Choice{{"one", "m"}, {"two", "m"}, {"one", "m"}} {
		if kept, err := c.ToggleFavorite(choice); err != nil || kept != (i < 2) {
			t.Fatal(i, kept, err)
		}
	}
	for model := range strings.SplitSeq("abcdefd", "") {
		if err := c.Used(Choice{Model: model}); err != nil {
			t.Fatal(err)
		}
	}
	if got := fmt.Sprint(c.Favorites(), c.Recent()); got != "[{two m}] [{ d} { f} { e} { c} { b}]" {
		t.Error(got)
	}
}

func TestCostChargesEachKindOfToken(t *testing.T) {
	got := Price{3, 15, 0.3, 3.75}.Cost(providers.Usage{Input: 10_000, Cached: 8000, CacheWrite: 1000, Output: 100})
	if math.Abs(got-0.01065) > 1e-12 {
		t.Error(got)
	}
}
