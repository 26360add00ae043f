package sessions

import (
	"context"
	"sync"
	"time"
)

// A read is slow if it takes slowFactor times as long as the quickest of its kind, and at least the noticeable time.
const (
	slowFactor = 4
	noticeable = time.Second
	// The quickest read of a kind counts for this long, since tables grow.
	remembered = time.Hour
)

// Pace gives a system fewer reads at once while it answers slowly: half as many after
// a slow one, and one more after each round of quick ones. A nil Pace has no limit.
type Pace struct {
	most int
	slow time.Duration

	mu              sync.Mutex
	limit, underWay int
	// halvings counts how often the limit was halved. A read that began before the last time is ignored.
	halvings, quick int
	quickest        map[string]time.Duration
	since           time.Time
	changed         chan struct{}
}

// NewPace allows up to most reads at once. One that takes longer than slow is slow whatever its kind.
func NewPace(most int, slow time.Duration) *Pace {
	return &Pace{most: most, limit: most, slow: slow, changed: make(chan struct{})}
}

// Do runs a read once there is room. The read may return a kind: all reads of one kind should take about equally long.
func (p *Pace) Do(ctx context.Context, read func() (kind string, err error)) error {
	if p == nil {
		_, err := read()
		return err
	}
	p.mu.Lock()
	for p.underWay >= p.limit {
		changed := p.changed
		p.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
		p.mu.Lock()
	}
	p.underWay++
	halvings, began := p.halvings, time.Now()
	p.mu.Unlock()
	kind, err := read()
	if err != nil {
		kind = ""
	}
	p.learn(kind, time.Since(began), halvings)
	return err
}

func (p *Pace) learn(kind string, took time.Duration, halvings int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.since) > remembered {
		p.quickest, p.since = map[string]time.Duration{}, time.Now()
	}
	quickest, known := p.quickest[kind]
	if kind != "" && (!known || took < quickest) {
		p.quickest[kind] = took
	}
	switch slow := took > p.slow || (known && took > max(noticeable, slowFactor*quickest)); {
	case halvings != p.halvings:
	case slow:
		p.limit, p.halvings, p.quick = max(1, min(p.limit, p.underWay)/2), p.halvings+1, 0
	case p.quick+1 >= p.limit:
		p.limit, p.quick = min(p.most, p.limit+1), 0
	default:
		p.quick++
	}
	p.underWay--
	close(p.changed)
	p.changed = make(chan struct{})
}
