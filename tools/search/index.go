package search

import (
	"encoding/binary"
	"slices"
	"strings"
	"unsafe"

	"kicode/sessions/disk"
)

const maxIndex = 256 << 20

// index is the sorted paths that a repository tracks. No ignore rule applies to them.
type index []string

// readIndex reads versions 2 to 4 of git's index, as far as they make sense.
// Starting git to ask would cost more than most walks.
func readIndex(file string, hashSize int) (paths index) {
	const header, stat, extended = 12, 40, 0x40
	data, _ := disk.Read(file, maxIndex)
	if len(data) < header || string(data[:4]) != "DIRC" {
		return nil
	}
	version, count := binary.BigEndian.Uint32(data[4:]), int(binary.BigEndian.Uint32(data[8:]))
	text, path := unsafe.String(&data[0], len(data)), "" // data is never written, and may be many megabytes
	paths = make(index, 0, min(max(count, 0), len(data)/stat))
	for at := header; len(paths) < count && at+stat+hashSize+4 < len(text); {
		start := at + stat + hashSize + 2
		if text[start-2]&extended != 0 {
			start += 2
		}
		shared := ""
		if version == 4 { // a path is the one before it, less some bytes and with a new end
			dropped := int(text[start] & 0x7f)
			for ; text[start] >= 0x80 && dropped <= len(path) && start+1 < len(text); start++ {
				dropped = (dropped+1)<<7 | int(text[start+1]&0x7f)
			}
			shared, start = path[:max(len(path)-dropped, 0)], start+1
		}
		end, _, _ := strings.Cut(text[start:], "\x00")
		if version == 4 {
			at = start + len(end) + 1
		} else {
			at += (start - at + len(end) + 8) &^ 7
		}
		path = shared + end
		paths = append(paths, path)
	}
	return paths
}

// holds reports whether a path is tracked, or is a folder with something tracked in it.
func (x index) holds(path string) bool {
	if _, found := slices.BinarySearch(x, path); found {
		return true
	}
	next, _ := slices.BinarySearch(x, path+"/")
	return next < len(x) && strings.HasPrefix(x[next], path+"/")
}
