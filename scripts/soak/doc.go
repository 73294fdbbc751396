// Package soak puts the built program through crashes, broken disks and long runs.
// Its tests are short by default; the flags -kills and -turns make them long.
package soak
