package sandbox

import (
	"fmt"
	"os/exec"
	"strings"
	"sync"
)

const seatbelt = "/usr/bin/sandbox-exec"

// baseProfile denies what it does not name. macOS has no private loopback, so
// allowing local ports also opens the host's own local servers.
const baseProfile = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read* ipc-posix-sem ipc-posix-shm pseudo-tty user-preference-read)
(allow signal process-info* (target same-sandbox))
(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (literal "/dev/ptmx") (subpath "/dev/fd"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.bsd.dirhelper")
  (global-name "com.apple.system.logger") (global-name "com.apple.system.notification_center"))
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
`

// usable tries Seatbelt, which does not work inside another sandbox.
var usable = sync.OnceValue(func() error {
	if output, err := exec.Command(seatbelt, "-p", baseProfile, "/usr/bin/true").CombinedOutput(); err != nil {
		return fmt.Errorf("sandbox-exec cannot run here (%w: %.200s)", err, strings.TrimSpace(string(output)))
	}
	return nil
})

// launcher passes paths as parameters, so that no name can become part of the profile. Later rules win.
func (b *Box) launcher(string) []string {
	arguments, profile := []string{seatbelt}, []byte(baseProfile)
	rule := func(text, path string) {
		name := fmt.Sprintf("P%d", len(arguments))
		arguments = append(arguments, "-D", name+"="+path)
		profile = append(append(profile, strings.ReplaceAll(text, "PATH", `(param "`+name+`")`)...), '\n')
	}
	for _, m := range b.mounts {
		switch m.access {
		case writable, pinned:
			rule("(allow file-read* file-write* (subpath PATH)) (deny file-write-unlink (literal PATH))", m.path)
		case readable:
			rule("(allow file-read* (subpath PATH)) (deny file-write* (subpath PATH))", m.path)
		case hidden:
			rule("(deny file-read* file-write* (subpath PATH)) (allow file-read-metadata (subpath PATH))", m.path)
		}
	}
	for _, g := range b.guards {
		rule("(deny file-write* (literal PATH))", g.path)
	}
	return append(arguments, "-p", string(profile))
}
