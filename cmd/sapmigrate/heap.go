package main

import "os"

// heapFloor is never touched, so it takes no memory, but the collector counts it as live.
var heapFloor []byte

// collectLessOften spares a small heap many collections a second, each of which stalls all sessions.
// A higher GOGC would do so too, but would multiply a large heap as well.
func collectLessOften() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		heapFloor = make([]byte, 128<<20)
	}
}
