package api

import (
	"net/http"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/kinds"
	"github.com/gamut-sim/gamut/pkg/kinds/emulate"
	"github.com/gamut-sim/gamut/pkg/table"
)

// route is one endpoint, with what openapi.yaml says of it.
type route struct {
	method, path  string
	handle        func(*server, *call) error
	access        access
	name, summary string
	description   string
	parameters    []*huma.Param
	takes, gives  content
	// bodyOptional is set if the request may come without what it takes.
	bodyOptional bool
	// status is that of success, if it is not 200.
	status int
}

// content maps each media type of a body to a value of the Go type that it
// holds, to a [byKind], or to "" for plain text or bytes.
type content map[string]any

func routes() []route {
	return slices.Concat(jobRoutes(), resultRoutes(), externalRoutes(), sharingRoutes(), datasetRoutes(), editingRoutes(), serviceRoutes(), probes())
}

var (
	waitParameter   = inQuery("wait", "Holds the answer until the job ends, but no longer than this, such as 30s.", huma.Schema{Type: "string"})
	cursorParameter = inQuery("cursor", "The next of the page before.", huma.Schema{Type: "string"})
	limitParameter  = inQuery("limit", "The size of a page.",
		huma.Schema{Type: "integer", Default: defaultPageSize, Minimum: new(1.0), Maximum: new(float64(maxPageSize))})
	givesStatus = content{jsonType: job.Status{}}
	takesSpec   = content{jsonType: specs, yamlType: specs}
	takesTable  = content{csvType: "", bytesType: ""}
	givesTable  = content{csvType: "", jsonType: table.Sheet{}}
)

func jobRoutes() []route {
	return []route{{
		method: http.MethodPost, path: "/v1/jobs", handle: (*server).submit,
		name: "submitJob", summary: "Submit a job",
		description: "The spec may be JSON or YAML, whatever the Content-Type. The job is on disk before the answer comes.",
		parameters: []*huma.Param{
			inQuery("priority", "Which of your jobs get a worker first. The default is normal.", *oneOf(job.Priorities)),
			waitParameter,
			{Name: "Idempotency-Key", In: "header", Schema: &huma.Schema{Type: "string"},
				Description: "Repeating a request with the same key returns the first one's job."},
		},
		takes: takesSpec, status: http.StatusAccepted, gives: givesStatus,
	}, {
		method: http.MethodGet, path: "/v1/jobs", handle: (*server).listJobs,
		name: "listJobs", summary: "List your jobs, the newest first",
		parameters: []*huma.Param{
			inQuery("state", "Only jobs in any of these states.", huma.Schema{Type: "array", Items: oneOf(job.States)}),
			inQuery("kind", "Only jobs of any of these kinds.", huma.Schema{Type: "array", Items: oneOf(kinds.All.Names())}),
			inQuery("since", "Only jobs submitted at or after this time.", huma.Schema{Type: "string", Format: "date-time"}),
			inQuery("before", "Only jobs submitted before this time.", huma.Schema{Type: "string", Format: "date-time"}),
			limitParameter, cursorParameter,
		},
		gives: content{jsonType: job.Page{}},
	}, {
		method: http.MethodGet, path: "/v1/jobs/{id}", handle: (*server).getJob,
		name: "getJob", summary: "Get a job's state and progress",
		parameters: []*huma.Param{waitParameter}, gives: givesStatus,
	}, {
		method: http.MethodGet, path: "/v1/jobs/{id}/events", handle: (*server).events,
		name: "followJob", summary: "Follow a job as server-sent events",
		description: "The data of each event is the job's whole status. The stream ends after the job does.",
		gives:       content{eventsType: ""},
	}, {
		method: http.MethodGet, path: "/v1/jobs/{id}/spec", handle: (*server).getSpec,
		name: "getSpec", summary: "Get a job's spec, with its defaults filled in",
		gives: content{jsonType: specs},
	}, {
		method: http.MethodGet, path: "/v1/jobs/{id}/submitted", handle: (*server).getSubmitted,
		name: "getSubmitted", summary: "Get a job's spec as it was sent",
		description: "A job from the first release has only its spec with the defaults filled in.",
		gives:       content{textType: ""},
	}, {
		method: http.MethodPost, path: "/v1/jobs/{id}/cancel", handle: (*server).cancel,
		name: "cancelJob", summary: "Stop a job, keeping its best result so far",
		description: "A job that has already ended stays as it is.",
		parameters:  []*huma.Param{waitParameter}, gives: givesStatus,
	}, {
		method: http.MethodDelete, path: "/v1/jobs/{id}", handle: (*server).deleteJob,
		name: "deleteJob", summary: "Delete a job and its files",
		description: "A running job is stopped. The answer is 409 while an unfinished job refers to this one.",
		status:      http.StatusNoContent,
	}}
}

func resultRoutes() []route {
	return []route{{
		method: http.MethodGet, path: "/v1/jobs/{id}/result", handle: (*server).getResult,
		name: "getResult", summary: "Get a job's result.json",
		description: "The answer is 409 if the job has not ended, or ended with no result.",
		gives:       content{jsonType: results},
	}, {
		method: http.MethodGet, path: "/v1/jobs/{id}/files", handle: (*server).listFiles,
		name: "listFiles", summary: "List a job's files",
		gives: content{jsonType: job.FileList{}},
	}, {
		method: http.MethodGet, path: "/v1/jobs/{id}/files/{name}", handle: (*server).getFile,
		name: "getFile", summary: "Download one of a job's files",
		gives: content{"*/*": ""},
	}, {
		method: http.MethodPost, path: "/v1/jobs/{id}/sample", handle: (*server).sample,
		name: "sample", summary: "Draw parameters from what a job learned",
		description: "No model is run. With a condition, the header Gamut-Hit-Rate holds the hit_rate of the JSON answer.",
		takes:       content{jsonType: job.SampleRequest{}, yamlType: job.SampleRequest{}},
		gives:       content{csvType: "", jsonType: kind.Draws{}},
	}, {
		method: http.MethodPost, path: "/v1/jobs/{id}/probability", handle: (*server).probability,
		name: "probability", summary: "Get the probability of an outcome under the prior, from an exploration's runs",
		description: "No model is run. The interval is a 95% one.",
		takes:       content{jsonType: job.ProbabilityRequest{}, yamlType: job.ProbabilityRequest{}},
		gives:       content{jsonType: job.Probability{}},
	}, {
		method: http.MethodPost, path: "/v1/jobs/{id}/density", handle: (*server).density,
		name: "density", summary: "Get the density of an exploration's proposal at a table of points",
		description: "The answer has the parameters and the column log_density.",
		takes:       takesTable, gives: givesTable,
	}, {
		method: http.MethodGet, path: "/v1/jobs/{id}/emulator", handle: (*server).describeEmulator,
		name: "describeEmulator", summary: "List the inputs of a job's emulator, with their ranges, and its outputs",
		gives: content{jsonType: emulate.Description{}},
	}, {
		method: http.MethodPost, path: "/v1/jobs/{id}/predict", handle: (*server).predict,
		name: "predict", summary: "Predict at a table of points, with a job's emulator",
		description: "The answer has the inputs and, for each output y, the columns y, y_sd, y_lower and y_upper (95%).",
		parameters:  []*huma.Param{inQuery("gradient", "Adds dy/dx for each continuous input x.", huma.Schema{Type: "boolean"})},
		takes:       takesTable, gives: givesTable,
	}}
}

func datasetRoutes() []route {
	return []route{{
		method: http.MethodPost, path: "/v1/datasets", handle: (*server).upload,
		name: "uploadDataset", summary: "Upload a table",
		description: "The body is the file itself: delimited text or .xlsx, perhaps gzipped. A spec then names it as {dataset: ID}.",
		takes:       takesTable, status: http.StatusCreated, gives: content{jsonType: job.Dataset{}},
	}, {
		method: http.MethodGet, path: "/v1/datasets", handle: (*server).listDatasets,
		name: "listDatasets", summary: "List your datasets",
		parameters: []*huma.Param{limitParameter, cursorParameter}, gives: content{jsonType: job.DatasetPage{}},
	}, {
		method: http.MethodGet, path: "/v1/datasets/{id}", handle: (*server).getDataset,
		name: "getDataset", summary: "Download a dataset as it was uploaded",
		gives: content{bytesType: ""},
	}, {
		method: http.MethodDelete, path: "/v1/datasets/{id}", handle: (*server).deleteDataset,
		name: "deleteDataset", summary: "Delete a dataset",
		description: "The answer is 409 while an unfinished job refers to it.",
		status:      http.StatusNoContent,
	}}
}

func serviceRoutes() []route {
	return []route{{
		method: http.MethodGet, path: "/v1/caller", handle: (*server).getCaller,
		name: "getCaller", summary: "Get the owner that your token stands for",
		gives: content{jsonType: job.Caller{}},
	}, {
		method: http.MethodGet, path: "/v1/models", handle: (*server).listModels, access: anyone,
		name: "listModels", summary: "List the bundled models, with their text",
		gives: content{jsonType: job.ModelList{}},
	}, {
		method: http.MethodGet, path: "/schema.json", handle: (*server).getSchema, access: anyone,
		name: "getSchema", summary: "Get the JSON Schema of specs, for an editor",
		gives: content{"application/schema+json": map[string]any{}},
	}, {
		method: http.MethodGet, path: "/openapi.yaml", handle: (*server).getOpenAPI, access: anyone,
		name: "getOpenAPI", summary: "Get this description",
		gives: content{yamlType: ""},
	}, {
		method: http.MethodGet, path: "/metrics", handle: (*server).metrics, access: anyone,
		name: "getMetrics", summary: "Get metrics for Prometheus",
		description: "A service with tokens has them only on its metrics port.",
		gives:       content{textType: ""},
	}}
}

func probes() []route {
	return []route{{
		method: http.MethodGet, path: "/healthz", handle: (*server).healthy, access: probe,
		name: "getHealth", summary: "Check that the process is alive",
		gives: content{textType: ""},
	}, {
		method: http.MethodGet, path: "/readyz", handle: (*server).ready, access: probe,
		name: "getReadiness", summary: "Check that the database answers, and has room on its disk",
		gives: content{textType: ""},
	}}
}

func inQuery(name, description string, schema huma.Schema) *huma.Param {
	return &huma.Param{Name: name, In: "query", Description: description, Schema: &schema}
}

func oneOf[S ~string](values []S) *huma.Schema {
	schema := &huma.Schema{Type: "string"}
	for _, value := range values {
		schema.Enum = append(schema.Enum, string(value))
	}
	return schema
}
