package shell

import (
	"os/exec"
	"strings"
	"syscall"
)

// keepQuoting hands cmd.exe its line as written, since it does not undo the usual escaping.
func (s Shell) keepQuoting(cmd *exec.Cmd) {
	if s.Name == "cmd" {
		cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: syscall.EscapeArg(s.Path) + " " + strings.Join(cmd.Args[1:], " ")}
	}
}
