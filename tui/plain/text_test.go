package plain

import (
	"strings"
	"testing"
)

func TestALongAsideIsCutBetweenCharacters(t *testing.T) {
	var out strings.Builder
	newTextOutput(Streams{Err: &out}).aside("x%s", strings.Repeat("上", 1000))
	if got := out.String(); !strings.HasSuffix(got, "上…\n") {
		t.Errorf("it ends in %q", got[len(got)-12:])
	}
}
