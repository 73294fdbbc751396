package routes

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"kicode/providers"
	"kicode/providers/wire"
)

type scripts = map[string][]step

const second = time.Second

var (
	down     = fail(providers.ServerFault, 503, 0)
	headless = Options{MaxWait: 5 * time.Minute}
)

func capped(d time.Duration) step { return fail(providers.OutOfQuota, 429, d) }

func TestAFailureGoesToTheNextRouteAtOnce(t *testing.T) {
	for _, first := range []step{
		down, fail(providers.OutOfQuota, 402, 0), fail(providers.NotFound, 404, 0), fail(providers.Throttled, 429, 3*second),
		fail(providers.OutOfQuota, 413, 0), fail(providers.Unreachable, 0, 0),
	} {
		run(t, scripts{"a": {first}, "b": {say}}, func(r *rig) {
			r.answers(r.Chain(routesOf("aab"), headless), "ab", 0)
			r.noted(1, "b @ api.example.com is answering", "a @ api.example.com", "[redacted key]")
		})
	}
}

func TestARefusedKeyOrRequestIsNotRoutedAround(t *testing.T) {
	run(t, scripts{"a": {fail(providers.Unauthorized, 401, 0), fail(providers.Rejected, 400, 0)}, "b": {say}}, func(r *rig) {
		c := r.Chain(routesOf("ab"), headless)
		r.fails(c, "a", 0, "401", "check the key in KEY")
		r.fails(c, "a", 0, "400")
	})
}

func TestTheLastRouteIsRetriedAndReportedWithinTwentySeconds(t *testing.T) {
	for name, c := range map[string]struct {
		b     step
		asked string
		took  time.Duration
	}{
		"refusing":           {down, "abbbbbb", 15500 * time.Millisecond},
		"slow to fail":       {slowly(15*second, down), "ab", 15 * second},
		"missing, so a does": {fail(providers.NotFound, 404, 0), "abaaaaa", 15500 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, scripts{"a": {down}, "b": {c.b}}, func(r *rig) {
				r.fails(r.Chain(routesOf("ab"), headless), c.asked, c.took, "a @ ", "b @ ")
			})
		})
	}
}

func TestAnEndpointThatAlwaysAsksForOneSecondIsDown(t *testing.T) {
	run(t, scripts{"a": {fail(providers.Throttled, 429, second)}}, func(r *rig) {
		r.fails(r.Chain(routesOf("a"), headless), "aaaaaa", 16*second, "429")
	})
}

func TestAConnectionThatHungGetsASecondTry(t *testing.T) {
	run(t, scripts{"a": {slowly(5*time.Minute, down), say}}, func(r *rig) {
		r.answers(r.Chain(routesOf("a"), headless), "aa", 5*time.Minute+firstBackoff)
	})
}

func TestRetryAfterIsHonoured(t *testing.T) {
	run(t, scripts{"a": {fail(providers.Throttled, 429, 3*second), say}}, func(r *rig) {
		r.answers(r.Chain(routesOf("a"), headless), "aa", 3*second)
		r.noted(1, "retrying in 3s")
	})
}

func TestACappedRouteIsSkippedUntilItResets(t *testing.T) {
	run(t, scripts{"a": {capped(time.Hour), say}, "b": {say}}, func(r *rig) {
		c := r.Chain(routesOf("ab"), headless)
		r.answers(c, "ab", 0)
		r.answers(c, "b", 0)
		r.noted(0)
		r.restart()
		c = r.Chain(routesOf("ab"), headless)
		r.answers(c, "b", 0)
		r.noted(1, "back in 1h 0m")
		time.Sleep(time.Hour)
		r.answers(c, "a", 0)
		r.noted(1, "back on a")
	})
}

func TestACapBelongsToItsKey(t *testing.T) {
	run(t, scripts{"a": {capped(time.Hour), say}, "b": {say}}, func(r *rig) {
		routes := routesOf("ab")
		r.answers(r.Chain(routes, headless), "ab", 0)
		routes[0].Key = "another"
		r.answers(r.Chain(routes, headless), "a", 0)
	})
}

func TestTheLastAllowedRequestCapsTheRoute(t *testing.T) {
	last := func(opts wire.Options, req providers.Request, emit func(providers.Delta)) (providers.Reply, error) {
		reply, err := say(opts, req, emit)
		reply.Header = http.Header{"X-Ratelimit-Remaining-Requests": {"0"}, "X-Ratelimit-Reset-Requests": {"2h"}}
		return reply, err
	}
	run(t, scripts{"a": {last}, "b": {say}}, func(r *rig) {
		c := r.Chain(routesOf("ab"), headless)
		r.answers(c, "a", 0)
		r.answers(c, "b", 0)
	})
}

func TestWhenAllAreCappedThereIsOneWait(t *testing.T) {
	run(t, scripts{"a": {capped(2 * time.Hour)}, "b": {capped(time.Hour), say}}, func(r *rig) {
		until := time.Now().Add(time.Hour)
		r.answers(r.Chain(routesOf("ab"), Options{}), "abb", time.Hour)
		if len(r.waits) != 1 || !r.waits[0].Equal(until) {
			t.Errorf("waits: %v", r.waits)
		}
	})
}

func TestAWaitCanBeCancelled(t *testing.T) {
	run(t, scripts{"a": {capped(time.Hour)}}, func(r *rig) {
		ctx, cancel := context.WithCancel(r.Context())
		time.AfterFunc(second, cancel)
		if _, err := r.Chain(routesOf("a"), Options{}).Stream(ctx, providers.Request{}, r.emit); !errors.Is(err, context.Canceled) || r.asked != "a" {
			t.Error(err, r.asked)
		}
	})
}

func TestMaxWaitNamesTheResetAndBoundsTheTotal(t *testing.T) {
	run(t, scripts{"a": {capped(time.Hour), say}, "b": {capped(2 * time.Minute)}}, func(r *rig) {
		r.fails(r.Chain(routesOf("a"), headless), "a", 0, time.Now().Add(time.Hour).Format("15:04"), "in 1h 0m")
		r.answers(r.Chain(routesOf("a"), headless), "a", 0) // credit was added
		r.fails(r.Chain(routesOf("b"), headless), "bbb", 4*time.Minute, "in 2m 0s")
	})
}

func TestARequestTooLargeForThePlanIsNeitherAwaitedNorHeldAgainstTheRoute(t *testing.T) {
	run(t, scripts{"a": {fail(providers.OutOfQuota, 413, 30*second), say}, "b": {say}}, func(r *rig) {
		r.fails(r.Chain(routesOf("a"), Options{}), "a", 0, "413")
		r.answers(r.Chain(routesOf("ab"), Options{}), "a", 0)
	})
}

func TestABrokenRecordNeverStopsARoute(t *testing.T) {
	run(t, scripts{"a": {down, down, down, down, say}, "b": {say}}, func(r *rig) {
		c := r.Chain(routesOf("ab"), headless)
		for range 4 {
			r.answers(c, "ab", 0)
		}
		r.answers(c, "a", 0)
	})
}

func TestARouteThatIsSlowToFailRestsBriefly(t *testing.T) {
	run(t, scripts{"a": {slowly(10*second, down), say}, "b": {say}}, func(r *rig) {
		c := r.Chain(routesOf("ab"), headless)
		r.answers(c, "ab", 10*second)
		r.answers(c, "b", 0)
		time.Sleep(slowRest)
		r.answers(c, "a", 0)
	})
}

func TestABrokenReplyIsCarriedOnByTheSameRoute(t *testing.T) {
	breaks := func(_ wire.Options, _ providers.Request, emit func(providers.Delta)) (providers.Reply, error) {
		emit(providers.Delta{Text: "Sail"})
		return providers.Reply{Message: providers.Message{Text: "Sail"}}, &providers.Error{Kind: providers.Unreachable, Reason: "reset"}
	}
	run(t, scripts{"a": {down, say}, "b": {breaks, say}, "c": {say}}, func(r *rig) {
		c := r.Chain(routesOf("abc"), headless)
		if reply, err := r.send(c, "ab", 0); err != nil || reply.Finish != providers.Broken || reply.Message.Text != "Sail" {
			t.Error(reply, err)
		}
		r.answers(c, "b", 0)
		r.answers(c, "a", 0)
	})
}

func TestAFixIsAppliedAndRemembered(t *testing.T) {
	picky := func(opts wire.Options, req providers.Request, emit func(providers.Delta)) (providers.Reply, error) {
		if !slices.Contains(opts.Fixes, wire.NoEffort) {
			return providers.Reply{}, &providers.Error{Kind: providers.Rejected, Status: 400, Reason: "reasoning_effort is not supported"}
		}
		return say(opts, req, emit)
	}
	run(t, scripts{"a": {picky}}, func(r *rig) {
		r.answers(r.Chain(routesOf("a"), headless), "aa", 0)
		r.noted(1, "reasoning")
		r.restart()
		r.answers(r.Chain(routesOf("a"), headless), "a", 0)
		time.Sleep(fixLifetime + second)
		r.answers(r.Chain(routesOf("a"), headless), "aa", 0)
	})
}

func TestAFixThatCuredNothingIsNotKept(t *testing.T) {
	for _, reason := range []string{"invalid image in message 3", "reasoning_effort is not supported", "invalid audio"} {
		refuse := func(wire.Options, providers.Request, func(providers.Delta)) (providers.Reply, error) {
			return providers.Reply{}, &providers.Error{Kind: providers.Rejected, Status: 400, Reason: reason}
		}
		unfixed := func(opts wire.Options, req providers.Request, emit func(providers.Delta)) (providers.Reply, error) {
			if len(opts.Fixes) > 0 {
				t.Errorf("after %q, requests still have %v", reason, opts.Fixes)
			}
			return say(opts, req, emit)
		}
		run(t, scripts{"a": {refuse, refuse, unfixed}}, func(r *rig) {
			c := r.Chain(routesOf("a"), headless)
			r.fails(c, "aa", 0, reason)
			r.answers(c, "a", 0)
			r.restart()
			r.answers(r.Chain(routesOf("a"), headless), "a", 0)
		})
	}
}

func TestAChatRouteCanMoveToResponses(t *testing.T) {
	refuse := func(wire.Options, providers.Request, func(providers.Delta)) (providers.Reply, error) {
		return providers.Reply{}, &providers.Error{Kind: providers.Rejected, Status: 400, Reason: "only supported in v1/responses"}
	}
	for _, declared := range []providers.API{"", providers.Chat} {
		run(t, scripts{"chat": {refuse}, "responses": {say}}, func(r *rig) {
			r.open = func(route providers.Route, opts wire.Options) providers.Model {
				return scripted{r, string(route.API), opts}
			}
			routes := routesOf("a")
			routes[0].API = declared
			if _, err := r.send(r.Chain(routes, headless), "chatresponses", 0); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestAnOverflowTeachesTheWindow(t *testing.T) {
	full := func(wire.Options, providers.Request, func(providers.Delta)) (providers.Reply, error) {
		return providers.Reply{}, &providers.Error{Kind: providers.Overflow, Status: 400, Window: 8192}
	}
	run(t, scripts{"a": {down}, "b": {full}}, func(r *rig) {
		c := r.Chain(routesOf("ab"), headless)
		if before := c.Window(); before != defaultWindow {
			t.Error(before)
		}
		if _, err := r.send(c, "ab", 0); err.Kind != providers.Overflow || err.Window != 8192 || c.Window() != 8192 {
			t.Error(err, c.Window())
		}
		r.restart()
		if learned, set := r.Chain(routesOf("b"), headless).Window(), r.Chain(routesOf("b"), Options{Window: 64000}).Window(); learned != 8192 || set != 64000 {
			t.Error(learned, set)
		}
		r.asked = ""
		_, err := r.Chain(routesOf("ab"), headless).Stream(r.Context(), providers.Request{System: strings.Repeat("word", 9000)}, r.emit)
		if failed, _ := errors.AsType[*providers.Error](err); failed == nil || failed.Window != 8192 || r.asked != "a" {
			t.Error("a request too large for the backup was sent to it:", err, r.asked)
		}
	})
}

func TestEveryRequestEndsOverRoutesThatFailAtRandom(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	steps := []step{say, say, down, slowly(6*second, down), capped(time.Hour), capped(0), fail(providers.Throttled, 429, 2*second), fail(providers.Throttled, 429, 0)}
	erratic := []step{func(opts wire.Options, req providers.Request, emit func(providers.Delta)) (providers.Reply, error) {
		return steps[random.IntN(len(steps))](opts, req, emit)
	}}
	run(t, scripts{"a": erratic, "b": erratic, "c": erratic}, func(r *rig) {
		r.store.path = r.home // a folder: routing must also work when nothing can be stored
		c, answers := r.Chain(routesOf("abc"), Options{}), 0
		for range 500 {
			r.asked = ""
			reply, err := c.Stream(r.Context(), providers.Request{}, r.emit)
			if _, typed := errors.AsType[*providers.Error](err); err != nil && !typed || len(r.asked) > 30 {
				t.Fatal(err, r.asked)
			}
			if reply.Message.Text == "done" {
				answers++
			}
		}
		if _ = r.Close(); answers < 400 {
			t.Errorf("%d answers", answers)
		}
	})
}

func TestARouteThatTwiceBringsNothingGivesWayForOneRequest(t *testing.T) {
	for _, finish := range []providers.Finish{providers.Finished, providers.Broken} {
		nothing := func(wire.Options, providers.Request, func(providers.Delta)) (providers.Reply, error) {
			return providers.Reply{Finish: finish}, nil
		}
		run(t, map[string][]step{"a": {nothing}, "b": {say}}, func(r *rig) {
			chain := r.Chain(routesOf("ab"), Options{})
			for asked := range strings.SplitSeq("aaba", "") {
				r.answers(chain, asked, 0)
			}
		})
	}
}

func TestImagesThatAreTooManyBytesLeaveTheWindowAlone(t *testing.T) {
	run(t, map[string][]step{"a": {fail(providers.Overflow, 413, 0)}}, func(r *rig) {
		chain := r.Chain(routesOf("a"), Options{})
		req := providers.Request{Messages: []*providers.Message{{Media: make([]providers.Media, 6)}}}
		if _, err := chain.Stream(r.Context(), req, r.emit); err == nil || chain.Window() != defaultWindow {
			r.Error(err, chain.Window())
		}
	})
}
