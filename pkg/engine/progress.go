package engine

import (
	"sync"
	"time"

	"github.com/gamut-sim/gamut/pkg/driver"
)

// quietTime is the longest that a running job reports nothing.
const quietTime = 500 * time.Millisecond

// heartbeat passes on a job's progress, and repeats it with the time moved on while
// a step or a run is slow.
type heartbeat struct {
	mu     sync.Mutex
	report func(driver.Progress) // nil once stopped
	budget float64
	timer  *time.Timer
	last   driver.Progress
	at     time.Time
}

func startHeartbeat(env Env, budget float64) *heartbeat {
	p := &heartbeat{report: env.Report, budget: budget, last: env.Progress, at: time.Now()}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(quietTime, p.repeat)
	return p
}

// pass copies the figures, which the job may go on to change.
func (p *heartbeat) pass(progress driver.Progress) {
	for _, figure := range []**float64{&progress.Entropy, &progress.LogDet, &progress.Gap} {
		if *figure != nil {
			*figure = new(**figure)
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.last, p.at = progress, time.Now()
	p.send(progress)
}

func (p *heartbeat) repeat() {
	p.mu.Lock()
	defer p.mu.Unlock()
	progress := p.last
	if progress.Seconds += time.Since(p.at).Seconds(); p.budget > 0 {
		progress.Fraction = min(max(progress.Fraction, progress.Seconds/p.budget), 1)
	}
	p.send(progress)
}

func (p *heartbeat) send(progress driver.Progress) {
	if p.report != nil {
		p.report(progress)
		p.timer.Reset(quietTime)
	}
}

func (p *heartbeat) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.report = nil
	p.timer.Stop()
}
