package step

import "time"

// HeartbeatInterval is about how long a cancellation takes to reach a running activity.
const HeartbeatInterval = 300 * time.Millisecond
