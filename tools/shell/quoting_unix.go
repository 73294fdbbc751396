//go:build unix

package shell

import "os/exec"

// keepQuoting has nothing to do where arguments are passed as a list.
func (Shell) keepQuoting(*exec.Cmd) {}
