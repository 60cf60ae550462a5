package job

import (
	"time"

	"github.com/gamut-sim/gamut/pkg/fault"
)

// State is where a job stands in the service.
type State string

// The states of a job. The last three are final.
const (
	Queued  State = "queued"
	Running State = "running"
	// Waiting jobs hold no worker, and go on when their runs are told.
	Waiting   State = "waiting"
	Succeeded State = "succeeded"
	Failed    State = "failed"
	Cancelled State = "cancelled"
)

// States lists every state.
var States = []State{Queued, Running, Waiting, Succeeded, Failed, Cancelled}

// Ended reports whether the state is final.
func (s State) Ended() bool { return s == Succeeded || s == Failed || s == Cancelled }

// Priority says which jobs get a worker first.
type Priority string

// The priorities.
const (
	High   Priority = "high"
	Normal Priority = "normal"
	Low    Priority = "low"
)

// Priorities lists every priority, the highest first.
var Priorities = []Priority{High, Normal, Low}

// Status is a job as its owner sees it.
type Status struct {
	ID         string    `json:"id"`
	Kind       Kind      `json:"kind"`
	Name       string    `json:"name,omitempty" doc:"The name in its spec."`
	Model      string    `json:"model,omitempty" doc:"The name of its bundled model, or else its model's form."`
	Summary    string    `json:"summary,omitempty" doc:"The opening of its report, once it has a result."`
	State      State     `json:"state" enum:"queued,running,waiting,succeeded,failed,cancelled"`
	Priority   Priority  `json:"priority" enum:"high,normal,low"`
	Progress   Progress  `json:"progress"`
	Error      string    `json:"error,omitempty" doc:"Why the job failed."`
	Cancelling bool      `json:"cancelling,omitempty" doc:"The job was cancelled, and is writing its best result so far."`
	Starts     int       `json:"starts" doc:"How many times a worker has started or resumed the job."`
	CreatedAt  time.Time `json:"created_at"`
	StartedAt  time.Time `json:"started_at,omitzero"`
	FinishedAt time.Time `json:"finished_at,omitzero"`
}

// Filter picks a page of jobs. The zero value picks the newest of all.
type Filter struct {
	States []State
	Kinds  []Kind
	// Since and Before bound the time of submission.
	Since, Before time.Time
	// Cursor is the Next of the page before.
	Cursor string
	Limit  int
}

// Page is a part of a listing, the newest job first.
type Page struct {
	Jobs []Status `json:"jobs"`
	Next string   `json:"next,omitempty" doc:"The cursor of the next page. The last page has none."`
}

// FileList names the files of a job.
type FileList struct {
	Files []File `json:"files"`
}

// File is one file of a job.
type File struct {
	Name  string `json:"name"`
	Bytes int64  `json:"bytes,omitempty" doc:"Its size, if it is stored and not drawn on demand."`
}

// Dataset is an uploaded table.
type Dataset struct {
	ID         string    `json:"id" doc:"What a spec names it by, as {dataset: ID}. It derives from the content."`
	Bytes      int64     `json:"bytes"`
	UploadedAt time.Time `json:"uploaded_at"`
}

// DatasetPage is a part of a listing of datasets, in the order of their ids.
type DatasetPage struct {
	Datasets []Dataset `json:"datasets"`
	Next     string    `json:"next,omitempty" doc:"The cursor of the next page. The last page has none."`
}

// ModelList holds the bundled models.
type ModelList struct {
	Models []BundledModel `json:"models"`
}

// Problem is a refusal by the service, in the form of RFC 9457.
type Problem struct {
	Title  string     `json:"title" doc:"The name of the HTTP status."`
	Status int        `json:"status"`
	Detail string     `json:"detail"`
	Errors fault.List `json:"errors,omitempty" doc:"Every fault in the input, each under its field."`
}

func (p *Problem) Error() string {
	if len(p.Errors) > 0 {
		return p.Errors.Error()
	}
	return p.Detail
}

// Unwrap returns the faults, so that a caller can treat a refusal by the
// service as it does one by the engine.
func (p *Problem) Unwrap() error { return p.Errors.Err() }

// Caller is whom the service takes a request to be from.
type Caller struct {
	Owner     string `json:"owner"`
	LocalJobs bool   `json:"local_jobs,omitempty" doc:"Another owner, local, has jobs from before the service had tokens."`
}

// BundledModel is a model that comes with Gamut.
type BundledModel struct {
	Name    string `json:"name" doc:"What to write as model.builtin."`
	Summary string `json:"summary" doc:"What it models."`
	Text    string `json:"text" doc:"Its YAML file, to copy from."`
}
