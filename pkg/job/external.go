package job

import (
	"time"

	"github.com/gamut-sim/gamut/pkg/sim/external"
)

// MaxAsk is the most runs that one request may lease.
const MaxAsk = 100_000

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
	State State              `json:"state" enum:"queued,running,waiting,succeeded,failed,cancelled" doc:"The job's state. Ask again until it has ended."`
	Runs  []external.Request `json:"runs" doc:"The runs that are now leased to you, if any."`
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
