// Package metrics holds the service's Prometheus collectors. No label holds a
// user's text, an owner or a secret.
package metrics

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds"
)

// Metrics is one process's collectors, in a registry of their own.
type Metrics struct {
	registry *prometheus.Registry

	requests       *prometheus.CounterVec
	requestSeconds *prometheus.HistogramVec
	submitted      *prometheus.CounterVec
	finished       *prometheus.CounterVec
	jobSeconds     *prometheus.HistogramVec
	queueSeconds   *prometheus.HistogramVec
	runs           *prometheus.CounterVec
	running        *runningJobs

	// Lapses counts the leases that ran out.
	Lapses prometheus.Counter
	// Checkpoints times the saving of checkpoints, in seconds.
	Checkpoints prometheus.Histogram
	// Slots and BusySlots count a worker's places for jobs, by queue.
	Slots, BusySlots *prometheus.GaugeVec
	// MemoryBudget and MemoryReserved are a worker's, in bytes.
	MemoryBudget, MemoryReserved prometheus.Gauge
}

// New returns the collectors. backlog is called at each scrape.
func New(backlog BacklogFunc) *Metrics {
	registry := prometheus.NewRegistry()
	with := promauto.With(registry)
	counters := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	gauges := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return with.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
	}
	histograms := func(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
		return with.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	brief := []float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10, 60}
	lengthy := []float64{.005, .025, .1, .5, 2, 10, 30, 120, 600, 3600, 6 * 3600, 24 * 3600}
	m := &Metrics{
		registry:       registry,
		requests:       counters("gamut_http_requests_total", "Requests answered.", "method", "route", "code"),
		requestSeconds: histograms("gamut_http_request_duration_seconds", "Time to answer a request, but for waits and event streams.", brief, "method", "route"),
		submitted:      counters("gamut_jobs_submitted_total", "Jobs accepted.", "kind"),
		finished:       counters("gamut_jobs_finished_total", "Jobs ended.", "kind", "outcome"),
		jobSeconds:     histograms("gamut_job_duration_seconds", "Time that ended jobs spent on workers.", lengthy, "kind"),
		queueSeconds:   histograms("gamut_queue_wait_seconds", "Time that jobs waited for a worker.", lengthy, "lane"),
		runs:           counters("gamut_runs_total", "Runs of a model.", "kind"),
		running:        &runningJobs{jobs: map[*Job]bool{}},
		Lapses:         counters("gamut_lease_lapses_total", "Jobs taken from a worker that stopped renewing its lease.").WithLabelValues(),
		Checkpoints:    with.NewHistogram(prometheus.HistogramOpts{Name: "gamut_checkpoint_duration_seconds", Help: "Time to save a checkpoint.", Buckets: brief}),
		Slots:          gauges("gamut_worker_slots", "Jobs that this worker can run at once.", "lane"),
		BusySlots:      gauges("gamut_worker_busy_slots", "Jobs that this worker is running.", "lane"),
		MemoryBudget:   gauges("gamut_worker_memory_budget_bytes", "Memory that this worker's jobs may plan to use.").WithLabelValues(),
		MemoryReserved: gauges("gamut_worker_memory_reserved_bytes", "Memory that this worker's jobs plan to use.").WithLabelValues(),
	}
	registry.MustRegister(m.running, backlog, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	// A series that starts at zero shows its first event in rate().
	for _, kind := range kinds.All.Names() {
		m.submitted.WithLabelValues(string(kind))
		m.runs.WithLabelValues(string(kind))
		m.jobSeconds.WithLabelValues(string(kind))
		for _, outcome := range []job.State{job.Succeeded, job.Failed, job.Cancelled} {
			m.finished.WithLabelValues(string(kind), string(outcome))
		}
	}
	return m
}

// Handler serves the metrics to Prometheus.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// Request counts an answer. route is a pattern, never a path.
func (m *Metrics) Request(method, route string, code int) {
	m.requests.WithLabelValues(method, route, strconv.Itoa(code)).Inc()
}

// Latency times an answer that was not held back on purpose.
func (m *Metrics) Latency(method, route string, took time.Duration) {
	m.requestSeconds.WithLabelValues(method, route).Observe(took.Seconds())
}

// Submitted counts a new job.
func (m *Metrics) Submitted(kind job.Kind) { m.submitted.WithLabelValues(string(kind)).Inc() }

// Dequeued times a job's wait for a worker.
func (m *Metrics) Dequeued(queue string, waited time.Duration) {
	m.queueSeconds.WithLabelValues(queue).Observe(waited.Seconds())
}

// Finished counts the end of a job that spent the given seconds on workers.
func (m *Metrics) Finished(kind job.Kind, outcome job.State, seconds float64) {
	m.finished.WithLabelValues(string(kind), string(outcome)).Inc()
	m.jobSeconds.WithLabelValues(string(kind)).Observe(seconds)
}
