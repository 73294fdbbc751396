package routes

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"kicode/providers"
	"kicode/providers/catalog"
	"kicode/providers/mock/script"
	"kicode/providers/secrets"
)

func (r *rig) report() string {
	var lines []string
	for _, row := range r.Health(r.Context(), nil) {
		lines = append(lines, row.String())
	}
	return strings.Join(lines, "\n")
}

func (r *rig) stored() string {
	data, _ := os.ReadFile(r.store.path)
	return string(data)
}

func TestFormatOneIsShownWorstFirst(t *testing.T) {
	run(t, nil, func(r *rig) {
		sample, err := os.ReadFile("../../testdata/formats/routes-1.json")
		r.must(err)
		r.must(os.WriteFile(r.store.path, sample, 0o600))
		want := "cedar @ api.example.com — broken · HTTP 502: bad gateway (2d 4h ago)\n" +
			"birch @ api.example.com — capped · out of quota: 0 of 50 requests left, resets in 1h 0m\n" +
			"alder @ api.example.com — healthy · last answered 4m 0s ago"
		if got := r.report(); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	})
}

func TestStateFollowsTheRecord(t *testing.T) {
	throttled := fail(providers.Throttled, 429, 30*second)
	for want, script := range map[string][]step{
		"healthy (in use)": {down, say}, "flaky": {down, say, down, say}, "broken": {say, down, down, down},
		"throttled": {throttled}, "capped": {fail(providers.OutOfQuota, 402, 0)},
	} {
		run(t, scripts{"a": script, "b": {say}}, func(r *rig) {
			c := r.Chain(routesOf("ab"), headless)
			for range script {
				_, err := c.Stream(r.Context(), providers.Request{}, r.emit)
				r.must(err)
			}
			r.holds(r.report(), "a @ api.example.com — "+want)
			if time.Sleep(30 * second); strings.Contains(r.report(), "throttled") {
				t.Error("still throttled")
			}
		})
	}
}

func TestProcessesKeepEachOthersRecords(t *testing.T) {
	run(t, scripts{"a": {down}, "b": {say}, "c": {say}}, func(r *rig) {
		other := r.newBook()
		r.answers(r.Chain(routesOf("ab"), headless), "ab", 0)
		r.answers(other.Chain(routesOf("ac"), headless), "ac", 0)
		r.must(other.Close())
		r.restart()
		r.holds(r.stored(), `"results": "--"`, `"b@`, `"c@`)
	})
}

func TestAnswersAreWrittenBehindAndOnlyWhenTheyAreNews(t *testing.T) {
	run(t, scripts{"a": {say}}, func(r *rig) {
		r.answers(r.Chain(routesOf("a"), headless), "a", 0)
		if r.stored() != "" {
			t.Error("a request waited for the disk")
		}
		time.Sleep(writeDelay)
		synctest.Wait()
		first := r.stored()
		r.restart()
		r.answers(r.Chain(routesOf("a"), headless), "a", 0)
		if r.restart(); first == "" || r.stored() != first {
			t.Errorf("first %q, then %q", first, r.stored())
		}
	})
}

func TestANewerFileIsKeptAndADamagedOneReplaced(t *testing.T) {
	for before, after := range map[string]string{`{"version":2,"routes":[]}`: `{"version":2,"routes":[]}`, `{"vers`: `"a@`} {
		run(t, scripts{"a": {say}}, func(r *rig) {
			r.must(os.WriteFile(r.store.path, []byte(before), 0o600))
			r.answers(r.Chain(routesOf("a"), headless), "a", 0)
			r.restart()
			r.holds(r.stored(), after)
		})
	}
}

func TestNothingLikeACredentialIsStored(t *testing.T) {
	run(t, nil, func(r *rig) {
		route := routesOf("a")[0]
		r.noteFailure(route, &providers.Error{Kind: providers.Unauthorized,
			Reason: "refused " + testKey + " Bearer hush2hush2 gsk_hush3hush3 token=hush4hush4 " + strings.Repeat("hush5", 8)})
		r.restart()
		if r.holds(r.stored(), "refused"); strings.Contains(r.stored(), "hush") {
			t.Error(r.stored())
		}
	})
}

func TestEachVendorsQuotaHeaders(t *testing.T) {
	now := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	for lines, want := range map[string]string{
		"x-ratelimit-limit=50 x-ratelimit-remaining=0 x-ratelimit-reset=1798765200000": "0 of 50 requests left, resets in 1h 0m",
		"x-ratelimit-limit-requests=1000 x-ratelimit-remaining-requests=900 x-ratelimit-limit-tokens=6000 " +
			"x-ratelimit-remaining-tokens=60 x-ratelimit-reset-tokens=2m59.56s": "60 of 6000 tokens left, resets in 3m 0s",
		"x-ratelimit-remaining-requests-day=0 x-ratelimit-reset-requests-day=7200.5 " +
			"x-ratelimit-remaining-tokens-minute=0 x-ratelimit-reset-tokens-minute=9": "0 requests left, resets in 2h 0m",
		"anthropic-ratelimit-tokens-remaining=5 anthropic-ratelimit-tokens-reset=2027-01-01T00:00:30Z": "5 tokens left, resets in 30s",
		"x-ratelimit-remaining=-1 x-ratelimit-remaining-tokens=many":                                   "",
	} {
		header := http.Header{}
		for line := range strings.FieldsSeq(lines) {
			name, value, _ := strings.Cut(line, "=")
			header.Set(name, value)
		}
		if got := readQuota(header, now).describe(now); got != want {
			t.Errorf("%s: got %q, want %q", lines, got, want)
		}
	}
}

func TestTheKeyIsAskedAboutOnceAndOnlyAtOpenRouter(t *testing.T) {
	requests := 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests++
		fmt.Fprint(w, `{"data":{"limit":10,"limit_remaining":3.2,"free_model_daily_requests":{"limit":50,"remaining":7}}}`)
	}))
	defer server.Close()
	book, endpoint := NewBook(t.TempDir(), &secrets.Keys{}, catalog.New(t.TempDir())), providers.Endpoint{BaseURL: server.URL, Key: testKey}
	if rows := book.Health(t.Context(), []providers.Endpoint{endpoint}); len(rows) != 0 || requests != 0 {
		t.Error(rows, requests)
	}
	book.keyReport(t.Context(), endpoint)
	report, _ := book.keyReport(t.Context(), endpoint)
	if requests != 1 || report.credit != "$3.20 of $10.00 left on the key" || report.free.Remaining != 7 || report.free.Reset.UTC().Hour() != 0 {
		t.Error(requests, report)
	}
}

func TestAFreeModelIsSkippedOnceItsKeyIsKnownToBeSpent(t *testing.T) {
	run(t, map[string][]step{"a:free": {say}, "b": {say}}, func(r *rig) {
		routes := routesOf("ab")
		routes[0].Model = "a:free"
		chain := r.Chain(routes, Options{})
		r.accounts[testKey] = keyReport{free: quota{"free requests", 50, 0, time.Now().Add(time.Hour)}, at: time.Now()}
		r.answers(chain, "b", 0)
		time.Sleep(time.Hour)
		if reply, err := r.send(chain, "a:free", 0); err != nil {
			r.Error(reply, err)
		}
	})
}

func TestLaterRunsKnowThatRepliesBeginInsideTheThinkTag(t *testing.T) {
	closing, plain := script.Say("Weigh it.\n", "</think>\n\ndone"), script.Say("do", "ne")
	route, home := script.Serve(t, closing, closing, plain, plain).Route("m"), t.TempDir()
	// What streams as the answer, piece by piece. The third run finds that the template has changed.
	for run, want := range []string{"Weigh it.\n|</think>\n\ndone|", "done|", "done|", "do|ne|"} {
		book, got := NewBook(home, &secrets.Keys{}, catalog.New(home)), ""
		_, err := book.Chain([]providers.Route{route}, Options{}).Stream(t.Context(), providers.Request{}, func(delta providers.Delta) {
			if delta.Kind == providers.DeltaText {
				got += delta.Text + "|"
			}
		})
		if err = errors.Join(err, book.Close()); got != want || err != nil {
			t.Errorf("run %d: got %q, %v; want %q", run+1, got, err, want)
		}
	}
}
