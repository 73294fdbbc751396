// Package wire is what the wire formats share: the HTTP client, the event
// stream, the reply under construction, and the meaning of failures.
package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"kicode/providers"
)

// UserAgent is how kicode introduces itself. It never poses as another client.
const UserAgent = "kicode"

const (
	maxBody         = 32 << 20 // one event, one plain body, or the words of one reply
	maxErrorBody    = 256 << 10
	maxRedirects    = 5
	keptConnections = 8 // to one host
	dialTimeout     = 15 * time.Second
	getTimeout      = 30 * time.Second
)

var client = sync.OnceValue(func() *http.Client {
	return &http.Client{
		CheckRedirect: followWithinOrigin,
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         dial,
			TLSHandshakeTimeout: dialTimeout,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: keptConnections,
			IdleConnTimeout:     5 * time.Minute,
			// Pings find a connection that died while the laptop slept.
			HTTP2: &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
		},
	}
})

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return &copyingConn{Conn: conn}, nil
}

// copyingConn sends bodies through one buffer. A bare connection allocates one for each request.
type copyingConn struct {
	net.Conn
	buffer []byte
}

func (c *copyingConn) ReadFrom(body io.Reader) (int64, error) {
	if c.buffer == nil {
		c.buffer = make([]byte, 64<<10)
	}
	return io.CopyBuffer(struct{ io.Writer }{c.Conn}, body, c.buffer)
}

// followWithinOrigin keeps the key and the conversation from any server that
// the user did not name. A redirect that is not followed becomes a failure.
func followWithinOrigin(next *http.Request, via []*http.Request) error {
	first := via[0]
	if len(via) > maxRedirects || next.Method != first.Method || !sameOrigin(next.URL, first.URL) {
		return http.ErrUseLastResponse
	}
	return nil
}

func sameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Host, b.Host)
}

// Get fetches a small document, such as a list of models, with the endpoint's
// key if the address is on its origin. It fails with *providers.Error or ctx.Err().
func Get(ctx context.Context, endpoint providers.Endpoint, address string, header http.Header) ([]byte, error) {
	bounded, cancel := context.WithTimeout(ctx, getTimeout)
	defer cancel()
	body, err := get(bounded, endpoint, address, header)
	if err != nil {
		return nil, explain(ctx, err, endpoint.Host(), endpoint.Key)
	}
	return body, nil
}

func get(ctx context.Context, endpoint providers.Endpoint, address string, header http.Header) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := send(request, endpoint, header)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := readAll(response.Body)
	if err == nil && isPage(body) {
		return nil, notTheAPI(body)
	}
	return body, err
}

// send returns a response only if its status is a success.
func send(request *http.Request, endpoint providers.Endpoint, extra http.Header) (*http.Response, error) {
	header := request.Header
	header.Set("User-Agent", UserAgent)
	if endpoint.API == providers.Anthropic {
		header.Set("Anthropic-Version", "2023-06-01")
	}
	key := strings.TrimSpace(endpoint.Key)
	if base, err := url.Parse(endpoint.BaseURL); err == nil && key != "" && sameOrigin(base, request.URL) {
		if strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }) {
			return nil, &providers.Error{Kind: providers.Unauthorized,
				Reason: "the key holds a line break or a character that no key has; copy it again"}
		}
		// Gateways that serve Messages disagree on which of the two they read.
		header.Set("Authorization", "Bearer "+key)
		if endpoint.API == providers.Anthropic {
			header.Set("X-Api-Key", key)
		}
	}
	for name, values := range extra {
		header[http.CanonicalHeaderKey(name)] = values
	}
	response, err := do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return response, nil
	}
	defer response.Body.Close()
	// The status stands even when the body stalls or is cut short.
	stall := time.AfterFunc(afterFinish, func() { response.Body.Close() })
	defer stall.Stop()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBody))
	return nil, classify(response.StatusCode, response.Header, body, time.Now())
}

// do tries another connection when a kept one turns out to be closed, as
// llama.cpp's are just after a stream. net/http does not do that for a POST.
func do(request *http.Request) (*http.Response, error) {
	for tries := 0; ; tries++ {
		var stale atomic.Bool
		attempt := request.WithContext(httptrace.WithClientTrace(request.Context(), &httptrace.ClientTrace{
			GotConn:              func(info httptrace.GotConnInfo) { stale.Store(info.Reused) },
			GotFirstResponseByte: func() { stale.Store(false) },
		}))
		if request.GetBody != nil {
			attempt.Body, _ = request.GetBody() // ours is in memory
		}
		response, err := client().Do(attempt)
		if err == nil || !stale.Load() || request.Context().Err() != nil || tries == keptConnections {
			return response, err
		}
	}
}

func readAll(body io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(body, maxBody+1))
	if len(data) > maxBody {
		return nil, tooLarge()
	}
	return data, err
}

func tooLarge() *providers.Error {
	return &providers.Error{Kind: providers.ServerFault, Reason: fmt.Sprintf("the answer is over the limit of %d MiB", maxBody>>20)}
}

// explain is the one way out for failures: it names the route, hides the key and bounds the text.
func explain(ctx context.Context, err error, route, key string) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	failure, ok := errors.AsType[*providers.Error](err)
	if !ok {
		failure = &providers.Error{Kind: providers.Unreachable, Reason: networkReason(err)}
	}
	failure.Route = route
	failure.Reason = oneLine(redact(failure.Reason, key), maxReason)
	failure.Detail = oneLine(redact(failure.Detail, key), maxDetail)
	return failure
}

func networkReason(err error) string {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return "the connection closed before the answer was complete"
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return "no answer in time"
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
		return fmt.Sprintf("cannot connect (%v); check the address and that the server is running", op.Err)
	}
	return err.Error()
}
