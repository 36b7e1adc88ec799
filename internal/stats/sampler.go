package stats

import (
	"math/rand/v2"
	"sync/atomic"
	"time"
)

// fullSample is how many requests of a minute are all looked at. Of the next so
// many, one in two is, then one in three, and so on.
const fullSample = 6000

// A sampler chooses the requests whose details are counted. It is safe for concurrent use.
type sampler struct{ minute, requests atomic.Int64 }

// weigh returns how many requests this one stands for, or 0 to leave it out.
// The choice is random, because a flood may repeat itself at any interval.
func (s *sampler) weigh(now time.Time) int64 {
	if minute := now.Unix() / 60; minute != s.minute.Load() {
		s.minute.Store(minute)
		s.requests.Store(0)
	}
	weight := 1 + (s.requests.Add(1)-1)/fullSample
	if weight > 1 && rand.Int64N(weight) != 0 {
		return 0
	}
	return weight
}
