package markdown

import (
	"fmt"
	"strings"
	"testing"
)

func TestALongBufferMovesALittleAtATime(t *testing.T) {
	for _, size := range []int{7, 5000, 3 * quickToCopy} {
		var s buffer
		var want strings.Builder
		for n := 0; want.Len() < 12*quickToCopy; n++ {
			more := fmt.Sprintf("%*d", size, n)
			length, current, moved := s.Len(), s.current, s.stores[1-s.current].Len()
			capacity := s.stores[current].Cap()
			s.append(more)
			want.WriteString(more)
			copied := s.stores[1-current].Len() - moved
			if s.stores[current].Cap() > capacity {
				copied = length
			}
			if copied > max(quickToCopy, 5*size) {
				t.Fatalf("%d bytes were copied to add %d to %d", copied, size, length)
			}
		}
		if s.String() != want.String() {
			t.Errorf("pieces of %d bytes were not kept as given", size)
		}
	}
}
