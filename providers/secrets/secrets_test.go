package secrets

import (
	"slices"
	"testing"
)

const key = "sk-0123456789abcdef"

func TestRedactHidesKeysButNotStandIns(t *testing.T) {
	var keys Keys
	keys.Add("A", key)
	keys.Add("B", key+"-longer")
	keys.Add("C", "local")
	got := keys.Redact("local " + key + "-longer " + key)
	if want := "local " + Placeholder + " " + Placeholder; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRedactHidesAKeyInUTF16(t *testing.T) {
	var keys Keys
	keys.Add("", "sk-0123456789")
	if got := keys.Redact("=\x00s\x00k\x00-\x000\x001\x002\x003\x004\x005\x006\x007\x008\x009\x00"); got != "=\x00"+Placeholder+"\x00" {
		t.Errorf("got %q", got)
	}
}

func TestUnfinishedHoldsBackTheStartOfAKey(t *testing.T) {
	var keys Keys
	keys.Add("", key)
	for text, want := range map[string]int{"use sk-012": 6, "use it": 0, "s": 1, key: 0} {
		if got := keys.Unfinished(text); got != want {
			t.Errorf("Unfinished(%q) = %d, want %d", text, got, want)
		}
	}
}

func TestEnvironDropsKeysUnderAnyName(t *testing.T) {
	t.Setenv("DECLARED", "short")
	t.Setenv("COPY", "Bearer "+key)
	t.Setenv("ORDINARY", "kept")
	var keys Keys
	keys.Add("DECLARED", "short")
	keys.Add("", key)
	env := keys.Environ()
	if !slices.Contains(env, "ORDINARY=kept") || slices.Contains(env, "DECLARED=short") || slices.Contains(env, "COPY=Bearer "+key) {
		t.Errorf("wrong environment: %q", env)
	}
}
