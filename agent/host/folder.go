package host

import (
	"context"
	"os"
	"reflect"
	"slices"
	"sync"
	"time"

	"kicode/agent/config"
	"kicode/mcp"
	"kicode/providers/mock"
	"kicode/sessions/checkpoint"
)

// serverPatience is how long after their start a request waits for MCP servers.
const serverPatience = 10 * time.Second

// folder is what the sessions that work in one folder share.
type folder struct {
	dir         string
	checkpoints *checkpoint.Store

	mu      sync.Mutex
	config  *config.Config
	servers *servers // nil until a session works here
}

func (h *Host) folder(dir string) *folder {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.folders[dir] == nil {
		h.folders[dir] = &folder{dir: dir, config: h.load(dir), checkpoints: checkpoint.Open(h.home, dir, &h.keys)}
	}
	return h.folders[dir]
}

// load reads a folder's settings, and starts the mock if they ask for it. The host is locked.
func (h *Host) load(dir string) *config.Config {
	settings := config.Load(h.home, dir, h.flags)
	if settings.NeedsMock() {
		var err error
		if h.flags.MockURL, h.stopMock, err = mock.Start(os.Getenv("MOCK_TOOL")); err == nil {
			settings = config.Load(h.home, dir, h.flags)
		} else {
			settings.Warnings = append(settings.Warnings, "the demo endpoint could not start: "+err.Error())
		}
	}
	if h.options.NoMCP {
		settings.MCP = nil
	}
	settings.Protect(&h.keys)
	return settings
}

func (f *folder) settings() *config.Config {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.config
}

func (f *folder) load(settings *config.Config) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.config = settings
}

// serversOf returns a folder's MCP servers, which it starts, or starts again when their settings have changed.
func (h *Host) serversOf(f *folder) *servers {
	f.mu.Lock()
	old := f.servers
	if old == nil || !reflect.DeepEqual(old.declared, f.config.MCP) {
		f.servers = h.startServers(f.dir, f.config.MCP)
	}
	current := f.servers
	f.mu.Unlock()
	if old != nil && old != current {
		old.Close()
	}
	return current
}

func (f *folder) close() {
	f.mu.Lock()
	running := f.servers
	f.mu.Unlock()
	if running != nil {
		running.Close()
	}
}

// servers is a pool of MCP servers, and what it was started from.
type servers struct {
	*mcp.Pool
	declared map[string]config.Server
	started  time.Time
}

func (h *Host) startServers(dir string, declared map[string]config.Server) *servers {
	wanted := map[string]mcp.Server{}
	for name, server := range declared {
		wanted[name] = mcp.Server(server)
	}
	pool := mcp.Start(wanted, mcp.Options{Dir: dir, Home: h.home, Version: h.Version(), Keys: &h.keys,
		Interactive: h.options.Approvals,
		Notify: func(text string, warning bool) {
			for _, s := range h.sessionsIn(dir) {
				s.Notify(text, warning)
			}
		},
		Changed: func() {
			for _, s := range h.sessionsIn(dir) {
				if s.refreshed != nil {
					s.refreshed(s)
				}
			}
		},
	})
	return &servers{Pool: pool, declared: declared, started: time.Now()}
}

// await gives the servers the rest of their time to connect.
func (s *servers) await(ctx context.Context) {
	ctx, cancel := context.WithDeadline(ctx, s.started.Add(serverPatience))
	defer cancel()
	s.Wait(ctx)
}

func (h *Host) sessionsIn(dir string) []*Session {
	h.mu.Lock()
	open := slices.Clone(h.sessions)
	h.mu.Unlock()
	return slices.DeleteFunc(open, func(s *Session) bool { return s.Status().Dir != dir })
}
