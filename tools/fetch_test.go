package tools

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func servePage(t *testing.T, status int, contentType, body string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Cookie")+r.Header.Get("Authorization") != "" {
			t.Errorf("credentials were sent: %v", r.Header)
		}
		switch r.URL.Path {
		case "/moved":
			w.Header().Set("Set-Cookie", "a=b")
			http.Redirect(w, r, r.URL.RawQuery, http.StatusFound)
		case "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		default:
			w.Header().Set("Content-Type", contentType)
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestFetchGivesText(t *testing.T) {
	f := newFixture(t)
	page := servePage(t, 200, "text/html", `<title>T</title><nav>menu</nav><script>x()</script><h1>Oak</h1>`+
		`<a href="b">next</a><pre><code>a &lt; b</code></pre><table><tr><th>k</th></tr><tr><td>v</td></tr></table>`)
	f.gives("fetch", arguments{"url": page + "/docs/a"}, "# Oak\n\n[next]("+page+"/docs/b)\n\n```\na < b\n```\n\n| k |\n|---|\n| v |")
	for _, c := range [][3]string{
		{"application/json", `{"a":"<b>"}`, `{"a":"<b>"}`},
		{"text/plain", strings.Repeat(" ", 2000) + "é", "é"},
		{"text/html", `<meta charset="shift_jis">` + "\x93\xfa\x96\x7b", "日本"},
		{"text/plain; charset=iso-8859-1", "caf\xe9", "café"},
		{"text/html", "<script>app()</script>", "has no text"},
		{"application/zip", "PK\x03\x04\x00", "application/zip, not text"},
		{"text/plain", strings.Repeat("x", maxPage+1), "x\n[Only the first 5 MiB"},
	} {
		f.says("fetch", arguments{"url": servePage(t, 200, c[0], c[1])}, c[2])
	}
	f.says("fetch", arguments{"url": servePage(t, 404, "text/plain", "no such page")}, "404 Not Found\nno such page")
}

func TestARedirectToAnotherHostIsAskedAbout(t *testing.T) {
	f := newFixture(t)
	first, second := servePage(t, 200, "text/plain", "first"), servePage(t, 200, "text/plain", "second")
	f.gives("fetch", arguments{"url": first + "/moved?/here"}, "[Redirected to "+first+"/here]\nfirst")
	f.says("fetch", arguments{"url": first + "/moved?" + second}, "refused "+strings.TrimPrefix(second, "http://"))
	f.says("fetch", arguments{"url": first + "/loop"}, "gave up after 10 redirects")
	f.runtime.Permit = func(context.Context, *Action) error { return nil }
	f.says("fetch", arguments{"url": first + "/moved?" + second}, "\nsecond")
	f.says("fetch", arguments{"url": first + "/moved?file://" + f.ws.Dir}, "only http and https")
}

// Nothing here is run, so no host is contacted.
func TestFetchNamesItsHostOneWay(t *testing.T) {
	f := newFixture(t)
	for address, want := range map[string]string{
		"Docs.Invalid/a": "docs.invalid", "https://docs.invalid.:443": "docs.invalid", "http://docs.invalid:08080": "docs.invalid:8080",
		"docs.invalid/2020/http://other.invalid": "docs.invalid", "docs.invalid:8080?next=https://other.invalid": "docs.invalid:8080",
		"ftp://docs.invalid": "", "https://me:pw@docs.invalid": "", "": "",
	} {
		if action, err := f.prepare("fetch", arguments{"url": address}); (err != nil) != (want == "") || err == nil && action.Host != want {
			t.Errorf("%q gave %+v, %v", address, action, err)
		}
	}
}

func TestAPageThatNeverEndsIsGivenUpWithTheReason(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		cancel(errors.New("out of time"))
		<-r.Context().Done()
	}))
	defer server.Close()
	f := newFixture(t)
	action, err := f.prepare("fetch", arguments{"url": server.URL})
	f.must(err)
	if _, err := action.Run(ctx, f.runtime); err == nil || !strings.HasSuffix(err.Error(), ": out of time") {
		t.Errorf("got %v", err)
	}
}
