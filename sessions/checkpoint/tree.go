package checkpoint

import (
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"kicode/sessions"
	"kicode/sessions/disk"
	"kicode/tools/search"
)

const treeFile = "tree"

// entry is a file, link or folder as a scan saw it.
type entry struct {
	path    string // relative, with slashes; the root is "."
	stat    search.Stat
	settled bool // while stat is the same, so is the rest
	state   sessions.FileState
	sum     digest
	// names are all that a folder held, sorted, ignored ones included. They tell
	// a file that was created from one that is no longer ignored.
	names  []string
	listed bool
}

// tree is a folder at one moment, by path. It is never changed once made.
type tree map[string]*entry

// hides reports whether name, which is not in the tree, may have existed out of its sight.
func (t tree) hides(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if parent := t[path.Dir(name)]; parent != nil {
			_, there := slices.BinarySearch(parent.names, path.Base(name))
			return there || parent.state.Mode.IsDir() && !parent.listed
		}
	}
	return true
}

// save writes the settled entries: eight numbers, the path, and a digest or a
// folder's names each, and then a checksum of the whole.
func (t tree) save(file string) error {
	var data []byte
	for _, e := range t {
		content := string(e.sum[:])
		if e.state.Mode.IsDir() {
			content = strings.Join(e.names, "/")
		}
		if !e.settled || e.state.Mode.IsDir() && !e.listed {
			continue
		}
		for _, n := range [...]uint64{
			uint64(e.stat.Mode), uint64(e.stat.Size), uint64(e.stat.Modified), uint64(e.stat.Changed), e.stat.Inode,
			uint64(e.state.Mode), uint64(len(e.path)), uint64(len(content)),
		} {
			data = binary.AppendUvarint(data, n)
		}
		data = append(append(data, e.path...), content...)
	}
	return disk.Replace(file, binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data)), disk.PrivateFile)
}

// loadTree returns an empty tree if the file is missing or damaged.
func loadTree(file string) tree {
	data, _ := os.ReadFile(file)
	end := len(data) - crc32.Size
	if end < 0 || crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]) {
		return tree{}
	}
	t := tree{}
	for data = data[:end]; len(data) > 0; {
		var n [8]uint64
		for i := range n {
			var size int
			if n[i], size = binary.Uvarint(data); size <= 0 {
				return tree{}
			}
			data = data[size:]
		}
		if n[6] > uint64(len(data)) || n[7] > uint64(len(data))-n[6] {
			return tree{}
		}
		e := &entry{
			path: string(data[:n[6]]), settled: true, listed: true, state: sessions.FileState{Mode: fs.FileMode(n[5])},
			stat: search.Stat{Mode: fs.FileMode(n[0]), Size: int64(n[1]), Modified: int64(n[2]), Changed: int64(n[3]), Inode: n[4]},
		}
		if content := data[n[6] : n[6]+n[7]]; e.state.Mode.IsDir() {
			e.names = strings.Split(string(content), "/")
		} else {
			copy(e.sum[:], content)
			e.state.Hash = hex.EncodeToString(content)
		}
		t[e.path], data = e, data[n[6]+n[7]:]
	}
	return t
}
