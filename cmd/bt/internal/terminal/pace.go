package terminal

import "time"

// pace estimates a stage's time left. It leaves out the start, which is slow while plugins load, and quick while jobs
// come from the cache.
type pace struct {
	// first is when progress was first reported.
	first time.Time
	// since and from are where the measured stretch begins.
	since time.Time
	from  float64
}

// left reports false until enough has been seen to go by.
func (p *pace) left(now time.Time, done float64) (time.Duration, bool) {
	const start, enoughShare, enoughTime = time.Second, 0.02, time.Minute
	if p.first.IsZero() {
		p.first = now
	}
	if now.Sub(p.first) < start {
		p.since, p.from = now, done
	}
	share, taken := done-p.from, now.Sub(p.since)
	if share <= 0 || share < enoughShare && taken < enoughTime {
		return 0, false
	}
	return time.Duration(float64(taken) * (1 - done) / share).Round(time.Second), true
}
