package metrics

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/gamut-sim/gamut/pkg/job"
)

// Backlog counts the unfinished jobs in one state and queue.
type Backlog struct {
	State job.State
	Queue string
	Jobs  int
	// Oldest is the longest time since any of them was last queued.
	Oldest time.Duration
}

// BacklogFunc reads the backlog from the database. Every process reports the
// same figures, so a query takes their maximum and not their sum.
type BacklogFunc func(context.Context) ([]Backlog, error)

var (
	databaseUp = prometheus.NewDesc("gamut_database_up", "Whether the database answered this scrape.", nil, nil)
	unfinished = prometheus.NewDesc("gamut_jobs", "Unfinished jobs in the whole service.", []string{"state", "lane"}, nil)
	queueAge   = prometheus.NewDesc("gamut_queue_age_seconds", "How long the oldest queued job has waited.", []string{"lane"}, nil)
)

// Describe implements [prometheus.Collector].
func (BacklogFunc) Describe(out chan<- *prometheus.Desc) {
	out <- databaseUp
	out <- unfinished
	out <- queueAge
}

// Collect implements [prometheus.Collector].
func (read BacklogFunc) Collect(out chan<- prometheus.Metric) {
	// A database that hangs must not make the scrape itself time out.
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	backlog, err := read(ctx)
	if err != nil {
		out <- gauge(databaseUp, 0)
		return
	}
	out <- gauge(databaseUp, 1)
	for _, b := range backlog {
		out <- gauge(unfinished, float64(b.Jobs), string(b.State), b.Queue)
		if b.State == job.Queued {
			out <- gauge(queueAge, b.Oldest.Seconds(), b.Queue)
		}
	}
}

func gauge(desc *prometheus.Desc, value float64, labels ...string) prometheus.Metric {
	return prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
}
