//go:build linux

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

func headlessWorkloads() []workload {
	brief := answer("Done.", 5, 0)
	reads := func(n int) []reply { return append(slices.Repeat([]reply{call("read", `{"path":"a.txt"}`)}, n), brief) }
	jobs := []struct {
		name    string
		replies []reply
	}{
		{"one answer", []reply{brief}},
		{"30 reads", reads(30)},
		{"300 reads", reads(300)},
		{"600 KB answer", []reply{answer(essay(600_000), 20, 0)}},
	}
	var all []workload
	for _, job := range jobs {
		for _, flag := range []string{"-p", "--json", "--acp"} {
			all = append(all, workload{flag + ", " + job.name, func(r *rig) []figure { return r.headless(flag, job.replies) }})
		}
	}
	return append(all, workload{"-p, turn 1,000", func(r *rig) []figure {
		r.headless("-p", reads(1000))
		var gaps []time.Duration
		for n := 990; n <= 1000; n++ {
			gaps = append(gaps, r.gap(n))
		}
		size := r.exchanges[1000].bytes
		return []figure{ms("turn 10", r.gap(10)), ms("turn 1,000", median(gaps)), {"its MB", float64(size) / 1e6}, ms("a bare POST of that", r.post(size))}
	}})
}

// post times the sending of size bytes on a warm connection.
func (r *rig) post(size int64) time.Duration {
	const times = 11
	body := bytes.Repeat([]byte("x"), int(size))
	r.play(slices.Repeat([]reply{func(http.ResponseWriter) {}}, times)...)
	var took []time.Duration
	for range times {
		began := time.Now()
		response, err := http.Post(r.server.URL+"/v1/chat/completions", "application/json", bytes.NewReader(body))
		check(err)
		check(response.Body.Close())
		took = append(took, time.Since(began))
	}
	return median(took)
}

func (r *rig) headless(flag string, replies []reply) []figure {
	check(os.WriteFile(filepath.Join(r.dir, "a.txt"), bytes.Repeat([]byte("one of the eighty lines of a.txt\n"), 80), 0o600))
	cmd := r.command(flag, "--yes")
	// The kernel's own figure for a child starts at its parent's, so the peak is read just before the last reply ends.
	var peak float64
	last := replies[len(replies)-1]
	started := make(chan int, 1)
	r.play(append(slices.Clone(replies[:len(replies)-1]), func(w http.ResponseWriter) {
		pid := <-started
		peak = procStatus(pid, "VmHWM")
		last(w)
	})...)
	in, out := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
	began := time.Now()
	check(cmd.Start())
	started <- cmd.Process.Pid
	var said []byte
	if flag == "--acp" {
		said = r.editorTurn(in, out)
	} else {
		must(io.WriteString(in, "go"))
	}
	check(in.Close())
	said = append(said, must(io.ReadAll(out))...)
	check(cmd.Wait())
	wall := time.Since(began)
	if !bytes.Contains(said, []byte(endMark)) {
		log.Panicf("%s gave no answer: %.300s", flag, said)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return []figure{ms("wall", wall), ms("CPU", cpuOf(cmd)), {"MB at the last request", peak}}
}

func cpuOf(cmd *exec.Cmd) time.Duration {
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// editorTurn plays an ACP client for one prompt, and returns all that it heard.
func (r *rig) editorTurn(in io.Writer, out io.Reader) (heard []byte) {
	lines := bufio.NewReader(out)
	request := func(id int, method, params string) (session string) {
		must(fmt.Fprintf(in, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", id, method, params))
		for {
			line := must(lines.ReadBytes('\n'))
			heard = append(heard, line...)
			var message struct{ Result struct{ SessionID string } }
			if strings.Contains(string(line[:min(len(line), 40)]), fmt.Sprintf(`"id":%d,`, id)) {
				check(json.Unmarshal(line, &message))
				return message.Result.SessionID
			}
		}
	}
	request(1, "initialize", `{"protocolVersion":1}`)
	session := request(2, "session/new", fmt.Sprintf(`{"cwd":%q,"mcpServers":[]}`, r.dir))
	request(3, "session/prompt", fmt.Sprintf(`{"sessionId":%q,"prompt":[{"type":"text","text":"go"}]}`, session))
	return heard
}
