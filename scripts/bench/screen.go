//go:build linux

package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/creack/pty"

	"kicode/providers"
	"kicode/sessions"
)

const promptBox = "UPLOAD"

func screenWorkloads() []workload {
	code := "```go\n" + strings.Repeat("\ttotal += weigh(items[next], \"gram\") // one more\n", 5000) + "```"
	backtracks := "```js\ns := \"" + strings.Repeat(`\`, 60) + "\n```\n"
	return []workload{
		{"UI, start and keys", typing},
		streaming("UI, 60 KB at 15 KB/s", answer(essay(60_000), 15, time.Millisecond)),
		streaming("UI, 600 KB at 150 KB/s", answer(essay(600_000), 150, time.Millisecond)),
		streaming("UI, 5,000 lines of code", answer(code, 100, time.Millisecond)),
		streaming("UI, a 10 MB line", answer(strings.Repeat("0123456789", 1<<20), 5000, time.Millisecond)),
		streaming("UI, code that defeats the lexer", answer(strings.Repeat(backtracks, 40), 20, 10*time.Millisecond)),
		{"UI, a 1 MB paste", pasting},
		{"UI, 10,000 messages, 50 MB", longSession},
		{"UI, 2,000 sessions", manySessions},
	}
}

func keyFigures(name string, took []time.Duration) []figure {
	return []figure{ms(name+" median", median(took)), ms(name+" worst", slices.Max(took))}
}

func typing(r *rig) []figure {
	t, first := r.open(promptBox)
	defer t.close()
	var keys []time.Duration
	for range 40 {
		keys = append(keys, t.key())
	}
	before := t.cpu()
	time.Sleep(time.Second)
	return append(keyFigures("key", keys), ms("first frame", first), ms("CPU in an idle second", t.cpu()-before),
		figure{"MB", procStatus(t.cmd.Process.Pid, "VmRSS")})
}

// streaming types all through an answer.
func streaming(name string, answer reply) workload {
	return workload{name, func(r *rig) []figure {
		r.play(answer)
		t, _ := r.open(promptBox)
		defer t.close()
		ended := t.watch(endMark)
		t.submit("go")
		var keys []time.Duration
		for len(ended) == 0 {
			time.Sleep(50 * time.Millisecond)
			keys = append(keys, t.key())
		}
		return append(keyFigures("key", keys), ms("CPU", t.cpu()), figure{"KB to the terminal", float64(t.written.Load()) / 1e3},
			figure{"peak MB", procStatus(t.cmd.Process.Pid, "VmHWM")})
	}}
}

func pasting(r *rig) []figure {
	t, _ := r.open(promptBox)
	defer t.close()
	pasted := t.press("\x1b[200~"+essay(1_000_000)+"\x1b[201~", "Pasted")
	return []figure{ms("through the terminal and drawn", pasted), ms("next key", t.key())}
}

// record stores sessions of some messages each, unless the rig has them.
func (r *rig) record(count, messages int, body string) {
	store := sessions.NewStore(r.home, r.dir)
	if len(must(store.List())) > 0 {
		return
	}
	for session := range count {
		log := store.Create("")
		for n := range messages / 2 {
			check(log.Append(&sessions.Item{Kind: sessions.Prompt, Message: &providers.Message{Role: providers.User, Text: fmt.Sprint("topic ", session, ".", n)}}))
			check(log.Append(&sessions.Item{Kind: sessions.Reply, Message: &providers.Message{Role: providers.Assistant, Text: body + "ψ"}}))
		}
		check(log.Close())
	}
}

func longSession(r *rig) []figure {
	r.record(1, 10_000, essay(9300))
	t, first := r.open("ψ", "--continue")
	defer t.close()
	var scrolls, resizes []time.Duration
	for n := range 30 {
		scrolls = append(scrolls, t.press("\x1b[5~", frameEnd))
		resizes = append(resizes, t.timed(frameEnd, func() { check(pty.Setsize(t.tty, &pty.Winsize{Cols: uint16(119 - n), Rows: 40})) }))
	}
	return slices.Concat([]figure{ms("transcript drawn", first)}, keyFigures("page up", scrolls), keyFigures("resize", resizes))
}

func manySessions(r *rig) []figure {
	r.record(2000, 4, essay(2000))
	t, first := r.open(promptBox)
	defer t.close()
	t.press("/sessions", frameEnd)
	time.Sleep(200 * time.Millisecond)
	// The bar shows only the newest few, so this title is the list's.
	return []figure{ms("first frame", first), ms("/sessions listed", t.press("\r", "1990.0"))}
}
