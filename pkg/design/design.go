// Package design chooses where to run a simulator or place sensors, by a
// [Criterion] on a Gaussian process or on the points themselves.
//
// A [Problem] holds a [Covariance] over some sites. [Placement] makes one from
// points and a kernel, and [NewMatrix] from a matrix. [Choose] solves it in one
// call, and [Solve] under a driver that saves and reports its progress. A search
// starts greedily, improves by exchange and, for entropy and mutual information,
// ends with a proof, as far as its [Method] goes.
package design

import (
	"context"
	"fmt"

	"github.com/gamut-sim/gamut/pkg/design/exact"
	"github.com/gamut-sim/gamut/pkg/driver"
)

// Method says how hard to search.
type Method string

// The methods.
const (
	// Auto goes as far as is quick.
	Auto Method = "auto"
	// Greedy adds the site with the greatest gain, one at a time.
	Greedy Method = "greedy"
	// Exchange then swaps sites, and restarts from perturbed designs.
	Exchange Method = "exchange"
	// Exact then proves the optimum by branch and bound.
	Exact Method = "exact"
)

// Criterion says what makes a design good.
type Criterion string

// The criteria.
const (
	// Entropy is that of the observations, measured as their log-determinant.
	Entropy Criterion = "entropy"
	// MutualInformation is that between the sites observed and the other
	// candidates, in nats.
	MutualInformation Criterion = "mutual_information"
	// Variance is the least mean predictive variance over a region.
	Variance Criterion = "variance"
	// Projection spreads the points in every subset of the inputs, with no
	// regard to a kernel. Free points form a Latin hypercube.
	Projection Criterion = "projection"
)

// Bounded reports whether a search by c has a value, a bound and so proofs.
func (c Criterion) Bounded() bool { return c != Variance && c != Projection }

// Problem asks for a design. An empty Method is [Auto], and an empty Criterion
// is [Entropy].
type Problem struct {
	Covariance Covariance
	// Kept lists the sites that are observed already, and Candidates, in
	// ascending order, those to choose from.
	Kept, Candidates []int
	// Region lists the sites over which [Variance] is averaged. Without it they
	// are the candidates, or the box if points move freely.
	Region []int
	// UnknownKernel has [Variance] average over the kernels that a simulator may
	// have, in place of the covariance's own.
	UnknownKernel bool
	// Stages holds the number of sites to add in each batch. Each is chosen
	// given those before it.
	Stages    []int
	Method    Method
	Criterion Criterion
	Seed      int64
	// Seconds, if set, replaces the default effort. The driver must have the
	// same budget, and the stages share it equally.
	Seconds float64
}

// Design is the answer to a [Problem].
type Design struct {
	// Sites lists those added, stage by stage. It falls short of the size only
	// if the search was cancelled.
	Sites []int
	// Kept lists the kept sites that count: those the others do not determine.
	Kept []int
	// Method is the one used, which is never [Auto].
	Method Method
	// Value is that of the criterion, kept sites included, if it is
	// [Criterion.Bounded].
	Value float64
	// UpperBound is above the value of any design, or +∞ if nothing is known.
	UpperBound float64
	// Stages has the same for each stage, given the stages before it.
	Stages []Stage
	// History is how a search of one stage closed in.
	History []Mark
}

// Stage is a batch of a design.
type Stage struct {
	Size              int
	Value, UpperBound float64
}

// Mark is the state of a search after some steps.
type Mark struct {
	Step              int
	Value, UpperBound float64
}

// Proved reports whether a bound shows that a value is the optimum.
func Proved(value, upperBound float64) bool { return upperBound <= value+exact.Tolerance }

// RankError reports a design that cannot grow to the size asked for.
type RankError struct {
	// Reached is how many sites could be added.
	Reached int
}

func (e *RankError) Error() string {
	return fmt.Sprintf("is above the rank of the covariance: after %d points, every other candidate is determined to within rounding", e.Reached)
}

// Choose solves p with the default effort.
func Choose(ctx context.Context, p Problem) (*Design, error) {
	design, _, err := Solve(ctx, &driver.Driver{Budget: driver.Budget{Seconds: p.Seconds}}, p)
	return design, err
}

// Solve solves p under a driver. If time runs out, what is left to choose is
// chosen greedily. If the job is cancelled, the design is the best so far.
func Solve(ctx context.Context, d *driver.Driver, p Problem) (*Design, driver.Stop, error) {
	s, err := newSolver(ctx, p)
	if err != nil {
		return nil, "", err
	}
	stop, err := d.Search(ctx, s)
	if stop == driver.OutOfTime {
		err = hurry(ctx, s)
	}
	if err != nil {
		return nil, "", err
	}
	design, err := s.Design(context.WithoutCancel(ctx))
	return design, stop, err
}

// solver is a search for a design.
type solver interface {
	driver.Search
	Design(ctx context.Context) (*Design, error)
	// rush leaves out all further work that a whole design can do without.
	rush()
}

func newSolver(ctx context.Context, p Problem) (solver, error) {
	if p.Criterion.Bounded() {
		return NewSearch(ctx, p)
	}
	return newLocalSearch(ctx, p)
}

// hurry ends a search by the shortest way to a whole design.
func hurry(ctx context.Context, s solver) (err error) {
	s.rush()
	for done := false; !done && err == nil; {
		done, err = s.Step(ctx)
	}
	return err
}
