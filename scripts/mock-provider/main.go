// Command mock-provider serves the scripted demo endpoint on loopback until it
// is interrupted. MOCK_PORT moves it from 8787, and MOCK_TOOL picks the tool it calls.
package main

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"

	"kicode/providers/mock"
)

func main() {
	fmt.Fprintln(os.Stderr, "mock-provider:", serve(cmp.Or(os.Getenv("MOCK_PORT"), "8787"), os.Getenv("MOCK_TOOL")))
	os.Exit(1)
}

func serve(port, tool string) error {
	if err := mock.Check(tool); err != nil {
		return err
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return fmt.Errorf("MOCK_PORT is %q; use a port number, or 0 for any free one", port)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", port))
	if err != nil {
		return fmt.Errorf("%w; if an earlier mock-provider is still running, stop it or set MOCK_PORT", err)
	}
	fmt.Printf("Scripted demo endpoint at http://%s/v1. Ctrl+C stops it.\n", listener.Addr())
	return (&http.Server{Handler: mock.Handler(tool), ReadHeaderTimeout: time.Minute}).Serve(listener)
}
