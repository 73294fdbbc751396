package mcp

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"path/filepath"
	"time"

	"golang.org/x/oauth2"

	"kicode/sessions/disk"
)

const (
	grantVersion = 1
	maxGrant     = 1 << 20
	tokenTimeout = 30 * time.Second
)

var errNewerGrant = errors.New("the stored login was written by a newer kicode")

// grant is the stored form of a login. The client's credentials are kept with
// the token address of the issuer that gave them, and are sent to no other.
type grant struct {
	Version      int              `json:"version"`
	ClientID     string           `json:"clientId"`
	ClientSecret string           `json:"clientSecret,omitempty"`
	TokenURL     string           `json:"tokenUrl"`
	AuthStyle    oauth2.AuthStyle `json:"authStyle"`
	Scopes       []string         `json:"scopes,omitempty"`
	Token        oauth2.Token     `json:"token"`
}

// parseGrant takes a missing or damaged file as no login.
func parseGrant(data []byte) (grant, error) {
	var stored grant
	err := json.Unmarshal(data, &stored)
	switch {
	case stored.Version > grantVersion:
		return grant{}, errNewerGrant
	case err != nil:
		return grant{}, nil
	}
	return stored, nil
}

// path depends on the server's address and not its name, so that no project can claim another server's token.
func (l *login) path() string {
	sum := sha256.Sum256([]byte(l.server.URL))
	return filepath.Join(l.server.pool.opts.Home, "mcp-logins", hex.EncodeToString(sum[:16])+".json")
}

// adopt starts to use a grant. The caller holds mu.
func (l *login) adopt(g grant) {
	l.grant = g
	for _, secret := range []string{g.Token.AccessToken, g.Token.RefreshToken, g.ClientSecret} {
		l.server.pool.opts.Keys.Add("", secret)
	}
}

func (l *login) keep(config *oauth2.Config, token *oauth2.Token) {
	fresh := grant{grantVersion, config.ClientID, config.ClientSecret, config.Endpoint.TokenURL, config.Endpoint.AuthStyle, config.Scopes, *token}
	l.mu.Lock()
	l.adopt(fresh)
	l.mu.Unlock()
	err := disk.Update(l.path(), func(old []byte) ([]byte, error) {
		if _, err := parseGrant(old); err != nil {
			return nil, err
		}
		return json.Marshal(fresh)
	})
	if err != nil {
		l.server.pool.notify(true, "the login to MCP server %s lasts for this run only: %v", l.server.name, err)
	}
}

// TokenSource returns the stored token, renewed if it has expired, or nil if there is none.
func (l *login) TokenSource(ctx context.Context) (oauth2.TokenSource, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.grant.Token.AccessToken == "" {
		data, _ := disk.Read(l.path(), maxGrant)
		stored, _ := parseGrant(data)
		l.adopt(stored)
	}
	if l.grant.Token.AccessToken == "" {
		return nil, nil
	}
	if !l.grant.Token.Valid() {
		// If the issuer says no, the server's 401 leads to a login.
		err := l.renew(ctx)
		if _, refused := errors.AsType[*oauth2.RetrieveError](err); err != nil && !refused && !errors.Is(err, errNeedsLogin) {
			return nil, err
		}
	}
	return oauth2.StaticTokenSource(new(l.grant.Token)), nil
}

// renewRefused tries for a token other than the one that the server refused.
// One that was refused before its expiry was revoked, so a login is the better cure where possible.
func (l *login) renewRefused(ctx context.Context, refused string, canLogIn bool) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	token := l.grant.Token
	if token.AccessToken != refused {
		return true // another request got there first
	}
	if refused == l.renewed || canLogIn && !token.Expiry.IsZero() || l.renew(ctx) != nil {
		return false
	}
	l.renewed = l.grant.Token.AccessToken
	return true
}

// renew refreshes under the file's lock, since a refresh token may be good for
// one use and another kicode may have just used it. The caller holds mu.
func (l *login) renew(ctx context.Context) error {
	return disk.Update(l.path(), func(old []byte) ([]byte, error) {
		g, newer := parseGrant(old)
		switch {
		case g.Token.Valid() && g.Token.AccessToken != l.grant.Token.AccessToken:
			l.adopt(g)
			return old, nil
		case g.Token.AccessToken == "":
			g = l.grant
		}
		if g.Token.RefreshToken == "" {
			return nil, errNeedsLogin
		}
		config := oauth2.Config{ClientID: g.ClientID, ClientSecret: g.ClientSecret, Endpoint: oauth2.Endpoint{TokenURL: g.TokenURL, AuthStyle: g.AuthStyle}}
		client := &http.Client{Timeout: tokenTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
		token, err := config.TokenSource(context.WithValue(ctx, oauth2.HTTPClient, client), &oauth2.Token{RefreshToken: g.Token.RefreshToken}).Token()
		if err != nil {
			return nil, err
		}
		g.Token = *token
		if l.adopt(g); newer != nil {
			return old, nil
		}
		return json.Marshal(g)
	})
}
