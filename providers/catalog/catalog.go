package catalog

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"kicode/providers"
	"kicode/sessions/disk"
)

const (
	version  = 1
	maxFile  = 64 << 20
	lifetime = 24 * time.Hour
	// A server of the user's own that gives no windows is unlikely to start soon.
	silentLifetime = 10 * time.Minute
)

// Catalog remembers what endpoints serve. It is safe for concurrent use.
type Catalog struct {
	home  string
	mu    sync.Mutex
	lists map[string]*list // by base URL
}

// list is the stored form of one endpoint's models. It is not changed once shared.
type list struct {
	Version int     `json:"version"`
	Models  []Model `json:"models"`
	// LoadsOnDemand marks a server that gives a window only once the model is loaded.
	LoadsOnDemand bool `json:"loadsOnDemand,omitempty"`
	// fetched is kept as the file's time, so that an unchanged list costs no write.
	fetched time.Time
}

func (l *list) hasWindows() bool {
	return slices.ContainsFunc(l.Models, func(m Model) bool { return m.Window > 0 })
}

// New returns the catalog kept under home. It does no I/O.
func New(home string) *Catalog {
	return &Catalog{home: home, lists: map[string]*list{}}
}

// Models asks the endpoint what it serves, and remembers the answer. Free models
// come first, then the rest by ID. An endpoint with declared models is not asked.
func (c *Catalog) Models(ctx context.Context, endpoint providers.Endpoint) ([]Model, error) {
	if len(endpoint.Models) > 0 {
		return c.Cached(endpoint), nil
	}
	found, err := fetch(ctx, endpoint)
	old := c.list(endpoint)
	if refusal, ok := errors.AsType[*providers.Error](err); ok && len(old.Models) == 0 &&
		(refusal.Kind == providers.NotFound || refusal.Status == http.StatusNotImplemented) {
		// That it has no list is worth remembering too, or every run would ask.
		c.keep(endpoint, &list{Version: version})
	}
	if err != nil {
		return nil, err
	}
	if found.LoadsOnDemand {
		// An idle model is unloaded, and will come back at the size that it had.
		for _, model := range old.Models {
			found.setWindow(model.ID, model.Window)
		}
	}
	c.keep(endpoint, found)
	return slices.Clone(found.Models), nil
}

func (c *Catalog) keep(endpoint providers.Endpoint, found *list) {
	found.fetched = time.Now()
	c.mu.Lock()
	c.lists[endpoint.BaseURL] = found
	c.mu.Unlock()
	// Without the cache the next run only has to ask again.
	_ = found.save(c.path(endpoint))
}

// Cached returns what Models last returned, in this run or an earlier one, with no request.
func (c *Catalog) Cached(endpoint providers.Endpoint) []Model {
	if len(endpoint.Models) == 0 {
		return slices.Clone(c.list(endpoint).Models)
	}
	models := make([]Model, len(endpoint.Models))
	for i, id := range endpoint.Models {
		models[i] = (&entry{ID: id}).model(At(endpoint.BaseURL))
	}
	return tidy(models)
}

// Lookup returns what is cached about a route's model, or the zero Model.
func (c *Catalog) Lookup(route providers.Route) Model {
	models := c.list(route.Endpoint).Models
	i := slices.IndexFunc(models, func(m Model) bool { return m.ID == route.Model })
	if i < 0 {
		i = slices.IndexFunc(models, func(m Model) bool { return m.answersTo(route.Model) })
	}
	switch {
	case i >= 0:
		return models[i]
	case len(models) == 1 && ownServer(route.Endpoint):
		// llama.cpp serves its one model under any name.
		return Model{Window: models[0].Window}
	}
	return Model{}
}

// Stale reports whether asking the endpoint again is likely to tell something new.
func (c *Catalog) Stale(endpoint providers.Endpoint) bool {
	if len(endpoint.Models) > 0 {
		return false
	}
	known := c.list(endpoint)
	if ownServer(endpoint) {
		return known.LoadsOnDemand || known.hasWindows() || time.Since(known.fetched) > silentLifetime
	}
	return time.Since(known.fetched) > lifetime
}

// LoadsOnDemand reports whether the endpoint knows a model's window only once it has been used.
func (c *Catalog) LoadsOnDemand(endpoint providers.Endpoint) bool {
	return c.list(endpoint).LoadsOnDemand
}

func (c *Catalog) list(endpoint providers.Endpoint) *list {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lists[endpoint.BaseURL] == nil {
		c.lists[endpoint.BaseURL] = loadList(c.path(endpoint))
	}
	return c.lists[endpoint.BaseURL]
}

func (c *Catalog) path(endpoint providers.Endpoint) string {
	sum := sha256.Sum256([]byte(endpoint.BaseURL))
	return filepath.Join(c.home, "models", hex.EncodeToString(sum[:8])+".json")
}

// loadList returns an empty list for a file that is missing, damaged or of another version.
func loadList(path string) *list {
	var stored list
	data, err := disk.Read(path, maxFile)
	if err != nil || json.Unmarshal(data, &stored) != nil || stored.Version != version {
		return &list{}
	}
	if info, err := os.Stat(path); err == nil {
		stored.fetched = info.ModTime()
	}
	return &stored
}

func (l *list) save(path string) error {
	data, err := json.Marshal(l)
	if err != nil {
		return err
	}
	old, _ := disk.Read(path, maxFile)
	if bytes.Equal(old, data) {
		return os.Chtimes(path, l.fetched, l.fetched)
	}
	var stored struct{ Version int }
	if json.Unmarshal(old, &stored) == nil && stored.Version > version {
		return nil
	}
	return disk.Replace(path, data, disk.PrivateFile)
}
