//go:build !linux && !darwin

package sandbox

import (
	"errors"
	"runtime"
)

func usable() error { return errors.New("kicode has no sandbox for " + runtime.GOOS) }

// launcher is never reached, since New fails first.
func (*Box) launcher(string) []string { return nil }
