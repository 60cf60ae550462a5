package worker

import (
	"time"

	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/internal/store"
)

// Config sizes a worker. Start from [Defaults].
type Config struct {
	// Jobs is how many long jobs run at once. As many on trial and twice as
	// many short ones run beside them, and all share the cores.
	Jobs int
	// Memory is the most that the running jobs may plan to use, in bytes.
	Memory int64
	// Lease is how long a silent worker keeps its jobs.
	Lease time.Duration
	// Turn is how long a long job runs before it makes way for a waiting one of
	// the same priority.
	Turn time.Duration
	// Retention, if not zero, is the age at which jobs and datasets are deleted.
	Retention time.Duration
}

// Defaults suits a worker that has its machine to itself.
func Defaults() Config {
	return Config{Jobs: max(2, parallel.Workers()/2), Memory: 4 << 30, Lease: 10 * time.Second, Turn: 30 * time.Second}
}

func (c Config) slots() map[store.Queue]int {
	return map[store.Queue]int{store.Long: c.Jobs, store.Trial: c.Jobs, store.Short: 2 * c.Jobs, store.HelpQueue: 1}
}

// ShareCores keeps the process's jobs from crowding out its requests and its
// lease renewals. A program calls it once, before it starts any work.
func (c Config) ShareCores() {
	jobs := 0
	for _, slots := range c.slots() {
		jobs += slots
	}
	parallel.Share(jobs)
}
