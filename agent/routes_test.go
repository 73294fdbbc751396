package agent_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"kicode/agent"
	"kicode/agent/host"
	"kicode/agent/host/hosttest"
	"kicode/providers/mock/script"
	"kicode/sessions"
)

// The scripted endpoint itself fails the test on any history that is not valid.
func TestFiveHundredTurnsOverThreeUnreliableRoutes(t *testing.T) {
	const steps = 500
	windows := map[string]int{"m": 30_000, "spare": 12_000, "last": 20_000}
	finished := regexp.MustCompile(`step (\d+) is done`)
	var mu sync.Mutex
	random, faults, used := rand.New(rand.NewPCG(5, 0)), 0, map[string]int{}

	// The model keeps nothing in mind: it learns how far it has come from the history alone.
	p := hosttest.New(t, script.Func(func(request script.Request) script.Step {
		mu.Lock()
		defer mu.Unlock()
		step := 0
		for _, match := range finished.FindAllStringSubmatch(words(request), -1) {
			n, _ := strconv.Atoi(match[1])
			step = max(step, n)
		}
		command := fmt.Sprintf("echo %d >>steps.log; printf '%%0600d\\nstep %%d is done' 0 %[1]d", step+1)
		if window := windows[request.Model]; len(request.Body)/4 > window {
			return script.Error(400, fmt.Sprintf("This model's maximum context length is %d tokens.", window))
		}
		// Two faults in a row at most, so that the run never has to wait.
		if fault := random.IntN(14); fault < 5 && faults < 2 {
			faults++
			return []script.Step{script.Error(429, "slow down", "Retry-After", "0.01"), script.Error(503, "busy"), script.Drop(), script.Drop("half a"),
				script.Events(`{"choices":[{"delta":{"tool_calls":[{"id":"cut","function":{"name":"bash","arguments":` +
					strconv.Quote(args("command", command)) + `}}]},"finish_reason":"length"}]}`)}[fault]
		}
		faults = 0
		used[request.Model]++
		switch {
		case len(request.Tools) == 0:
			return script.Say(fmt.Sprintf("So far: step %d is done.", step))
		case step == steps:
			return done
		}
		return bash(command)
	}))
	p.Configure(`"maxTurns": 0, "fallbackModels": ["spare", "last"]`)
	r := open(t, p.Host(yes), host.Open{Unrecorded: true})
	r.send("count to 500")
	r.Wait()
	r.ends(agent.StopAnswered)

	var want strings.Builder
	for n := range steps {
		fmt.Fprintln(&want, n+1)
	}
	equal(t, "the steps that ran", p.Read("steps.log"), want.String())
	if len(used) != 3 || len(r.items(sessions.Summary)) == 0 {
		t.Errorf("the run was too easy: routes %v, %d compactions", used, len(r.items(sessions.Summary)))
	}
}
