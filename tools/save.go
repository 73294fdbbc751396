package tools

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// errIdentity means that a new file could not be made the same file as the old to other programs.
var errIdentity = errors.New("the file cannot be replaced")

// createFile makes a file and its folders, and leaves no part of a file behind if it fails.
func createFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = cmp.Or(err, file.Close()); err != nil {
		_ = os.Remove(path)
	}
	return err
}

// replaceFile saves data over a file that holds old. No failure leaves the file cut short.
func replaceFile(path string, old, data []byte) error {
	// A rename alone would also replace a file that the user may not write.
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if err = swapIn(file, data); errors.Is(err, errIdentity) {
		err = overwrite(file, old, data)
	}
	return cmp.Or(err, file.Close())
}

// swapIn renames a finished copy over the original, which changes it all at once or not at all.
func swapIn(original *os.File, data []byte) error {
	temp, err := os.CreateTemp(filepath.Dir(original.Name()), ".kicode-*")
	if errors.Is(err, fs.ErrPermission) {
		return errIdentity
	} else if err != nil {
		return err
	}
	if copyIdentity(original, temp) {
		_, err = temp.Write(data)
		err = cmp.Or(err, temp.Sync())
	} else {
		err = errIdentity
	}
	if err = cmp.Or(err, temp.Close()); err == nil && os.Rename(temp.Name(), original.Name()) != nil {
		err = errIdentity // as for a file mounted into a container
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return err
}

// overwrite changes a file in place. It grows first, so that a full disk is met while the old content is whole.
func overwrite(file *os.File, old, data []byte) error {
	shared := min(len(old), len(data))
	_, err := file.WriteAt(data[shared:], int64(shared))
	if err == nil {
		if _, err = file.WriteAt(data[:shared], 0); err != nil {
			_, _ = file.WriteAt(old, 0)
		}
	}
	if err != nil {
		_ = file.Truncate(int64(len(old)))
		return err
	}
	return cmp.Or(file.Truncate(int64(len(data))), file.Sync())
}
