// Package host builds live sessions from the user's settings. It is the one door for every front end.
package host

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"kicode/agent/config"
	"kicode/agent/gate"
	"kicode/providers/catalog"
	"kicode/providers/routes"
	"kicode/providers/secrets"
	"kicode/sessions"
	"kicode/sessions/fatal"
	"kicode/tools/process"
)

// Options are what the command line and the front end say about a run.
type Options struct {
	Root    string // the workspace; empty for the working folder
	Version string
	Flags   config.Flags
	Mode    gate.Mode // empty keeps a session's own
	Yes     bool
	NoMCP   bool

	// Approvals and Questions say whether the front end will answer each.
	Approvals, Questions bool
	// MaxWait bounds a wait for a route to come back; zero is no bound.
	MaxWait time.Duration
}

// Host is one workspace and the sessions that are open in it. It is safe for concurrent use.
type Host struct {
	options Options
	home    string
	keys    secrets.Keys
	catalog *catalog.Catalog
	book    *routes.Book
	store   *sessions.Store

	mu       sync.Mutex
	flags    config.Flags // with the keys that were typed and the mock's address
	folders  map[string]*folder
	sessions []*Session
	stopMock func()
}

// New reads the settings, and nothing else.
func New(options Options) (*Host, error) {
	home, err := config.Home()
	if err != nil {
		return nil, err
	}
	if options.Root, err = Folder(options.Root); err != nil {
		return nil, err
	}
	h := &Host{options: options, home: home, flags: options.Flags, folders: map[string]*folder{},
		catalog: catalog.New(home), store: sessions.NewStore(home, options.Root)}
	h.book = routes.NewBook(home, &h.keys, h.catalog)
	h.folder(options.Root)
	return h, nil
}

// Sibling starts a Host with the same options on another workspace. Closing
// either ends the child processes of both, so close them only at the end.
func (h *Host) Sibling(root string) (*Host, error) {
	options := h.options
	options.Root = root
	return New(options)
}

// Folder returns the real path of a folder that exists. Empty is the working folder.
func Folder(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", fmt.Errorf("the working folder is gone (%w); change to one that exists", err)
	}
	if info, err := os.Stat(absolute); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder that can be opened", absolute)
	}
	return filepath.EvalSymlinks(absolute)
}

// Home is the folder of kicode's own files.
func (h *Host) Home() string { return h.home }

// Root is the workspace.
func (h *Host) Root() string { return h.options.Root }

// Version is kicode's.
func (h *Host) Version() string { return h.options.Version }

// Config is the workspace's settings. It is replaced, never changed.
func (h *Host) Config() *config.Config { return h.folder(h.Root()).settings() }

// Keys redacts every key that this run knows.
func (h *Host) Keys() *secrets.Keys { return &h.keys }

// Catalog knows what endpoints serve, and which models the user keeps to hand.
func (h *Host) Catalog() *catalog.Catalog { return h.catalog }

// Store holds the workspace's recorded sessions, to list, search, peek at or delete.
func (h *Host) Store() *sessions.Store { return h.store }

// Routes says how every route that this machine has used is faring.
func (h *Host) Routes(ctx context.Context) []routes.Health {
	return h.book.Health(ctx, h.Config().Endpoints())
}

// RecordFatal keeps a record of an error that belongs to no recorded session, and returns it with where that is.
func (h *Host) RecordFatal(err error) error {
	return fatal.Record(h.home, fatal.NoSession, h.Version(), err)
}

// Reload is Refresh for a user who has changed the settings and wants them now:
// a session that was on the configured model also moves to the one that is configured now.
func (h *Host) Reload() { h.reload(true) }

// Refresh reads the settings and instructions again, and applies them to every open session.
func (h *Host) Refresh() { h.reload(false) }

func (h *Host) reload(follow bool) {
	h.mu.Lock()
	folders, open := slices.Collect(maps.Values(h.folders)), slices.Clone(h.sessions)
	for _, f := range folders {
		f.load(h.load(f.dir))
	}
	h.mu.Unlock()
	for _, s := range open {
		s.refresh(follow)
	}
}

// Trust accepts the project settings that a Config's Untrusted described, and applies them.
func (h *Host) Trust(untrusted *config.Untrusted) error {
	if err := config.Trust(h.home, filepath.Dir(untrusted.Path), untrusted.Digest); err != nil {
		return err
	}
	h.Reload()
	return nil
}

// SetKey holds a key for an endpoint until kicode exits. It is never stored.
func (h *Host) SetKey(baseURL, key string) {
	h.mu.Lock()
	typed := map[string]string{}
	maps.Copy(typed, h.flags.Keys)
	typed[baseURL] = key
	h.flags.Keys = typed
	h.mu.Unlock()
	h.Refresh()
}

// Close ends every session, and every process that kicode started.
func (h *Host) Close() error {
	h.mu.Lock()
	open, folders, stopMock := slices.Clone(h.sessions), slices.Collect(maps.Values(h.folders)), h.stopMock
	h.mu.Unlock()

	failures := make([]error, len(open))
	var closing sync.WaitGroup
	for i, s := range open {
		closing.Go(func() { failures[i] = s.Close() })
	}
	closing.Wait()
	for _, f := range folders {
		f.close()
	}
	process.EndAll()
	if stopMock != nil {
		stopMock()
	}
	// What was learned about routes can be learned again, so a read-only home is no failure.
	_ = h.book.Close()
	return errors.Join(failures...)
}
