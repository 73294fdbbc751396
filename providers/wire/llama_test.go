package wire_test

import (
	"bufio"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"kicode/providers"
	"kicode/providers/wire"
	"kicode/tools/verify"
)

// startLlama serves the tiny model on loopback until the test ends.
func startLlama(t *testing.T) providers.Route {
	binary := os.Getenv("KICODE_LLAMA_SERVER")
	if binary == "" {
		t.Skip("set KICODE_LLAMA_SERVER to the path of llama-server")
	}
	model := filepath.Join(t.TempDir(), "tiny.gguf")
	if out, err := exec.Command("go", "run", "kicode/scripts/tiny-gguf", model).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_, port, _ := net.SplitHostPort(free.Addr().String())
	free.Close()
	server := exec.CommandContext(t.Context(), binary, "-m", model, "--jinja", "--host", "127.0.0.1", "--port", port, "-c", "4096", "-np", "1", "-t", "1")
	log, err := server.StderrPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	var said strings.Builder
	for lines := bufio.NewScanner(log); lines.Scan(); said.WriteString(lines.Text() + "\n") {
		if strings.Contains(lines.Text(), "listening on") && strings.Contains(said.String(), "model loaded") {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return providers.Route{BaseURL: "http://127.0.0.1:" + port + "/v1", Model: "tiny"}
		}
	}
	t.Fatalf("llama-server ended:\n%s", said.String())
	return providers.Route{}
}

func TestAgainstLlamaServer(t *testing.T) {
	route := startLlama(t)
	eachFormat(t, func(t *testing.T, f format) {
		first := answer(t, f.new(route, wire.Options{}), history(user("go")))
		if verify.Equal(t, callsOf(first), []string{`read {"path":"hello.txt"}`}); t.Failed() {
			return
		}
		result := &providers.Message{Role: providers.Tool, CallID: first.Message.Calls[0].ID, Text: "hello"}
		eachFormat(t, func(t *testing.T, next format) {
			req := history(user("go"), &first.Message, result)
			req.Effort = "low"
			second := answer(t, next.new(route, wire.Options{}), req)
			verify.Equal(t, second.Message.Text, "The file was read.")
			if u := second.Usage; u.Input <= first.Usage.Input || u.Cached == 0 || u.Output == 0 {
				t.Errorf("usage went from %+v to %+v", first.Usage, u)
			}
		})
		t.Run("overflow", func(t *testing.T) {
			_, err := ask(t, f.new(route, wire.Options{}), history(user(strings.Repeat("x", 5000))))
			verify.Equal(t, failure(t, err, providers.Overflow).Window, 4096)
		})
		t.Run("cap", func(t *testing.T) {
			reply := answer(t, f.new(route, wire.Options{MaxOutput: 4}), history(user("go")))
			if f.name == "responses" && len(reply.Message.Calls) == 1 { // there the server calls a capped reply complete
				verify.Equal(t, reply.Message.Calls[0].Problem != "", true)
				return
			}
			verify.Equal(t, append(callsOf(reply), string(reply.Finish)), []string{"cut_off"})
		})
		t.Run("image", func(t *testing.T) {
			message := user("see")
			message.Media = []providers.Media{{Type: "image/png", Data: []byte("png")}}
			_, err := ask(t, f.new(route, wire.Options{}), history(message))
			fix, _, _ := wire.FixFor(err, nil)
			verify.Equal(t, fix, wire.NoImages)
			answer(t, f.new(route, wire.Options{Fixes: []wire.Fix{fix}}), history(message))
		})
	})
}
