//go:build !linux

package checkpoint

// birth is of no use where a walk reports no inodes to go with it.
func birth(string) (int64, bool) { return 0, false }
