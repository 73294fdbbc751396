package tui

import (
	"testing"
	"time"
)

func TestOnlyAFloodIsPaintedLessOften(t *testing.T) {
	// A fifteenth of a second at 200 and at 1,000 tokens a second.
	if steady, flood := pace(13), pace(66); steady != time.Second/30 || flood != time.Second/15 {
		t.Errorf("got %v and %v", steady, flood)
	}
}
