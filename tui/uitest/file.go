package uitest

import "testing"

// GoldenFile compares text with one file, which the -update flag rewrites.
func GoldenFile(t *testing.T, path, got string) { compare(t, path, got) }
