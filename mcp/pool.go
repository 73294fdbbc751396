// Package mcp connects to Model Context Protocol servers and offers what they
// have as tools and prompts.
package mcp

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"kicode/providers/secrets"
)

// Server declares an MCP server. Values in Environment and Headers may hold {env:NAME}.
type Server struct {
	Type        string // local or remote
	Command     []string
	Environment map[string]string
	URL         string
	Headers     map[string]string
	Enabled     *bool
	AutoApprove bool
	Timeout     int // seconds for one call
}

// Options are what a Pool needs from its host.
type Options struct {
	Dir     string // where local servers run
	Home    string // where logins are kept
	Version string
	Keys    *secrets.Keys
	// Notify gives the user a line, and Changed says that Tools, Prompts or
	// Status may differ. Either may be nil, and both are called from any goroutine.
	Notify  func(text string, warning bool)
	Changed func()
	// Interactive says that someone is there to log in when a call needs it.
	Interactive bool
}

// The values of Status.State.
const (
	Connecting = "connecting"
	Connected  = "connected"
	Stopped    = "stopped" // it went away, and is started again on its next use
	NeedsLogin = "needs login"
	Failed     = "failed"
	Disabled   = "disabled"
)

// Status is how one server is doing.
type Status struct {
	Name, State, Error string
	Tools              []string // as the model calls them
}

// Pool is a set of servers. It is safe for concurrent use.
type Pool struct {
	opts    Options
	servers []*server // by name
	names   names
	life    context.Context
	end     context.CancelFunc
}

// Start connects to every enabled server, side by side, and returns at once.
func Start(servers map[string]Server, opts Options) *Pool {
	p := &Pool{opts: opts}
	p.life, p.end = context.WithCancel(context.Background())
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		p.servers = append(p.servers, newServer(p, name, servers[name]))
	}
	for _, s := range p.servers {
		if s.enabled() {
			go s.start()
		}
	}
	return p
}

// slowStart is how long a wait for a server lasts before the user is told of it.
const slowStart = 2 * time.Second

// Wait returns once every server has connected or failed, or when ctx ends.
func (p *Pool) Wait(ctx context.Context) {
	for _, s := range p.servers {
		if s.enabled() {
			notice := time.AfterFunc(slowStart, func() { p.notify(false, "Waiting for MCP server %s to start", s.name) })
			select {
			case <-s.started:
			case <-ctx.Done():
			}
			notice.Stop()
		}
	}
}

// Status describes every declared server, by name.
func (p *Pool) Status() []Status {
	var all []Status
	for _, s := range p.servers {
		now := s.snapshot()
		status := Status{Name: s.name, State: now.state, Error: now.problem}
		for _, tool := range now.tools {
			status.Tools = append(status.Tools, p.names.of(s.name, tool.name))
		}
		all = append(all, status)
	}
	return all
}

// Reconnect starts a server afresh. If it wants a login, the address is given
// through Notify and Reconnect waits for the browser to come back.
func (p *Pool) Reconnect(ctx context.Context, name string) error {
	i := slices.IndexFunc(p.servers, func(s *server) bool { return s.name == name })
	switch {
	case i < 0:
		return fmt.Errorf("no MCP server is named %q", name)
	case !p.servers[i].enabled():
		return fmt.Errorf(`MCP server %s is turned off; remove "enabled": false from its settings`, name)
	}
	_, err := p.servers[i].connection(withLogin(ctx), true)
	return err
}

// Close ends every server and returns once the local ones are gone.
func (p *Pool) Close() {
	p.end()
	var closing sync.WaitGroup
	for _, s := range p.servers {
		closing.Go(s.close)
	}
	closing.Wait()
}

func (p *Pool) notify(warning bool, format string, args ...any) {
	if p.opts.Notify != nil && p.life.Err() == nil {
		p.opts.Notify(fmt.Sprintf(format, args...), warning)
	}
}

func (p *Pool) changed() {
	if p.opts.Changed != nil && p.life.Err() == nil {
		p.opts.Changed()
	}
}

// bind returns a context that also ends with the pool.
func (p *Pool) bind(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(p.life, cancel)
	return ctx, func() { stop(); cancel() }
}
