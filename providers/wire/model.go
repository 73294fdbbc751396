package wire

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"time"

	"kicode/providers"
)

// Options adjusts a wire format to one route. The zero value suits most.
type Options struct {
	// Header gives the headers that a service wants besides the key.
	Header func(providers.Request) http.Header
	// Fixes are the adjustments that the route's refusals have asked for.
	Fixes []Fix
	// CacheMarks marks the prompt for caching on a chat route that caches only when asked.
	CacheMarks bool
	// Unopened says that a chat route's template writes <think> into the prompt, so that replies only close it.
	Unopened bool
	// LearnUnopened, if set, hears when a reply shows that to be so, or not.
	LearnUnopened func(bool)
	// MaxOutput caps a reply, in tokens. Zero leaves it to the endpoint where the format allows that.
	MaxOutput int
	// Idle is how long the endpoint may be silent. Zero allows for a slow local model.
	Idle time.Duration
}

// Format is the part of a Model that differs between APIs. It is safe for concurrent use.
type Format interface {
	Encode(providers.Request) Body
	// NewDecoder returns a Decoder that writes one reply into the draft.
	NewDecoder(*Draft) Decoder
}

// Decoder reads one reply.
type Decoder interface {
	// Event takes one event's JSON, and reports whether it ends the stream.
	Event(data []byte) (last bool, err error)
	// Whole takes a reply that came as one JSON body instead of a stream.
	Whole(data []byte) error
	// Flush hands the draft what was held back. It is called once, even after a failure.
	Flush()
}

type model struct {
	route  providers.Route
	opts   Options
	url    string
	format Format
}

// NewModel returns a Model that makes one attempt a request, at path under the route's base URL.
func NewModel(route providers.Route, opts Options, path string, format Format) providers.Model {
	address, err := url.JoinPath(route.BaseURL, path) // keeps a query, such as Azure's api-version
	if err != nil {
		address = route.BaseURL // the first request reports what is wrong with it
	}
	if opts.Idle == 0 {
		opts.Idle = defaultIdle(route.Endpoint)
	}
	return &model{route, opts, address, format}
}

func (m *model) Stream(ctx context.Context, req providers.Request, emit func(providers.Delta)) (providers.Reply, error) {
	draft := &Draft{emit: emit}
	decoder := m.format.NewDecoder(draft)
	header, err := m.exchange(ctx, req, draft, decoder)
	decoder.Flush()
	if err != nil {
		draft.Finish = providers.Broken
		err = explain(ctx, err, m.route.String(), m.route.Key)
		if failure, ok := errors.AsType[*providers.Error](err); ok && failure.Kind == providers.Rejected {
			failure.Images = newestImages(req.Messages)
		}
	}
	reply := draft.reply()
	reply.Message.Route, reply.Model, reply.Header = m.route.ID(), m.route.Model, header
	return reply, err
}

func (m *model) exchange(ctx context.Context, req providers.Request, draft *Draft, decoder Decoder) (http.Header, error) {
	watch := newWatchdog(ctx, m.opts.Idle)
	response, err := m.post(watch.ctx, req)
	if err != nil {
		defer watch.stop()
		return nil, watch.blame(err)
	}
	if err := read(response, watch, draft, decoder); err != nil {
		defer response.Body.Close()
		defer watch.stop()
		return response.Header, watch.blame(err)
	}
	watch.release(response.Body)
	return response.Header, nil
}

func (m *model) post(ctx context.Context, req providers.Request) (*http.Response, error) {
	body := m.format.Encode(req)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, m.url, nil)
	if err != nil {
		return nil, err
	}
	request.GetBody = func() (io.ReadCloser, error) {
		pieces := net.Buffers(slices.Clone(body))
		return io.NopCloser(&pieces), nil
	}
	for _, piece := range body {
		request.ContentLength += int64(len(piece))
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	// A compressing proxy would hold small deltas back.
	request.Header.Set("Accept-Encoding", "identity")
	var extra http.Header
	if m.opts.Header != nil {
		extra = m.opts.Header(req)
	}
	return send(request, m.route.Endpoint, extra)
}
