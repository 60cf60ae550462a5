package job

// Budget caps a job's effort. A zero field sets no cap.
type Budget struct {
	Runs    int     `json:"runs,omitempty" doc:"The most runs that learning makes; for an external model, the most calls of any kind."`
	Seconds float64 `json:"seconds,omitempty" doc:"The longest that the search goes on. A job that stops here is not reproducible."`
}

// Stop says why a job ended.
type Stop string

// Progress is a job's state at a glance.
type Progress struct {
	Phase    string   `json:"phase,omitempty" doc:"What the job is doing."`
	Fraction float64  `json:"fraction" doc:"The share of the work that is done, from 0 to 1."`
	Runs     int      `json:"runs,omitempty" doc:"The runs made so far."`
	Nodes    int64    `json:"nodes,omitempty" doc:"The nodes that branch and bound has visited."`
	Entropy  *float64 `json:"entropy,omitempty" doc:"The entropy of the latest outputs, in nats."`
	LogDet   *float64 `json:"logdet,omitempty" doc:"The log-determinant of the best design so far."`
	Gap      *float64 `json:"gap,omitempty" doc:"How far the best design may be from the optimum."`
	Seconds  float64  `json:"seconds" doc:"The time spent computing, over all resumes."`
}

// The reasons to stop.
const (
	// Completed means that the method did all it had to do.
	Completed Stop = "completed"
	// Converged means that the method met its own stopping rule.
	Converged Stop = "converged"
	// OutOfRuns means that budget.runs was spent.
	OutOfRuns Stop = "runs"
	// OutOfTime means that budget.seconds was spent.
	OutOfTime Stop = "seconds"
	// ByUser means that the user stopped the job.
	ByUser Stop = "cancelled"
)
