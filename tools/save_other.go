//go:build !linux && !darwin

package tools

import "os"

// copyIdentity always declines: on Windows only a change in place keeps a file's access list, streams and hard links.
func copyIdentity(_, _ *os.File) bool { return false }
