package job

import (
	"encoding/json"
)

// DesignFile lists the points that a design added, stage by stage.
const DesignFile = "design.csv"

// DesignResult is the result of a design job. Its points are in design.csv.
// Entropies are in nats, and include the kept points. It stands here because
// two packages write it, the plain design and the sequential one.
type DesignResult struct {
	Outcome
	Method     string `json:"method" enum:"greedy,exchange,exact" doc:"The method used."`
	Criterion  string `json:"criterion" enum:"entropy,mutual_information,variance,projection"`
	Size       int    `json:"size" doc:"The points added."`
	Kept       int    `json:"kept,omitempty" doc:"The kept points that count."`
	Candidates int    `json:"candidates,omitempty" doc:"The distinct candidates. It is absent if points moved freely."`
	Indices    []int  `json:"indices,omitempty" doc:"The position among the candidates, from 0, of each row of design.csv."`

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

	Inputs        []string        `json:"inputs,omitempty" doc:"The columns of design.csv that the kernel reads."`
	Derivatives   []string        `json:"derivatives,omitempty" doc:"The inputs whose derivatives are observed."`
	Kernel        json.RawMessage `json:"kernel,omitempty" schema:"GpKernelSpec"`
	KernelUnknown bool            `json:"kernel_unknown,omitempty" doc:"No kernel was named, and the points were not chosen under this one. It serves only to give logdet, the entropies and variance."`
	Scaling       json.RawMessage `json:"scaling,omitempty" schema:"GpScaling" doc:"The coordinates in which the kernel, the derivatives and logdet are taken."`
	History       []DesignMark    `json:"history,omitempty" doc:"How a search of one stage closed its gap."`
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
	Points    int     `json:"points" doc:"How many points it was taken at: every point of the region or every candidate, or an even sample."`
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
