package state

import "time"

// LogLine is one thing that a tab's session did, as /log shows it.
type LogLine struct {
	At      time.Time
	Text    string
	Warning bool
}
