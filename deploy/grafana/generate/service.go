package main

import "fmt"

// withoutProbes leaves out the requests that no user made.
const withoutProbes = `{route!~"/healthz|/readyz"}`

// Every process reports the queue of the whole service, so gamut_jobs and
// gamut_queue_age_seconds take max across processes and not sum.
var serviceBoard = board{
	uid: "gamut-service", title: "Gamut: service", from: "now-1h",
	description: "The queue, the workers and the API.",
	rows: [][]panel{{
		figure("Workers", "none", `count(gamut_worker_slots{lane="long"}) or vector(0)`),
		figure("Running", "none", `sum(max by (lane) (gamut_jobs{state="running"}))`),
		figure("Queued", "none", `sum(max by (lane) (gamut_jobs{state="queued"}))`),
		figure("Longest wait", "s", `max(gamut_queue_age_seconds)`),
		figure("Runs a second", "short", `sum(rate(gamut_runs_total[$__rate_interval]))`),
		figure("Database", "bool_on_off", `min(gamut_database_up)`),
	}, {{
		title: "Progress of running jobs", unit: "percentunit",
		description: "Click a line to open that job's dashboard.",
		queries:     []query{{"{{kind}} {{job_id}}", `max by (job_id, kind) (gamut_job_progress_ratio)`}},
		link:        "/d/gamut-job?var-job_id=${__field.labels.job_id}&${source:queryparam}&${__url_time_range}",
	}, {
		title: "Unfinished jobs", unit: "none",
		description: "A waiting job holds no worker: it waits for its user's own simulator.",
		queries:     []query{{"{{state}}", `sum by (state) (max by (state, lane) (gamut_jobs))`}},
	}, {
		title: "Jobs a minute", unit: "short",
		queries: []query{
			{"submitted", `60 * sum(rate(gamut_jobs_submitted_total[$__rate_interval]))`},
			{"{{outcome}}", `60 * sum by (outcome) (rate(gamut_jobs_finished_total[$__rate_interval]))`},
		},
	}}, {{
		title: "Wait for a worker", unit: "s",
		queries: []query{
			{"oldest queued, {{lane}}", `max by (lane) (gamut_queue_age_seconds)`},
			{"95th percentile, {{lane}}", quantile(0.95, "gamut_queue_wait_seconds", "", "lane, le")},
		},
	}, {
		title: "Time on workers, 95th percentile", unit: "s",
		queries: []query{{"{{kind}}", quantile(0.95, "gamut_job_duration_seconds", "", "kind, le")}},
	}, {
		title: "Runs a second, by kind", unit: "short",
		queries: []query{{"{{kind}}", `sum by (kind) (rate(gamut_runs_total[$__rate_interval]))`}},
	}}, {{
		title: "Workers' room in use", unit: "percentunit",
		description: "Jobs wait when a queue's slots or the memory budget run out.",
		queries: []query{
			{"{{lane}} slots", `sum by (lane) (gamut_worker_busy_slots) / sum by (lane) (gamut_worker_slots)`},
			{"memory budget", `sum(gamut_worker_memory_reserved_bytes) / sum(gamut_worker_memory_budget_bytes)`},
		},
	}, {
		title: "Cores in use", unit: "none",
		queries: []query{{"{{job}} {{instance}}", `rate(process_cpu_seconds_total{job=~"gamut-.+"}[$__rate_interval])`}},
	}, {
		title: "Resident memory", unit: "bytes",
		queries: []query{{"{{job}} {{instance}}", `process_resident_memory_bytes{job=~"gamut-.+"}`}},
	}}, {{
		title: "Requests", unit: "reqps",
		queries: []query{{"{{code}}", `sum by (code) (rate(gamut_http_requests_total` + withoutProbes + `[$__rate_interval]))`}},
	}, {
		title: "Time to answer", unit: "s",
		description: "Waits and event streams are left out.",
		queries: []query{
			{"median", quantile(0.5, "gamut_http_request_duration_seconds", withoutProbes, "le")},
			{"99th percentile", quantile(0.99, "gamut_http_request_duration_seconds", withoutProbes, "le")},
		},
	}, {
		title: "Time to save a checkpoint", unit: "s",
		queries: []query{{"95th percentile", quantile(0.95, "gamut_checkpoint_duration_seconds", "", "le")}},
	}, {
		title: "Lapsed leases a minute", unit: "short",
		description: "Jobs taken from a worker that died or froze. Each resumes from its last checkpoint.",
		queries:     []query{{"lapses", `60 * sum(rate(gamut_lease_lapses_total[$__rate_interval]))`}},
	}}},
}

func quantile(q float64, histogram, selector, by string) string {
	return fmt.Sprintf("histogram_quantile(%v, sum by (%s) (rate(%s_bucket%s[$__rate_interval])))", q, by, histogram, selector)
}
