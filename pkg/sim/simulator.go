// Package sim runs simulators: models written in a spec, and users' own
// programs. Both answer a batch of runs through the same interface.
package sim

import (
	"context"
	"errors"
	"slices"

	"github.com/gamut-sim/gamut/pkg/rows"
)

// Simulator answers batches of runs. A run's answer depends on its parameters
// and its seed alone, not on its batch or on the number of threads.
type Simulator interface {
	// Run returns one answer for each run. A run that goes wrong fails
	// alone, in the answers; an error means that the batch has none. With the
	// context's error an external model may return the answers it has, the
	// other runs marked [NotRun].
	Run(ctx context.Context, batch *Batch) (*Answers, error)
}

// ErrWaiting is what a simulator returns when others will answer the batch
// later. The job is set aside, and asks for the same batch when it resumes.
var ErrWaiting = errors.New("waiting for runs to be told")

// Traits is what a job needs to know about a model before it runs it.
type Traits struct {
	Outputs []Column
	// States holds an expression for each quantity that the model moves through time.
	States []string
	// External models are the user's own programs, whose every call counts.
	External bool
	// Stochastic is set when outputs depend on the seed. It is unknown, and
	// not set, for an external model.
	Stochastic bool
	// Smooth is set when Exact derivatives are those of the run itself.
	Smooth bool
	// Network is set if the model's network was read from a table.
	Network *NetworkSize
	// Unread lists the parameters that were likely meant for the model, and that it does not read.
	Unread []Unread
	// Derivatives lists the kinds that a batch may ask for.
	Derivatives []Derivatives
	// Bytes estimates the working memory of the model itself.
	Bytes int64
}

// Unread is a parameter that a model does not read, and the reason.
type Unread struct{ Parameter, Reason string }

// Offers reports whether the model gives a kind of derivative.
func (t Traits) Offers(d Derivatives) bool { return slices.Contains(t.Derivatives, d) }

// Column is one number that a run puts out. A series has a column for each of
// its points, named like "I[3]".
type Column struct {
	Name string
	// Output is the position in Model.Outputs of the output it belongs to.
	Output int
}

// Derivatives says which derivatives of the outputs a batch wants.
type Derivatives string

// The kinds of derivative.
const (
	// NoDerivatives asks for outputs alone.
	NoDerivatives Derivatives = ""
	// Exact derivatives are those of the run for a smooth model. For one that
	// draws discrete events, their mean over runs is the derivative of the
	// mean output.
	Exact Derivatives = "exact"
	// Gumbel is the Gumbel-Softmax surrogate, for pathwise training.
	Gumbel Derivatives = "gumbel"
	// StraightThrough is the straight-through surrogate, for pathwise training.
	StraightThrough Derivatives = "straight_through"
)

// Batch is a set of runs to make.
type Batch struct {
	// First is the number of the first run within its job; the rest follow.
	First int
	// Points has a row a run and a column for every parameter, fixed ones
	// too, in the user's units.
	Points      rows.Matrix
	Seeds       []int32
	Derivatives Derivatives
	// By lists the parameters whose derivatives are wanted. Nil means the free
	// ones that are not discrete. A model may give more than were asked for.
	By []int
	// Temperature is that of the Gumbel surrogate.
	Temperature float64
	// MaxCalls caps the calls to an external model for this batch, retries
	// and runs offered again included. Zero means no cap.
	MaxCalls int
}

// Answers holds the outcome of a batch, a row a run.
type Answers struct {
	// Outputs has the columns of Traits.Outputs. A failed run's row is NaN.
	Outputs rows.Matrix
	// Jacobians is empty unless derivatives were asked for and the model gave
	// some. Column o·parameters + p is ∂output o/∂parameter p, or NaN where
	// that is unknown.
	Jacobians rows.Matrix
	// Scores is empty unless Exact derivatives rest on the probability of the
	// path taken. Column p is then ∂ ln(probability)/∂parameter p, and
	// Jacobians includes output × score. A score has mean zero, so subtracting
	// baseline × score removes variance and adds no bias.
	Scores rows.Matrix
	// Failures holds the reason for each failed run, by its row.
	Failures map[int]string
	// Notes explain the derivatives that are unknown, each reason once.
	Notes []string
	// Approximations say how runs departed from the model as it is written.
	Approximations []string
	// Work counts each run's operations, derivatives and repeats included. It is
	// empty unless the model is an ODE, whose runs can differ widely in that.
	Work []float64
	// Calls counts the calls to an external model, and is zero for others.
	Calls int
}

// NotRun is the failure of a run that was never answered, because the job was
// cancelled or retries of others used up Batch.MaxCalls. It says nothing about
// the run's parameters.
const NotRun = "not run"
