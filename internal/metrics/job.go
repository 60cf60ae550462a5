package metrics

import (
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/job"
)

// jobGauges are the series of a running job. A nil value leaves one out.
var jobGauges = []struct {
	desc  *prometheus.Desc
	value func(driver.Progress) *float64
}{
	{jobDesc("gamut_job_progress_ratio", "The share of a running job that is done."), func(p driver.Progress) *float64 { return &p.Fraction }},
	{jobDesc("gamut_job_runs", "The runs that a running job has made."), func(p driver.Progress) *float64 { return new(float64(p.Runs)) }},
	{jobDesc("gamut_job_entropy_nats", "The entropy of a running job's latest outputs."), func(p driver.Progress) *float64 { return p.Entropy }},
	{jobDesc("gamut_job_logdet", "The log-determinant of a running job's best design."), func(p driver.Progress) *float64 { return p.LogDet }},
	{jobDesc("gamut_job_gap", "How far a running job's best design may be from the optimum."), func(p driver.Progress) *float64 { return p.Gap }},
}

// The label is job_id because Prometheus keeps job for the scrape's own name.
func jobDesc(name, help string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, []string{"job_id", "kind"}, nil)
}

// Job is the latest progress of a job on this worker.
type Job struct {
	id       string
	kind     job.Kind
	runs     prometheus.Counter
	all      *runningJobs
	progress driver.Progress
}

// Track shows a job's progress, from where it stood, until [Job.Close].
func (m *Metrics) Track(id string, kind job.Kind, from driver.Progress) *Job {
	j := &Job{id: id, kind: kind, runs: m.runs.WithLabelValues(string(kind)), all: m.running, progress: from}
	j.all.mu.Lock()
	defer j.all.mu.Unlock()
	j.all.jobs[j] = true
	return j
}

// Report records progress.
func (j *Job) Report(p driver.Progress) {
	j.all.mu.Lock()
	defer j.all.mu.Unlock()
	j.runs.Add(float64(max(p.Runs-j.progress.Runs, 0)))
	j.progress = p
}

// Progress returns what was last reported.
func (j *Job) Progress() driver.Progress {
	j.all.mu.Lock()
	defer j.all.mu.Unlock()
	return j.progress
}

// Close removes the job's series.
func (j *Job) Close() {
	j.all.mu.Lock()
	defer j.all.mu.Unlock()
	delete(j.all.jobs, j)
}

type runningJobs struct {
	mu   sync.Mutex
	jobs map[*Job]bool
}

func (*runningJobs) Describe(out chan<- *prometheus.Desc) {
	for _, g := range jobGauges {
		out <- g.desc
	}
}

func (r *runningJobs) Collect(out chan<- prometheus.Metric) {
	// A worker may resume a job before its stale run of it has stopped.
	byID := map[string]Job{}
	r.mu.Lock()
	for j := range r.jobs {
		byID[j.id] = *j
	}
	r.mu.Unlock()
	for _, j := range byID {
		for _, g := range jobGauges {
			if value := g.value(j.progress); value != nil {
				out <- gauge(g.desc, *value, j.id, string(j.kind))
			}
		}
	}
}
