package main

import "os"

// heapBallast returns a block that uses no memory while it is untouched, but that the garbage collector counts as live.
// Without it, a small heap is collected many times a second, and each collection delays all sessions.
// A higher GOGC would have the same effect, but it would also multiply the size of a large heap.
func heapBallast() []byte {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return nil
	}
	return make([]byte, 128<<20)
}
