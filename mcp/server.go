package mcp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"kicode/providers/secrets"
)

const (
	// startTimeout allows for a package runner that has to download the server first.
	startTimeout = time.Minute
	loginTimeout = 5 * time.Minute
	maxProblem   = 2500
)

// server is one declared server, across however many connections it takes.
type server struct {
	Server
	name    string
	pool    *Pool
	started chan struct{} // closed once the first attempt to connect is over
	turn    chan struct{} // held while the connection is checked or replaced
	// expanded holds what {env:NAME} stood for, to keep it out of messages.
	expanded secrets.Keys
	login    *login

	mu sync.Mutex
	view
}

// view is a server's state at one moment. Its listing outlives the connection,
// so that a crash does not change the tools that the model was offered.
type view struct {
	listing
	conn           *connection
	state, problem string
}

func newServer(pool *Pool, name string, declared Server) *server {
	s := &server{Server: declared, name: name, pool: pool, started: make(chan struct{}), turn: make(chan struct{}, 1)}
	s.login = &login{server: s}
	if s.state = Disabled; s.enabled() {
		s.state = Connecting
	}
	return s
}

func (s *server) enabled() bool { return s.Enabled == nil || *s.Enabled }

func (s *server) remote() bool { return s.Type == "remote" || s.Type != "local" && s.URL != "" }

func (s *server) snapshot() view {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.view
}

func (s *server) update(change func(*view)) {
	s.mu.Lock()
	change(&s.view)
	s.mu.Unlock()
	s.pool.changed()
}

func (s *server) start() {
	defer close(s.started)
	if _, err := s.connection(s.pool.life, false); err != nil {
		s.pool.notify(true, "%v", err)
	}
}

// connection returns a working connection, making one if need be or if afresh is set.
func (s *server) connection(ctx context.Context, afresh bool) (*connection, error) {
	ctx, cancel := s.pool.bind(ctx)
	defer cancel()
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	old := s.snapshot().conn
	if old != nil && !afresh && old.usable(ctx) {
		return old, nil
	}
	if err := errors.Join(ctx.Err(), s.pool.life.Err()); err != nil {
		return nil, err
	}
	s.update(func(v *view) { v.conn, v.state, v.problem = nil, Connecting, "" })
	if old != nil {
		old.close()
	}

	conn, offered, err := s.connect(ctx)
	if err != nil {
		state, problem := Failed, s.explain(err)
		if errors.Is(err, errNeedsLogin) {
			state = NeedsLogin
		}
		s.update(func(v *view) { v.state, v.problem = state, problem })
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, fmt.Errorf("MCP server %s is unavailable: %s", s.name, problem)
	}
	s.update(func(v *view) { v.conn, v.listing, v.state = conn, offered, Connected })
	go s.follow(conn)
	return conn, nil
}

// follow keeps the server's state and listing true for as long as conn lasts.
func (s *server) follow(conn *connection) {
	// relistPause bounds the work that a server can cause by announcing changes.
	const relistPause = 200 * time.Millisecond
	for {
		select {
		case <-conn.ended:
			problem := s.explain(conn.failure(sdk.ErrConnectionClosed))
			s.update(func(v *view) {
				if v.conn == conn {
					v.state, v.problem = Stopped, problem
				}
			})
			return
		case <-conn.outdated:
		}
		ctx, cancel := context.WithTimeout(s.pool.life, startTimeout)
		offered, err := list(ctx, conn.session)
		cancel()
		if err == nil {
			s.update(func(v *view) {
				if v.conn == conn {
					v.listing = offered
				}
			})
		}
		time.Sleep(relistPause)
	}
}

func (s *server) close() {
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	if conn := s.snapshot().conn; conn != nil {
		conn.close()
	}
}

// expand fills in {env:NAME}, and leaves out each value that would hand the server a provider's key.
func (s *server) expand(declared map[string]string) (map[string]string, error) {
	values, err := s.expanded.Expand(declared)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if s.pool.opts.Keys.Redact(values[name]) != values[name] {
			delete(values, name)
			s.pool.notify(true, "MCP server %s is not given %s, which holds a provider's key; give the server a key of its own", s.name, name)
		}
	}
	return values, err
}

// explain turns an error into one bounded line with no secret in it.
func (s *server) explain(err error) string {
	if errors.Is(err, errNeedsLogin) {
		return "it needs a login, which reconnecting it in /mcps starts"
	}
	text := s.expanded.Redact(s.pool.opts.Keys.Redact(err.Error()))
	return shorten(strings.Join(strings.Fields(text), " "), maxProblem)
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
