package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
)

// maxLogins allows one login and one more for wider scopes, and stops a server that is never content.
const maxLogins = 2

var (
	errNeedsLogin  = errors.New("login needed")
	errLoginFailed = errors.New("the login failed")
)

// consent travels with a request that the user is there to log in for.
type consent struct {
	mu     sync.Mutex
	logins int
}

type consentKey struct{}

func withLogin(ctx context.Context) context.Context {
	return context.WithValue(ctx, consentKey{}, &consent{})
}

func mayLogIn(ctx context.Context) bool { return ctx.Value(consentKey{}) != nil }

// login is the SDK's OAuthHandler for one server.
type login struct {
	server *server

	mu      sync.Mutex
	grant   grant
	renewed string // the access token that the last refusal was answered with
}

// Authorize answers a 401 or 403 with a renewed token, or else with a login if someone is there.
func (l *login) Authorize(ctx context.Context, request *http.Request, response *http.Response) error {
	defer response.Body.Close()
	wider := response.StatusCode == http.StatusForbidden
	if wider && !strings.Contains(response.Header.Get("WWW-Authenticate"), "insufficient_scope") {
		return errors.New("it refused the request (HTTP 403)")
	}
	given, present := ctx.Value(consentKey{}).(*consent)
	if !wider && l.renewRefused(ctx, strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer "), present) {
		return nil
	}
	if !present {
		return errNeedsLogin
	}
	given.mu.Lock()
	defer given.mu.Unlock()
	if given.logins++; given.logins > maxLogins {
		return fmt.Errorf("%w: the server still refuses", errLoginFailed)
	}
	return l.logIn(ctx, request, response, wider)
}

// logIn runs the browser flow, which comes back to a port on this machine.
func (l *login) logIn(ctx context.Context, request *http.Request, response *http.Response, wider bool) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	handler, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "kicode", RedirectURIs: []string{"http://" + listener.Addr().String() + "/callback"},
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"}, TokenEndpointAuthMethod: "none",
		}},
		RequestRefreshToken:   true,
		AcceptUnadvertisedIss: true,
		Client:                &http.Client{Transport: headed{}, Timeout: tokenTimeout},
		ScopeFilter: func(scopes []string) []string {
			if !wider {
				return scopes
			}
			l.mu.Lock()
			defer l.mu.Unlock()
			return slices.Compact(slices.Sorted(slices.Values(slices.Concat(l.grant.Scopes, scopes))))
		},
		AuthorizationCodeFetcher: func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			return l.awaitBrowser(ctx, listener, args.URL)
		},
		NewTokenSource: func(_ context.Context, config *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			l.keep(config, token)
			return oauth2.StaticTokenSource(token), nil
		},
	})
	if err == nil {
		err = handler.Authorize(ctx, request, response)
	}
	if err != nil {
		return fmt.Errorf(`%w: %w; if the server takes a token instead, put it in "headers"`, errLoginFailed, err)
	}
	return nil
}

func (l *login) awaitBrowser(ctx context.Context, listener net.Listener, address string) (*auth.AuthorizationResult, error) {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	answers := make(chan url.Values, 1)
	callback := &http.Server{ReadHeaderTimeout: tokenTimeout, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Any page can reach this port, but only the login knows the state.
		if r.URL.Query().Get("state") != parsed.Query().Get("state") {
			http.NotFound(w, r)
			return
		}
		fmt.Fprintln(w, "You can close this tab and go back to kicode.")
		select {
		case answers <- r.URL.Query():
		default:
		}
	})}
	go func() { _ = callback.Serve(listener) }()
	defer func() {
		ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
		defer cancel()
		_ = callback.Shutdown(ctx) // lets the page above reach the browser
	}()

	l.server.pool.notify(false, "To log in to MCP server %s, open %s", l.server.name, address)
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case answer := <-answers:
		if answer.Get("code") == "" {
			return nil, errors.New(cmp.Or(answer.Get("error_description"), answer.Get("error"), "no code came back"))
		}
		return &auth.AuthorizationResult{Code: answer.Get("code"), State: answer.Get("state"), Iss: answer.Get("iss")}, nil
	}
}
