package job

import (
	"time"
)

// MaxAsk is the most runs that one request may lease.
const MaxAsk = 100_000

// StateHeader has the job's state in the answer to an ask.
const StateHeader = "Gamut-State"

// Ask is a request for runs of an external model.
type Ask struct {
	// Count is the most runs that are wanted.
	Count int
	// Lease is how long they are offered to nobody else.
	Lease time.Duration
	// Client names who asks, so that it can retry and release its runs.
	Client string
}

// Offer is the answer to an [Ask].
type Offer struct {
	State State `json:"state" enum:"queued,running,waiting,succeeded,failed,cancelled" doc:"The job's state. Ask again until it has ended."`
	Runs  []Run `json:"runs" doc:"The runs that are now leased to you, if any."`
}

// Receipt is the answer to a tell.
type Receipt struct {
	State   State `json:"state" enum:"queued,running,waiting,succeeded,failed,cancelled"`
	Stored  int   `json:"stored" doc:"The answers that were new, and are now on disk."`
	Failed  int   `json:"failed" doc:"Those of them that tell of a failed run."`
	Ignored int   `json:"ignored" doc:"The answers to runs that were told before, or that the job no longer wants."`
}

// RunList names some of a job's runs.
type RunList struct {
	Runs []int `json:"runs" doc:"The ids of the runs."`
}

// Holding is the answer to a change of leases.
type Holding struct {
	State State `json:"state" enum:"queued,running,waiting,succeeded,failed,cancelled"`
	Runs  []int `json:"runs" doc:"The ids of the runs that the request took effect on."`
}

// Run asks for one run of an external model.
type Run struct {
	ID          int            `json:"id" doc:"The run's number within its job, which its answer repeats."`
	Seed        int32          `json:"seed" doc:"What a random model seeds itself with, from 0 to 2147483647."`
	Parameters  map[string]any `json:"parameters" doc:"Every parameter's value by name: a number, or the label of a choice."`
	Derivatives []string       `json:"derivatives,omitempty" doc:"The parameters whose derivatives are wanted, if the model has them."`
}

// Reply answers a [Run].
type Reply struct {
	ID               int                       `json:"id" doc:"The id of the run."`
	Outputs          map[string]any            `json:"outputs,omitempty" doc:"Every output by name: a number, or a list for a series. NaN or null fails the run."`
	Derivatives      map[string]map[string]any `json:"derivatives,omitempty" doc:"Derivatives by output and then by parameter, each shaped like its output. Any may be left out."`
	Error            string                    `json:"error,omitempty" doc:"Why the run failed, in place of outputs."`
	DerivativesError string                    `json:"derivatives_error,omitempty" doc:"Why derivatives that were wanted are missing."`
}
