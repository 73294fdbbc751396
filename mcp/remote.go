package mcp

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func (s *server) dial() (sdk.Transport, error) {
	if address, err := url.Parse(s.URL); err != nil || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New(`its "url" must start with http:// or https://`)
	}
	values, err := s.expand(s.Headers)
	if err != nil {
		return nil, err
	}
	header := http.Header{"User-Agent": {"kicode"}}
	for name, value := range values {
		header.Set(name, strings.TrimSpace(value))
	}
	// The SDK follows redirects only within the origin, so the headers go nowhere else.
	transport := &sdk.StreamableClientTransport{Endpoint: s.URL, HTTPClient: &http.Client{Transport: headed(header)}, MaxEventSize: maxMessage}
	if header.Get("Authorization") == "" {
		transport.OAuthHandler = s.login
	}
	return transport, nil
}

// headed adds headers to each request, and bounds each answer that is not a stream.
type headed http.Header

func (h headed) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, values := range h {
		if request.Header.Get(name) == "" {
			request.Header[name] = values
		}
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil && (response.StatusCode != http.StatusOK || !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream")) {
		response.Body = http.MaxBytesReader(nil, response.Body, maxMessage)
	}
	return response, err
}
