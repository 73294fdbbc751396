package fatal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kicode/providers"
)

func stored(t *testing.T, err error) string {
	t.Helper()
	recorded := Record(t.TempDir(), "s1", "1.0", err)
	_, path, _ := strings.Cut(recorded.Error(), "(record: ")
	data, failed := os.ReadFile(strings.TrimSuffix(path, ")"))
	if failed != nil || !errors.Is(recorded, err) {
		t.Fatalf("got %v, %v", recorded, failed)
	}
	return string(data)
}

func TestARecordHoldsTheKindButNoWords(t *testing.T) {
	refusal := &providers.Error{Kind: providers.Unauthorized, Route: "m @ private.example", Status: 401, Reason: "private words",
		Header: http.Header{"X-Request-Id": {"req_12-ab"}, "Set-Cookie": {"private"}}}
	got := stored(t, fmt.Errorf("private: %w", refusal))
	if strings.Contains(got, "private") || !strings.Contains(got, `"status": 401`) || !strings.Contains(got, "req_12-ab") {
		t.Errorf("got %s", got)
	}
}

func explode() (err error) {
	defer Catch(&err)
	panic("private")
}

func TestAPanicIsRecordedWithItsStack(t *testing.T) {
	if got := stored(t, explode()); strings.Contains(got, "private") || !strings.Contains(got, "fatal.explode fatal_test.go:") {
		t.Errorf("got %s", got)
	}
}

func TestOnlyTheNewestRecordsAreKept(t *testing.T) {
	home := t.TempDir()
	var last error
	for range keep + 3 {
		last = Record(home, NoSession, "1.0", errors.New("again"))
	}
	paths, _ := filepath.Glob(filepath.Join(home, "errors", NoSession, "*"))
	if len(paths) != keep || !strings.Contains(last.Error(), paths[keep-1]) {
		t.Errorf("%d records are left, after %v", len(paths), last)
	}
}

func TestTheFormatMatchesItsSample(t *testing.T) {
	sample, err := os.ReadFile("../../testdata/formats/error-1.json")
	if err != nil {
		t.Fatal(err)
	}
	var r record
	if err := json.Unmarshal(sample, &r); err != nil {
		t.Fatal(err)
	}
	if again, _ := json.MarshalIndent(r, "", "  "); r.Version != version || !bytes.Equal(again, bytes.TrimSpace(sample)) {
		t.Errorf("got %s", again)
	}
}
