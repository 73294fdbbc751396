package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	maxMessage = 32 << 20
	// probeTimeout is how long a local server may ignore the newest handshake before the older one is tried.
	probeTimeout = 1500 * time.Millisecond
	pingTimeout  = time.Second
	closeTimeout = time.Second

	olderRevision = "2025-11-25"
)

// handshake says how a connection opens. Older servers answer the newest
// handshake with an error, with silence, or by exiting.
type handshake int

const (
	either handshake = iota
	newest
	older
)

// connection is one session with a server.
type connection struct {
	session  *sdk.ClientSession
	child    *child        // nil for a remote server
	ended    chan struct{} // closed once the session is over
	outdated chan struct{} // the server's lists have changed
	close    func()

	// suspect is set when a call was abandoned, which may have left the server stuck.
	suspect  atomic.Bool
	calls    atomic.Int64 // in flight
	tokens   atomic.Int64
	progress sync.Map // by token, a func(string)
}

func (s *server) connect(ctx context.Context) (*connection, listing, error) {
	limit := startTimeout
	if s.remote() && mayLogIn(ctx) {
		limit = loginTimeout
	}
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("no answer within %v", limit))
	defer cancel()

	conn, err := s.open(ctx, either)
	if _, exited := errors.AsType[*exitError](err); exited {
		conn, err = s.open(ctx, older)
	} else if _, refused := errors.AsType[*jsonrpc.Error](err); refused && !s.remote() {
		// It may know only the newest handshake, and have been slow to start.
		conn, err = s.open(ctx, newest)
	}
	if err != nil {
		return nil, listing{}, err
	}
	offered, err := within(ctx, func() (listing, error) { return list(ctx, conn.session) })
	if err != nil {
		defer conn.close()
		return nil, listing{}, conn.failure(err)
	}
	return conn, offered, nil
}

func (s *server) open(ctx context.Context, how handshake) (conn *connection, err error) {
	conn = &connection{ended: make(chan struct{}), outdated: make(chan struct{}, 1)}
	var transport sdk.Transport
	if s.remote() {
		transport, err = s.dial()
	} else if conn.child, err = s.spawn(); err == nil {
		transport = conn.child.transport()
	}
	if err != nil {
		return nil, err
	}
	client, options := conn.client(s.pool.opts.Version), &sdk.ClientSessionOptions{}
	switch {
	case s.remote():
		client.AddSendingMiddleware(stopAtLogin)
	case how == either:
		client.AddSendingMiddleware(boundProbe)
	case how == older:
		options.ProtocolVersion = olderRevision
	}
	conn.session, err = within(ctx, func() (*sdk.ClientSession, error) {
		session, err := client.Connect(ctx, transport, options)
		if err == nil && ctx.Err() != nil {
			return nil, errors.Join(ctx.Err(), session.Close())
		}
		return session, err
	})
	conn.close = sync.OnceFunc(conn.shutDown)
	if err != nil {
		defer conn.close()
		return nil, conn.failure(err)
	}
	go func() {
		_ = conn.session.Wait() // calls report why
		close(conn.ended)
		conn.close()
	}()
	return conn, nil
}

func (c *connection) client(version string) *sdk.Client {
	outdate := func() {
		select {
		case c.outdated <- struct{}{}:
		default:
		}
	}
	return sdk.NewClient(&sdk.Implementation{Name: "kicode", Version: version}, &sdk.ClientOptions{
		// No roots: a server would take them in place of the folders that the user gave it.
		Capabilities:             &sdk.ClientCapabilities{},
		ToolListChangedHandler:   func(context.Context, *sdk.ToolListChangedRequest) { outdate() },
		PromptListChangedHandler: func(context.Context, *sdk.PromptListChangedRequest) { outdate() },
		ProgressNotificationHandler: func(_ context.Context, req *sdk.ProgressNotificationClientRequest) {
			token, _ := req.Params.ProgressToken.(string)
			if show, ok := c.progress.Load(token); ok && req.Params.Message != "" {
				show.(func(string))(req.Params.Message)
			}
		},
	})
}

func boundProbe(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		if method == "server/discover" {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, probeTimeout)
			defer cancel()
		}
		return next(ctx, method, req)
	}
}

// stopAtLogin keeps the SDK from trying the older handshake after the newest met
// a login, which would ask the user twice or hide the cause behind another error.
func stopAtLogin(next sdk.MethodHandler) sdk.MethodHandler {
	var refusal error
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		if method == "initialize" && refusal != nil {
			return nil, refusal
		}
		result, err := next(ctx, method, req)
		if method == "server/discover" && (errors.Is(err, errNeedsLogin) || errors.Is(err, errLoginFailed)) {
			refusal = err
		}
		return result, err
	}
}

func (c *connection) shutDown() {
	if c.child != nil {
		c.child.end()
	}
	if c.session != nil {
		ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
		defer cancel()
		_, _ = within(ctx, func() (struct{}, error) { return struct{}{}, c.session.Close() })
	}
}

// usable reports whether the server is still there and, if in doubt, still answering.
func (c *connection) usable(ctx context.Context) bool {
	select {
	case <-c.ended:
		return false
	default:
	}
	if c.child != nil && c.child.gone() {
		return false
	}
	if !c.suspect.Load() || c.calls.Load() > 0 {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	_, err := within(ctx, func() (struct{}, error) { return struct{}{}, c.session.Ping(ctx, nil) })
	// The newest revision has no ping, but refusing it is an answer too.
	_, refused := errors.AsType[*jsonrpc.Error](err)
	alive := err == nil || refused && !lost(err)
	c.suspect.Store(!alive)
	return alive
}

// failure replaces the SDK's word for a lost connection with what became of the server.
func (c *connection) failure(err error) error {
	if c.child == nil {
		return err
	}
	return c.child.failure(err)
}

// lost reports whether an error is the connection's end rather than the server's answer.
func lost(err error) bool {
	return errors.Is(err, sdk.ErrConnectionClosed) || errors.Is(err, io.EOF) || errors.Is(err, errPipe) || errors.Is(err, errFlood)
}

// within runs a request until ctx ends. The SDK cannot be interrupted while it
// writes to a server that has stopped reading.
func within[T any](ctx context.Context, request func() (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		value, err := request()
		done <- outcome{value, err}
	}()
	var result outcome
	select {
	case result = <-done:
		if result.err == nil || ctx.Err() == nil {
			return result.value, result.err
		}
	case <-ctx.Done():
	}
	return result.value, context.Cause(ctx)
}
