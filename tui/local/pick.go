package local

import (
	"context"
	"errors"
	"os/exec"
	"strings"

	"kicode/tui/desktop"
)

// ErrNoDialog means that there is no window to choose files in, so the UI has to offer its own list.
var ErrNoDialog = errors.New("no file dialog is available")

const (
	dialogTitle = "Attach files"
	patterns    = "*.png *.jpg *.jpeg *.gif *.webp *.bmp *.wav *.mp3 *.PNG *.JPG"
)

// Pick opens the platform's file dialog at dir and waits. Cancelling it gives no paths and no error.
func Pick(ctx context.Context, dir string) ([]string, error) { return pickOn(ctx, desktop.Here(), dir) }

func pickOn(ctx context.Context, d desktop.Desktop, dir string) ([]string, error) {
	if d.Windows {
		if paths, err := pickOnWindows(ctx, d, dir); err == nil {
			return paths, nil
		}
	}
	var dialogs [][]string
	if d.Mac {
		dialogs = append(dialogs, []string{"osascript", "-e", `on run argv
activate
set chosen to choose file with prompt "` + dialogTitle + `" of type {"public.image", "public.audio"} default location (POSIX file (item 1 of argv)) with multiple selections allowed
set listed to ""
repeat with one in chosen
set listed to listed & POSIX path of one & linefeed
end repeat
return listed
end run`, dir})
	}
	if d.Wayland || d.X11 {
		dialogs = append(dialogs,
			[]string{"zenity", "--file-selection", "--multiple", "--separator=\n", "--title=" + dialogTitle,
				"--filename=" + dir + "/", "--file-filter=Images and audio | " + patterns},
			[]string{"kdialog", "--title", dialogTitle, "--multiple", "--separate-output", "--getopenfilename", dir, patterns})
	}
	for _, argv := range dialogs {
		listed, err := desktop.Output(ctx, argv...)
		if err == nil || cancelled(argv[0], err) {
			return lines(string(listed)), nil
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return nil, ErrNoDialog
}

// cancelled tells a closed dialog from one that never opened, though both exit with 1.
func cancelled(program string, err error) bool {
	if program == "osascript" {
		return strings.Contains(err.Error(), "(-128)")
	}
	exit, exited := errors.AsType[*exec.ExitError](err)
	return exited && exit.ExitCode() == 1 && !strings.Contains(err.Error(), "open display")
}

func pickOnWindows(ctx context.Context, d desktop.Desktop, dir string) ([]string, error) {
	listed, err := desktop.Evaluate(ctx, "$d = New-Object Windows.Forms.OpenFileDialog -Property @{Multiselect = $true; Title = '"+dialogTitle+
		"'; Filter = 'Images and audio|"+strings.ReplaceAll(patterns, " ", ";")+
		"'; InitialDirectory = "+desktop.FromBase64("'"+desktop.Encode(d.ToWindows(ctx, dir))+"'")+"}; "+
		// Without an owner that stays on top, the dialog opens behind the terminal.
		"if ($d.ShowDialog((New-Object Windows.Forms.Form -Property @{TopMost = $true})) -eq 'OK') { $result = $d.FileNames -join [char]10 }")
	paths := lines(string(listed))
	for i, path := range paths {
		paths[i] = d.FromWindows(ctx, path)
	}
	return paths, err
}

func lines(listed string) []string {
	return strings.FieldsFunc(listed, func(r rune) bool { return r == '\r' || r == '\n' })
}
