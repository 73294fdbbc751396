package plain

import (
	"fmt"
	"io"
	"path/filepath"

	"kicode/agent/config"
	"kicode/agent/host"
	"kicode/tui/text"
)

// Init records the settings in effect in the project's file.
func Init(h *host.Host, flags config.Flags, streams Streams) error {
	changed, err := config.Init(h.Home(), h.Root(), flags)
	if err != nil {
		return err
	}
	h.Refresh()
	Warn(h, streams.Err)
	outcome := "already records the settings in effect"
	if changed {
		outcome = "now records the settings in effect"
	}
	_, err = fmt.Fprintln(streams.Out, text.Clean(filepath.Join(h.Root(), config.FileName)), outcome)
	return err
}

// Trust accepts what the project's file now says, and shows what that was.
func Trust(h *host.Host, streams Streams) error {
	defer Warn(h, streams.Err)
	untrusted := h.Config().Untrusted
	if untrusted == nil {
		_, err := fmt.Fprintln(streams.Out, "nothing here is waiting to be trusted")
		return err
	}
	if err := h.Trust(untrusted); err != nil {
		return err
	}
	_, err := fmt.Fprintln(streams.Out, text.Clean(fmt.Sprintf("%s is trusted until this changes:\n%s", untrusted.Path, untrusted.Text)))
	return err
}

// Warn writes what was wrong with the settings, for commands that open no session.
func Warn(h *host.Host, w io.Writer) {
	for _, warning := range h.Config().Warnings {
		fmt.Fprintln(w, "kicode:", text.Clean(warning))
	}
}
