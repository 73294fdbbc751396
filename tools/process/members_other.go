//go:build unix && !linux

package process

// members finds nobody without /proc, which leaves the signals to the group.
func members(int, string) []int { return nil }

func (p *Process) running() bool { return p.signal(0) }
