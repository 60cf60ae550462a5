// Package design chooses where to observe a Gaussian process: the sites whose
// observations have the greatest entropy, which is to say the greatest
// log-determinant of their covariance.
//
// A [Problem] holds a [Covariance] over some sites. [Placement] makes one from
// points and a kernel, and [NewMatrix] from a matrix. [Choose] solves it in one
// call, and a [Search] does so in steps, for a driver that saves and reports
// its progress. The search starts greedily, improves by exchange and ends with
// a proof, as far as its [Method] goes.
package design

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/pkg/design/exact"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/fault"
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

// Criterion says what to maximise.
type Criterion string

// The criteria.
const (
	// Entropy is that of the observations, measured as their log-determinant.
	Entropy Criterion = "entropy"
	// MutualInformation is that between the sites observed and the other
	// candidates, in nats. It keeps sensors away from the border.
	MutualInformation Criterion = "mutual_information"
)

// Problem asks for a design. An empty Method is [Auto], and an empty Criterion
// is [Entropy].
type Problem struct {
	Covariance Covariance
	// Kept lists the sites that are observed already, and Candidates, in
	// ascending order, those to choose from.
	Kept, Candidates []int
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
	// Method is the furthest that the search went.
	Method Method
	// Value is that of the criterion, kept sites included.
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
	s, err := NewSearch(ctx, p)
	if err != nil {
		return nil, "", err
	}
	stop, err := d.Search(ctx, s)
	s.hurried = true
	for done := stop != driver.OutOfTime; !done && err == nil; {
		done, err = s.Step(ctx)
	}
	if err != nil {
		return nil, "", err
	}
	design, err := s.Design(context.WithoutCancel(ctx))
	return design, stop, err
}

// Shape is the size of a problem, from which its cost follows.
type Shape struct {
	// Candidates, Kept and Size count sites, and Width the observations at each.
	Candidates, Kept, Size, Width int
	Criterion                     Criterion
	// Free is set if the points may leave the candidates.
	Free bool
}

// The limits of the methods, in observations: sites times their width.
const (
	// MaxDesign limits a design, kept sites included.
	MaxDesign = 8000
	// MaxCandidates limits the candidates.
	MaxCandidates = 20_000_000
	// MaxMatrix limits the candidates where their whole matrix is needed.
	MaxMatrix = 5000
	// MaxExact limits the candidates of a proof.
	MaxExact = 2500
	// cheapProof is where a bound takes moments, and a proof is worth a try.
	cheapProof = 200
)

// The limits on the work of conditioning every candidate on a whole design.
const (
	quickScan    = 200 * exact.Millisecond
	exchangeScan = 20_000 * exact.Millisecond
	greedyScan   = 2_000_000 * exact.Millisecond
)

// width returns the observations at a site, as the search sees them.
func (s Shape) width() int {
	if s.Criterion == MutualInformation {
		return 2 * s.Width
	}
	return s.Width
}

func (s Shape) scan() exact.Work {
	return scanWork((s.Kept+s.Size)*s.width(), s.Candidates*s.width())
}

// logDesigns returns the logarithm of the number of designs.
func (s Shape) logDesigns() (sum float64) {
	for i := range min(s.Size, s.Candidates-s.Size) {
		sum += math.Log(float64(s.Candidates-i) / float64(i+1))
	}
	return sum
}

// Check refuses a problem that is too large for a method, and names one that
// would serve. timed says that there is a time budget.
func (s Shape) Check(m Method, timed bool) error {
	const hopeless = 120 // ln of more designs than any proof has got through
	rows, lighter := s.Candidates*s.width(), Exchange
	if s.Size > MaxDesign || (s.Kept+s.Size)*s.width() > MaxDesign {
		return fault.New("size", "the design would hold %d points with %d observations each; the limit is %d observations", s.Kept+s.Size, s.width(), MaxDesign)
	}
	if s.scan() > exchangeScan {
		lighter = Greedy
	}
	switch {
	case s.Size > s.Candidates:
		return fault.New("size", "is %d, but there are only %d distinct candidates to add", s.Size, s.Candidates)
	case rows > MaxCandidates || s.scan() > greedyScan:
		return fault.New("candidates", "%d are too many for a design of %d points, even with method greedy; use fewer", s.Candidates, s.Size)
	case s.Criterion == MutualInformation && (s.Candidates+s.Kept)*s.Width > MaxMatrix:
		return fault.New("criterion", "mutual information takes at most %d observations, and the candidates have %d; use fewer, or criterion entropy", MaxMatrix, (s.Candidates+s.Kept)*s.Width)
	case m == Exact && s.Free:
		return fault.New("method", "exact needs a list of candidates, such as {grid: 5}; for points that move freely use %s", lighter)
	case m == Exact && rows > MaxExact:
		return fault.New("method", "exact takes at most %d observations, and the candidates have %d; use %s", MaxExact, rows, lighter)
	case m == Exact && !timed && s.logDesigns() > hopeless:
		return fault.New("method", "choosing %d of %d is beyond proof; use %s, or set budget.seconds to get a design and its gap", s.Size, s.Candidates, lighter)
	case m == Exchange && lighter == Greedy:
		return fault.New("method", "choosing %d of %d is too large for exchange; use greedy", s.Size, s.Candidates)
	}
	return nil
}

// reach returns the furthest method that m may use.
func (s Shape) reach(m Method, timed bool) Method {
	const fewDesigns = 20 // ln of what enumeration gets through in moments
	rows := s.Candidates * s.width()
	switch {
	case m != Auto:
		return m
	case !s.Free && (rows <= cheapProof || rows <= MaxExact && s.logDesigns() < fewDesigns):
		return Exact
	case s.scan() <= quickScan || timed && s.scan() <= exchangeScan:
		return Exchange
	}
	return Greedy
}

// Bytes estimates the most memory that a method uses, besides the covariance.
func (s Shape) Bytes(m Method, cores int) int64 {
	const perCandidate, shortlist = 12, 2048
	w := int64(s.width())
	design, rows := int64(s.Kept+s.Size)*w, int64(s.Candidates)*w
	numbers := perCandidate*int64(s.Candidates) + 4*design*design + min(2*design*min(rows, max(shortlist*w, rows/32)), 1<<26)
	if m = s.reach(m, true); m != Greedy {
		numbers += int64(cores) * design * (2*design + min(rows, w*int64(max(shortlist, 32*s.Size))))
	}
	if m == Exact {
		numbers += int64(2+4*cores)*rows*rows + min(int64(math.Exp(min(s.logDesigns(), 20))), 1<<23)
	}
	if s.Criterion == MutualInformation {
		numbers += (rows + design) * (rows + design) / 2
	}
	return 8 * numbers
}

func sum(sizes []int) (total int) {
	for _, size := range sizes {
		total += size
	}
	return total
}

// sorted returns a copy of sites in ascending order.
func sorted(sites []int) []int { return slices.Sorted(slices.Values(sites)) }
