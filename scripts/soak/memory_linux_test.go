package soak

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"kicode/agent/host/hosttest"
	"kicode/providers/mock/script"
)

var turns = flag.Int("turns", 400, "how many model turns the long run takes")

func TestMemoryStaysFlatOverALongRun(t *testing.T) {
	p := hosttest.New(t, script.Say("done"))
	p.Configure(`"maxTurns": 0, "compaction": {"contextTokens": 32000}`)
	p.Write("big.txt", strings.Repeat("a line of a file that is read again and again\n", 100))
	cmd := command(t, p, "--continue", "go")
	var mu sync.Mutex
	var resident []int // in kB, at each tenth of the run
	turn, summaries := 0, 0
	p.Play(script.Func(func(request script.Request) script.Step {
		mu.Lock()
		defer mu.Unlock()
		if len(request.Tools) == 0 {
			summaries++
			return script.Say("a summary")
		}
		if turn++; turn%(*turns/10) == 0 {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			_, line, _ := strings.Cut(string(status), "VmRSS:")
			resident = append(resident, 0)
			if _, err := fmt.Sscan(line, &resident[len(resident)-1]); err != nil {
				t.Error(err)
			}
		}
		if turn == *turns {
			return script.Say("done")
		}
		return script.Call("read", fmt.Sprintf(`{"path":"big.txt","why":%q}`, strings.Repeat("words that only a summary drops ", 20)))
	}))
	mu.Lock()
	err := cmd.Start()
	mu.Unlock()
	if err == nil {
		err = cmd.Wait()
	}
	if err != nil {
		t.Fatal(err)
	}
	mu.Lock()
	defer mu.Unlock()
	t.Logf("%d turns, %d summaries; resident kB by tenths: %v", turn, summaries, resident)
	if early, late := resident[2], resident[9]; summaries == 0 || late > early*5/4 {
		t.Errorf("memory went from %d kB to %d kB, with %d summaries", early, late, summaries)
	}
}
