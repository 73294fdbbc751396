package providers

import "testing"

func TestReach(t *testing.T) {
	for want, hosts := range map[Reach][]string{
		ThisMachine:    {"localhost:11434", "LocalHost", "a.localhost", "127.0.0.1", "0.0.0.0:80", "[::1]:80"},
		PrivateNetwork: {"192.168.1.4", "100.100.1.1", "[fd00::1]", "gpu-box", "studio.local", "box.lan", "host.docker.internal"},
		Internet:       {"api.example.com", "localhost.example.com", "203.0.113.7", "100.128.0.1", "[2001:db8::1]", "%"},
	} {
		for _, host := range hosts {
			if got := (Endpoint{BaseURL: "http://" + host + "/v1"}).Reach(); got != want {
				t.Errorf("%s: got %v, want %v", host, got, want)
			}
		}
	}
}
