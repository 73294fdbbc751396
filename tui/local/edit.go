package local

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"kicode/agent"
	"kicode/sessions/disk"
)

// Edit runs the user's editor on some text, in dir and on this process's terminal, and returns what was saved.
func Edit(text, dir string) (string, error) {
	// The folder keeps the editor's swap and backup files private too.
	private, err := os.MkdirTemp("", "kicode-")
	if err != nil {
		return "", fmt.Errorf("cannot make a file for the editor: %w", err)
	}
	defer os.RemoveAll(private)
	path := filepath.Join(private, "prompt.md")
	if err := os.WriteFile(path, []byte(text), disk.PrivateFile); err != nil {
		return "", fmt.Errorf("cannot make a file for the editor: %w", err)
	}
	name, argv := editorCommand()
	// An editor that outlived us would fight the shell for the terminal.
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	cmd := exec.CommandContext(ctx, argv[0], append(argv[1:], path)...)
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, time.Second
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("%s failed (%w), so the prompt is as it was; VISUAL or EDITOR names the editor", name, err)
	}
	saved, err := disk.Read(path, agent.MaxPrompt)
	if err != nil {
		return "", fmt.Errorf("cannot read what %s saved, so the prompt is as it was: %w", name, err)
	}
	return strings.TrimRight(disk.Text(saved), "\r\n"), nil
}

// editorCommand reads the variable as git does: as a command line, such as "code --wait".
func editorCommand() (name string, argv []string) {
	name = cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")))
	if _, err := exec.LookPath(name); err == nil {
		return name, []string{name}
	}
	if runtime.GOOS != "windows" {
		name = cmp.Or(name, "vi")
		return name, []string{"sh", "-c", name + ` "$@"`, name}
	}
	if argv = words(name); argv == nil {
		return "notepad", []string{"notepad"}
	}
	return name, argv
}
