//go:build linux

package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"kicode/providers/mock"
)

// endMark closes every answer. No interface draws it of its own accord.
const endMark = "Ω"

// reply writes the endpoint's answer to one request.
type reply func(http.ResponseWriter)

// exchange is one request as the endpoint saw it.
type exchange struct {
	bytes              int64
	received, answered time.Time
}

// rig is a home, a project and an endpoint.
type rig struct {
	binary, home, dir string
	server            *httptest.Server

	mu        sync.Mutex
	replies   []reply
	exchanges []exchange
}

func newRig(binary, scratch string) *rig {
	r := &rig{binary: binary, home: filepath.Join(scratch, "home"), dir: filepath.Join(scratch, "project")}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/chat/completions", r.serve)
	r.server = httptest.NewServer(routes)
	check(os.Mkdir(r.home, 0o700))
	check(os.Mkdir(r.dir, 0o700))
	settings := fmt.Sprintf(`{"model": "m", "baseUrl": "%s/v1", "maxTurns": 0, "compaction": {"enabled": false}}`, r.server.URL)
	check(os.WriteFile(filepath.Join(r.home, "kicode.json"), []byte(settings), 0o600))
	return r
}

func (r *rig) close() { r.server.Close() }

func (r *rig) play(replies ...reply) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.replies, r.exchanges = replies, nil
}

func (r *rig) serve(w http.ResponseWriter, request *http.Request) {
	size := must(io.Copy(io.Discard, request.Body))
	r.mu.Lock()
	defer r.mu.Unlock()
	e := exchange{bytes: size, received: time.Now()}
	r.replies[len(r.exchanges)](w)
	e.answered = time.Now()
	r.exchanges = append(r.exchanges, e)
}

// gap is kicode's time between the end of one reply and having sent request n.
func (r *rig) gap(n int) time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.exchanges[n].received.Sub(r.exchanges[n-1].answered)
}

func (r *rig) command(args ...string) *exec.Cmd {
	cmd := exec.Command(r.binary, args...)
	cmd.Dir = r.dir
	cmd.Env = []string{"HOME=" + r.home, "KICODE_HOME=" + r.home, "PATH=" + os.Getenv("PATH"), "TERM=xterm-256color", "COLORTERM=truecolor"}
	return cmd
}

func call(tool, args string) reply {
	return func(w http.ResponseWriter) {
		mock.Send(w, mock.CallEvent(0, tool, args), mock.Finish("tool_calls"), mock.Done)
	}
}

// answer streams text in pieces of a size, at a pace; zero is as fast as it can.
func answer(text string, size int, pace time.Duration) reply {
	return func(w http.ResponseWriter) {
		began := time.Now()
		for n := 0; n*size < len(text); n++ {
			time.Sleep(time.Until(began.Add(time.Duration(n) * pace)))
			mock.Send(w, mock.TextEvent(text[n*size:min((n+1)*size, len(text))]))
		}
		mock.Send(w, mock.TextEvent("\n\n"+endMark), mock.Finish("stop"), mock.Done)
	}
}

// essay is about size bytes of ASCII Markdown, with lists, tables and code.
func essay(size int) string {
	var text strings.Builder
	for n := 0; text.Len() < size; n++ {
		fmt.Fprintf(&text, "### Finding %d\n\nThe **cache** in `store%[1]d.py` is filled twice, once by the *loader* and once by its caller, "+
			"which doubles the time of a cold start.\n\n1. fill it in one place\n2. count the misses\n\n"+
			"| Run | Before | After |\n|---|--:|--:|\n| cold | 8%[1]d ms | 4%[1]d ms |\n\n"+
			"```python\ndef load%[1]d(key):\n    if key not in cache:\n        cache[key] = read(f\"{key}.json\")\n    return cache[key]\n```\n\n", n)
	}
	return text.String()
}

// procStatus reads a figure in kB, such as VmHWM, of a running process as MB.
func procStatus(pid int, field string) float64 {
	_, rest, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)))), field+":")
	var kB float64
	must(fmt.Sscan(rest, &kB))
	return kB * 1024 / 1e6
}
