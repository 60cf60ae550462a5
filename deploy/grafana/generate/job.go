package main

import "github.com/grafana/grafana-foundation-sdk/go/dashboard"

// ofJob joins the series of the workers that a job has moved between.
func ofJob(gauge string) string { return `max(` + gauge + `{job_id="$job_id"})` }

// latest outlasts the job, whose series go when it ends.
func latest(gauge string) string { return `last_over_time(` + ofJob(gauge) + `[$__range:$__interval])` }

var jobBoard = board{
	uid: "gamut-job", title: "Gamut: job", from: "now-15m",
	description: "One job's progress. A job that ends between two scrapes never shows here.",
	variables: []*dashboard.QueryVariableBuilder{
		dashboard.NewQueryVariableBuilder("job_id").Label("Job").Datasource(source).
			Query(dashboard.StringOrMap{String: new("label_values(gamut_job_progress_ratio, job_id)")}).
			Refresh(dashboard.VariableRefreshOnTimeRangeChanged).Sort(dashboard.VariableSortAlphabeticalDesc),
	},
	rows: [][]panel{{
		figure("Done when last seen", "percentunit", latest("gamut_job_progress_ratio")),
		figure("Runs", "locale", latest("gamut_job_runs")),
		figure("Entropy, nats", "none", latest("gamut_job_entropy_nats")),
		figure("Log-determinant", "none", latest("gamut_job_logdet")),
	}, {{
		title: "Entropy of the outputs", unit: "none", signed: true,
		description: "For an explore job, in nats. It rises as the proposal finds more of what the model can do.",
		queries:     []query{{"entropy", ofJob("gamut_job_entropy_nats")}},
	}, {
		title: "Best design", unit: "none", signed: true,
		description: "For a design job: the log-determinant of the best design so far.",
		queries:     []query{{"log-determinant", ofJob("gamut_job_logdet")}},
	}, {
		title: "Gap to the upper bound", unit: "none",
		description: "For a design job. At zero the design is proved best.",
		queries:     []query{{"gap", ofJob("gamut_job_gap")}},
	}}, {{
		title: "Progress", unit: "percentunit",
		description: "A line for each worker that has held the job.",
		queries:     []query{{"{{instance}}", `gamut_job_progress_ratio{job_id="$job_id"}`}},
	}, {
		title: "Runs a second", unit: "short",
		queries: []query{{"runs", `max(deriv(gamut_job_runs{job_id="$job_id"}[$__rate_interval]))`}},
	}}},
}
