package main

import "os"

// heapFloor returns bytes that take no memory while untouched, but that the collector counts as live.
// That spares a small heap many collections a second, each of which stalls all sessions.
// A higher GOGC would do so too, but would multiply a large heap as well.
func heapFloor() []byte {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return nil
	}
	return make([]byte, 128<<20)
}
