//go:build !linux

package sandbox

import "os/exec"

// ReadOnly starts a command as usual, since only Linux has Landlock.
func ReadOnly(string) func(*exec.Cmd) error { return (*exec.Cmd).Start }

// hostSockets has nothing to list: Seatbelt refuses sockets by rule.
func hostSockets() []string { return nil }
