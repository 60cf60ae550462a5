package job

import "time"

// Trade is what a machine that helps with the model in a job's spec sends to the
// job. It brings answers, keeps runs and asks for more, all at once.
type Trade struct {
	Build   string         `json:"build" doc:"The helper's build of Gamut, which must be that of the job's worker."`
	Answers []SharedAnswer `json:"answers,omitempty"`
	Holding []int64        `json:"holding,omitempty" doc:"The runs that are under way, whose leases are renewed."`
	Most    int            `json:"most,omitempty" doc:"The most runs that are wanted."`
	Least   int            `json:"least,omitempty" doc:"How many are wanted even when few are left."`
	Lease   time.Duration  `json:"lease" doc:"How long the runs are offered to nobody else, in nanoseconds."`
}

// Share is the answer to a [Trade].
type Share struct {
	State State       `json:"state" enum:"queued,running,waiting,succeeded,failed,cancelled"`
	Terms *Terms      `json:"terms,omitempty" doc:"Absent unless the job is sharing its runs."`
	Runs  []SharedRun `json:"runs,omitempty" doc:"The runs that are now leased to you, in order."`
	Held  int         `json:"held" doc:"How many of the runs under way are still wanted."`
}

// Terms say how the runs of a batch are to be made.
type Terms struct {
	Build       string  `json:"build"`
	Derivatives string  `json:"derivatives,omitempty"`
	By          []int   `json:"by,omitzero"`
	Temperature float64 `json:"temperature,omitempty"`
}

// SharedRun is one run of the model in a job's spec.
type SharedRun struct {
	ID    int64  `json:"id"`
	Seed  int32  `json:"seed"`
	Point []byte `json:"point" doc:"Like all lists of numbers here, little-endian float64, which keeps every bit."`
}

// SharedAnswer answers a [SharedRun].
type SharedAnswer struct {
	ID             int64     `json:"id"`
	Outputs        []byte    `json:"outputs"`
	Jacobian       []byte    `json:"jacobian,omitempty"`
	Scores         []byte    `json:"scores,omitempty"`
	Work           []float64 `json:"work,omitempty"`
	Failure        *string   `json:"failure,omitempty"`
	Notes          []string  `json:"notes,omitempty"`
	Approximations []string  `json:"approximations,omitempty"`
}
