package cluster

import (
	"sync"
	"time"
)

// settleTime is how long a job waits for others to arrive, before it takes the cores that they would have had.
const settleTime = 100 * time.Millisecond

// corePool shares a worker's cores among the jobs that it has.
type corePool struct {
	cores, slots int

	mutex sync.Mutex
	// waiting counts the jobs that have arrived and have no cores yet, and running those that have some.
	waiting, running, taken int
}

// acquire gives a job an equal share of the free cores, and at least one.
func (p *corePool) acquire() (cores int, release func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.waiting++
	for began := time.Now(); p.mayGetCompany() && time.Since(began) < settleTime; {
		p.mutex.Unlock()
		time.Sleep(settleTime / 20)
		p.mutex.Lock()
	}
	cores = max(1, (p.cores-p.taken)/p.waiting)
	p.waiting--
	p.running++
	p.taken += cores
	return cores, func() {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.running--
		p.taken -= cores
	}
}

// mayGetCompany reports whether one more job could arrive, and would lower the share of those that wait.
func (p *corePool) mayGetCompany() bool {
	return p.waiting+p.running < p.slots && p.cores-p.taken >= 2*p.waiting
}
