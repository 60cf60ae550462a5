package job

import (
	"github.com/gamut-sim/gamut/pkg/design"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/table"
)

// The data files of a design job.
const (
	// DesignFile lists the points that were added, stage by stage.
	DesignFile = "design.csv"
	// KeptFile lists the kept points, if there are any.
	KeptFile = "kept.csv"
	// VarianceFile lists points spread over the candidates or the box. Its last
	// column is the predictive variance that the design leaves there.
	VarianceFile = "variance.csv"
)

// DesignFields are the fields of a design job.
type DesignFields struct {
	Size       int              `json:"size,omitempty" doc:"How many points to add. The default is the sum of the stages."`
	Candidates *Candidates      `json:"candidates,omitempty" doc:"The points to choose from. Without it, points move freely within the parameters."`
	Kernel     *gp.KernelSpec   `json:"kernel,omitempty" kinds:"design,emulate" doc:"How the output at one point covaries with that at another."`
	Scaling    string           `json:"scaling,omitempty" kinds:"design,emulate" enum:"bounds,common,earth" doc:"bounds takes each input to [0,1]; common keeps the proportions of a map; earth takes latitude and longitude, with theta per kilometre."`
	Covariance *table.Source    `json:"covariance,omitempty" doc:"The candidates' covariance matrix, in place of parameters, candidates and kernel."`
	Keep       *table.Source    `json:"keep,omitempty" doc:"Points that are already run or placed. With a covariance, a column named index or name."`
	Stages     []int            `json:"stages,omitempty" doc:"The sizes of batches to choose in turn, each given those before."`
	Criterion  design.Criterion `json:"criterion,omitempty" enum:"entropy,mutual_information" doc:"What to maximise. Mutual information with the other candidates suits sensors."`
}

// Candidates says where a design's points may be. One kind is given.
type Candidates struct {
	Grid    int           `json:"grid,omitempty" doc:"A grid with this many values of each parameter, both ends included."`
	Sobol   int           `json:"sobol,omitempty" doc:"This many Sobol points."`
	Table   *table.Source `json:"table,omitempty" doc:"A table with a row for each candidate."`
	Job     string        `json:"job,omitempty" doc:"An exploration, from whose proposal to draw. The kernel then works in the coordinates where that proposal is even."`
	Columns []string      `json:"columns,omitempty" doc:"The table's columns that are inputs. The default is those named in parameters."`
}

// DesignResult is the result of a design job. Its points are in design.csv.
// Entropies are in nats, and include the kept points.
type DesignResult struct {
	Outcome
	Method     design.Method    `json:"method" enum:"greedy,exchange,exact" doc:"The method used."`
	Criterion  design.Criterion `json:"criterion" enum:"entropy,mutual_information"`
	Size       int              `json:"size" doc:"The points added."`
	Kept       int              `json:"kept,omitempty" doc:"The kept points that count."`
	Candidates int              `json:"candidates,omitempty" doc:"The distinct candidates. It is absent if points moved freely."`
	Indices    []int            `json:"indices,omitempty" doc:"The position among the candidates, from 0, of each row of design.csv."`

	LogDet            float64  `json:"logdet" doc:"The log-determinant of the covariance of all observations."`
	Entropy           float64  `json:"entropy" doc:"The entropy of all observations."`
	MutualInformation *float64 `json:"mutual_information,omitempty" doc:"That between the design and the other candidates, if it is the criterion."`
	UpperBound        *float64 `json:"upper_bound,omitempty" doc:"No design has a greater logdet, or mutual_information if that is the criterion."`
	Gap               *float64 `json:"gap,omitempty" doc:"How far the design is below the upper bound."`
	Proved            bool     `json:"proved" doc:"No design from these candidates is better by more than 1e-6."`

	ValuesEntropy      *float64 `json:"entropy_of_values,omitempty" doc:"With derivatives, the entropy of the values alone."`
	DerivativesEntropy *float64 `json:"entropy_of_derivatives,omitempty" doc:"With derivatives, their entropy given the values."`
	KeptEntropy        *float64 `json:"entropy_of_kept,omitempty" doc:"The entropy of the kept points. The stages' add to it to make the whole."`

	Stages        []DesignStage      `json:"stages,omitempty" doc:"The batches, in the order of design.csv."`
	LeastDistance *float64           `json:"least_distance,omitempty" doc:"The least distance between two points, in the kernel's coordinates."`
	Variance      *RemainingVariance `json:"variance,omitempty" doc:"The predictive variance that the design leaves."`

	Inputs      []string       `json:"inputs,omitempty" doc:"The columns of design.csv that the kernel reads."`
	Derivatives []string       `json:"derivatives,omitempty" doc:"The inputs whose derivatives are observed."`
	Kernel      *gp.KernelSpec `json:"kernel,omitempty"`
	Scaling     *gp.Scaling    `json:"scaling,omitempty" doc:"The coordinates in which the kernel, the derivatives and logdet are taken."`
	History     []DesignMark   `json:"history,omitempty" doc:"How a search of one stage closed its gap."`

	SequentialResult
}

// DesignStage is a batch of a design.
type DesignStage struct {
	Size    int      `json:"size"`
	Entropy float64  `json:"entropy" doc:"The entropy of its observations, given all before them."`
	Proved  bool     `json:"proved" doc:"It is the best batch, given those before it."`
	Error   *float64 `json:"error,omitempty" doc:"With a model, the largest cross-validated error of an output after it."`
}

// RemainingVariance sums up variance.csv.
type RemainingVariance struct {
	Points    int     `json:"points" doc:"How many points it was taken at: every candidate, or an even sample."`
	Mean      float64 `json:"mean"`
	Max       float64 `json:"max"`
	PriorMean float64 `json:"prior_mean" doc:"The mean before any observation."`
}

// DesignMark is the state of a search after some steps.
type DesignMark struct {
	Step       int      `json:"step"`
	Best       float64  `json:"best" doc:"The logdet, or mutual information, of the best design so far."`
	UpperBound *float64 `json:"upper_bound,omitempty"`
}
