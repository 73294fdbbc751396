//go:build linux

package main

import (
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// searchWorkloads time a tool's whole round, as the endpoint sees it, beside ripgrep if that is installed.
func searchWorkloads() []workload {
	search := func(name, tool, args string, ripgrep ...string) workload {
		return workload{name, func(r *rig) []figure {
			source := filepath.Join(strings.TrimSpace(string(must(exec.Command("go", "env", "GOROOT").Output()))), "src")
			r.play(call(tool, args), answer("Done.", 5, 0))
			check(r.command("--root", source, "go").Run())
			figures := []figure{ms("kicode", r.gap(1))}
			if rg := exec.Command("rg", append(ripgrep, "--hidden", ".")...); rg.Err == nil {
				rg.Dir, rg.Stdout = source, io.MultiWriter() // a pipe, as kicode's result goes to a socket
				began := time.Now()
				check(rg.Run())
				took := time.Since(began)
				figures = append(figures, ms("ripgrep", took), figure{"ratio", float64(r.gap(1)) / float64(took)})
			}
			return figures
		}}
	}
	grep := func(name, pattern string, ignoreCase bool) workload {
		return search("grep, "+name, "grep", fmt.Sprintf(`{"pattern":%q,"ignore_case":%t}`, pattern, ignoreCase),
			"-n", map[bool]string{false: "-s", true: "-i"}[ignoreCase], "-e", pattern)
	}
	return []workload{
		grep("literal", "ErrShortWrite", false),
		grep("case-insensitive", "deadline exceeded", true),
		grep("alternation", "ErrNoProgress|MaxIdleConns|tombstone", false),
		grep("regular expression", `func \(\w+ \*\w+\) Close\(\)`, false),
		search("glob", "glob", `{"pattern":"**/*_linux.go"}`, "--files", "-g", "**/*_linux.go"),
	}
}
