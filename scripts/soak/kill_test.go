package soak

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"kicode/agent/host/hosttest"
	"kicode/providers/mock"
	"kicode/providers/mock/script"
)

var kills = flag.Int("kills", 20, "how many times to kill the program")

const killsASession = 20

// TestKilledAtRandom holds the program to what it has printed: a call or a
// result is printed only once it is stored, and words must be stored within a second.
func TestKilledAtRandom(t *testing.T) {
	for session := range (*kills + killsASession - 1) / killsASession {
		t.Run(fmt.Sprint("seed", session), func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(session), 9))
			p := hosttest.New(t, script.Say("done"))
			p.Configure(`"maxTurns": 0, "compaction": {"enabled": false}`)
			var promised []string
			var serial atomic.Int64
			for kill := range killsASession {
				// Most kills land in start-up or among calls; one a session lands in a long answer.
				delay := time.Duration(random.Int64N(int64(80 * time.Millisecond)))
				if p.Play(script.Func(func(script.Request) script.Step { return busy(serial.Add(1)) })); kill == session%killsASession {
					delay += 1300 * time.Millisecond
					p.Play(endlessAnswer)
				}
				promised = append(promised, killAfter(t, p, delay)...)

				p.Play(script.Say("done"))
				if status, said := run(t, command(t, p, "--continue", "are you there")); status != 0 {
					t.Fatalf("after kill %d the session does not resume: %s", kill, said)
				}
				history := string(p.Last().Body)
				if i := slices.IndexFunc(promised, func(text string) bool { return !strings.Contains(history, text) }); i >= 0 {
					t.Fatalf("after kill %d, %q is lost", kill, promised[i])
				}
			}
			ran := strings.Fields(p.Read("ran.log"))
			if slices.Sort(ran); len(slices.Compact(slices.Clone(ran))) != len(ran) {
				t.Errorf("a command ran twice: %v", ran)
			}
		})
	}
}

func busy(n int64) script.Step {
	return script.Call("write", fmt.Sprintf(`{"path":"file%d","content":"text"}`, n),
		"bash", fmt.Sprintf(`{"command":"echo %d >>ran.log; echo output$((%[1]d))end"}`, n))
}

// endlessAnswer is paced like a model, since what it tests is a promise about time.
func endlessAnswer(w http.ResponseWriter, request script.Request) {
	pace := time.NewTicker(10 * time.Millisecond)
	defer pace.Stop()
	for n := 0; ; n++ {
		select {
		case <-pace.C:
			mock.Send(w, mock.TextEvent(fmt.Sprintf("word%d ", n)))
		case <-request.HTTP.Context().Done():
			return
		}
	}
}

// killAfter returns the texts that the killed run must have stored.
func killAfter(t *testing.T, p *hosttest.Project, delay time.Duration) (promised []string) {
	cmd := command(t, p, "--json", "--yes", "--continue", "work")
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	surelyStored := time.Now().Add(delay - time.Second)
	time.AfterFunc(delay, func() { _ = cmd.Process.Kill() })
	for lines := bufio.NewScanner(out); lines.Scan(); {
		var event struct{ Type, ID, Name, Text string }
		switch err := json.Unmarshal(lines.Bytes(), &event); {
		case err != nil: // cut by the kill
		case event.Type == "tool_call":
			promised = append(promised, event.ID)
		case event.Type == "tool_result" && event.Name == "bash", event.Type == "text" && time.Now().Before(surelyStored):
			promised = append(promised, event.Text)
		}
	}
	if cmd.Wait() == nil {
		t.Fatal("the run ended by itself")
	}
	return promised
}
