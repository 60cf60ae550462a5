// Package calibrate is the kind of job that finds which parameters fit some data.
// The methods are in pkg/infer.
package calibrate

import (
	"github.com/gamut-sim/gamut/pkg/infer"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// Kind registers calibrate jobs.
var Kind = &kind.Kind{Name: "calibrate", MainFile: PosteriorFile, PointsFile: PosteriorFile, Sample: sample, DividesBudget: true, Implementation: kind.Of(plan, outline)}

// The files of a calibrate job.
const (
	// PosteriorFile holds draws of equal weight, a column a parameter.
	PosteriorFile = "posterior.csv"
	// PredictiveFile holds each datum, and quantiles of what the posterior predicts
	// for it. A job with a log_likelihood has none.
	PredictiveFile = "predictive.csv"
)

// Spec describes a calibrate job.
type Spec struct {
	kind.Common
	Observed      *table.Source    `json:"observed,omitempty" doc:"The data: columns named as outputs, each row a repeat, or a column t and columns named as states or defined names. A blank is unobserved."`
	Noise         map[string]Noise `json:"noise,omitempty" doc:"The noise on each observed quantity. Without it, a stochastic model's own randomness is the noise, and any other model gets normal noise of unknown size."`
	LogLikelihood string           `json:"log_likelihood,omitempty" doc:"An output that is the logarithm of the likelihood, in place of observed and noise."`
	Samples       int              `json:"samples,omitempty" doc:"How many draws posterior.csv holds. The default is 4,000."`

	// observed is the table, once it has been read without fault.
	observed *observations
}

// Result is the result of a calibrate job.
type Result struct {
	job.Outcome
	Method           infer.Method      `json:"method" enum:"likelihood,emulator,simulation" doc:"How the posterior was found."`
	Converged        bool              `json:"converged" doc:"False if the draws should not be trusted."`
	Doubts           []string          `json:"doubts,omitempty" doc:"Why not, in plain words."`
	Misfit           bool              `json:"misfit" doc:"The model cannot produce the data."`
	Parameters       []Marginal        `json:"parameters" doc:"The posterior of each free parameter."`
	TradeOffs        []TradeOff        `json:"trade_offs,omitempty" doc:"Pairs of parameters that the data fix only in combination."`
	Best             Best              `json:"best" doc:"The point of the greatest posterior density that was found."`
	LogEvidence      *float64          `json:"log_evidence,omitempty" doc:"With a likelihood, the natural logarithm of its mean under the prior."`
	LogEvidenceError *float64          `json:"log_evidence_error,omitempty" doc:"Its standard error."`
	EffectiveSamples float64           `json:"effective_samples" doc:"How many independent draws those of posterior.csv were picked from."`
	Samples          int               `json:"samples" doc:"The rows of posterior.csv."`
	Observations     int               `json:"observations" doc:"The numbers observed, which are the rows of predictive.csv."`
	NoiseParameters  []space.Parameter `json:"noise_parameters,omitempty" doc:"The parameters that were added for noise of unknown size, with their priors."`
	Runs             int               `json:"runs" doc:"The runs made."`
	FailedRuns       int               `json:"failed_runs" doc:"The runs that failed. Their likelihood is 0."`
	Failures         []sim.Failure     `json:"failures,omitempty" doc:"The commonest reasons for failing."`
}

// Marginal is the posterior of one parameter. A label counts as its place among the choices, from 0.
type Marginal struct {
	Name       string             `json:"name"`
	Mean       float64            `json:"mean"`
	SD         float64            `json:"sd"`
	Lower      float64            `json:"lower" doc:"The 2.5% quantile."`
	Median     float64            `json:"median"`
	Upper      float64            `json:"upper" doc:"The 97.5% quantile."`
	Choices    map[string]float64 `json:"choices,omitempty" doc:"The probability of each choice."`
	PriorShare float64            `json:"prior_share" doc:"How much of its prior the posterior still covers: exp of minus their Kullback-Leibler divergence. Near 1, the data say nothing of it."`
	AtEdge     bool               `json:"at_edge,omitempty" doc:"The data push it to an end of its prior."`
	Multimodal bool               `json:"multimodal,omitempty" doc:"Its posterior has separate peaks, which a median and one interval describe poorly."`
}

// TradeOff is two parameters whose draws lie close to a curve.
type TradeOff struct {
	Parameters  [2]string `json:"parameters"`
	Correlation float64   `json:"correlation" doc:"That of their ranks."`
}

// Best is the best fit.
type Best struct {
	Parameters    map[string]any `json:"parameters" doc:"The value or the label of each parameter."`
	LogLikelihood *float64       `json:"log_likelihood,omitempty" doc:"Its likelihood's natural logarithm, if there is one."`
}
