package checkpoint

import (
	"path/filepath"
	"testing"
)

func TestAFileMovedInFromOutOfSightIsNotDeleted(t *testing.T) {
	outside := t.TempDir()
	p := newProject(t, "echo '*.db' >.gitignore; echo rows >data.db; echo x >own; mkdir "+outside+"/papers; echo text >"+outside+"/papers/thesis")
	if _, ok := birth(filepath.Join(p.dir, "own")); !ok {
		t.Skip("this file system keeps no times of birth")
	}
	p.sh("sleep 0.5") // a time of birth cannot be set
	changes := p.call("cp -p data.db copy; mv data.db backup; mv own renamed; echo y >>renamed; mv " + outside + "/papers .")
	why := " " + errMovedIn.Error()
	p.revert(changes, "left backup"+why+"; D copy +0 -1; A own +1 -0; left papers/thesis"+why+"; D renamed +0 -2")
	p.expect(p.sh("cat backup papers/thesis"), "rows\ntext\n")
}
