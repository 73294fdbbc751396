// Package desktop runs the platform's own programs for the clipboard and file dialogs.
package desktop

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

// Desktop says which window systems are within reach.
type Desktop struct {
	Mac, Windows, Wayland, X11 bool
	// WSL is Linux on Windows, whose programs it can run. Windows is then set too.
	WSL bool
	// Remote means that the user is at another machine. Nothing else is then set.
	Remote bool
}

// Here describes this process's desktop.
func Here() Desktop {
	if os.Getenv("SSH_CONNECTION") != "" || os.Getenv("SSH_TTY") != "" {
		return Desktop{Remote: true}
	}
	wsl := runtime.GOOS == "linux" && os.Getenv("WSL_DISTRO_NAME") != ""
	return Desktop{
		Mac: runtime.GOOS == "darwin", Windows: runtime.GOOS == "windows" || wsl, WSL: wsl,
		Wayland: os.Getenv("WAYLAND_DISPLAY") != "", X11: os.Getenv("DISPLAY") != "",
	}
}

// maxOutput holds an uncompressed picture of a large screen.
const maxOutput = 96 << 20

func command(ctx context.Context, argv []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.WaitDelay = time.Second
	if argv[0] == "pbcopy" || argv[0] == "pbpaste" {
		cmd.Env = append(os.Environ(), "LC_ALL=en_US.UTF-8") // else they may use MacRoman
	}
	return cmd
}

// Feed runs a program on input. Its output is not read, because xclip and
// wl-copy leave a child behind that would hold the pipe open.
func Feed(ctx context.Context, input string, argv ...string) error {
	cmd := command(ctx, argv)
	cmd.Stdin = strings.NewReader(input)
	return cmd.Run()
}

// Output runs a program and returns what it prints. An error includes its complaint.
func Output(ctx context.Context, argv ...string) ([]byte, error) {
	cmd := command(ctx, argv)
	var output, complaint bounded
	cmd.Stdout, cmd.Stderr = &output, &complaint
	err := cmd.Run()
	switch {
	case output.full:
		return nil, fmt.Errorf("%s gave more than %d MiB", argv[0], maxOutput>>20)
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%s did not answer: %w", argv[0], ctx.Err())
	case err != nil:
		return nil, fmt.Errorf("%s: %w %.200s", argv[0], err, strings.Join(strings.Fields(complaint.data.String()), " "))
	}
	return output.data.Bytes(), nil
}

type bounded struct {
	data bytes.Buffer
	full bool
}

func (b *bounded) Write(p []byte) (int, error) {
	if b.full = b.data.Len()+len(p) > maxOutput; b.full {
		return 0, io.ErrShortWrite
	}
	return b.data.Write(p)
}

// PowerShell is the command line for a script that may use Windows Forms.
func PowerShell(script string) []string {
	return []string{"powershell.exe", "-NoProfile", "-NonInteractive", "-STA", "-Command",
		"$ErrorActionPreference = 'Stop'; Add-Type -AssemblyName System.Windows.Forms; " + script}
}

// Text crosses to and from PowerShell as base64, which no code page or quoting rule can change.

// Encode prepares text for FromBase64.
func Encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// FromBase64 is the PowerShell expression that decodes another.
func FromBase64(expression string) string {
	return "([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String(" + expression + ")))"
}

// Evaluate runs a script and returns the text, or the bytes, that it leaves in $result.
func Evaluate(ctx context.Context, script string) ([]byte, error) {
	encoded, err := Output(ctx, PowerShell(script+"; if ($result -is [string]) { $result = [Text.Encoding]::UTF8.GetBytes($result) }; "+
		"if ($result) { [Console]::Out.Write([Convert]::ToBase64String($result)) }")...)
	if err != nil {
		return nil, err
	}
	return base64.StdEncoding.AppendDecode(nil, encoded)
}

// FromWindows turns a path that Windows gave into one that this process can open.
func (d Desktop) FromWindows(ctx context.Context, path string) string {
	return d.translate(ctx, "-u", path)
}

// ToWindows is the reverse of FromWindows.
func (d Desktop) ToWindows(ctx context.Context, path string) string {
	return d.translate(ctx, "-w", path)
}

func (d Desktop) translate(ctx context.Context, direction, path string) string {
	if d.WSL {
		if translated, err := Output(ctx, "wslpath", direction, path); err == nil {
			return strings.TrimRight(string(translated), "\r\n")
		}
	}
	return path
}
