package design

import (
	"math"

	"github.com/gamut-sim/gamut/pkg/design/exact"
	"github.com/gamut-sim/gamut/pkg/fault"
)

// Shape is the size of a problem, from which its cost follows.
type Shape struct {
	// Candidates, Kept and Size count sites, and Width the observations at each.
	Candidates, Kept, Size, Width int
	// Stages is the number of batches, or 0 for one.
	Stages        int
	Criterion     Criterion
	UnknownKernel bool
	// Free is set if the points may leave the candidates.
	Free bool
}

// Shape returns the size of p.
func (p Problem) Shape() Shape {
	return Shape{
		Candidates: len(p.Candidates), Kept: len(p.Kept), Size: sum(p.Stages), Width: p.Covariance.Width(), Stages: len(p.Stages),
		Criterion: p.Criterion, UnknownKernel: p.UnknownKernel, Free: p.movable() != nil,
	}
}

// movable returns p's covariance if its points may move, and else nil.
func (p Problem) movable() *Sites {
	if sites, ok := p.Covariance.(*Sites); ok && sites.Box != nil {
		return sites
	}
	return nil
}

// The limits of the methods, in observations: sites times their width.
const (
	// MaxDesign limits a design, kept sites included.
	MaxDesign = 5000
	// MaxCandidates limits the candidates.
	MaxCandidates = 20_000_000
	// MaxMatrix limits the candidates where their whole matrix is needed.
	MaxMatrix = 5000
	// MaxExact limits the candidates of a proof.
	MaxExact = 2500
	// MaxVariance limits a design by [Variance].
	MaxVariance = 1000
	// MaxUnknownKernel limits its points if the kernel is unknown.
	MaxUnknownKernel = 300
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

// DefaultCriterion returns the criterion for an emulator whose kernel is unknown:
// [Variance] if that takes a few seconds, and else [Projection].
func (s Shape) DefaultCriterion() Criterion {
	const stagesAtTheLimit = 4
	share := float64(s.Kept+s.Size) / MaxUnknownKernel
	if share > 1 || float64(s.Stages)*share*share*share > stagesAtTheLimit {
		return Projection
	}
	return Variance
}

// Check refuses a problem that is too large for a method, and names one that
// would serve. timed says that there is a time budget.
func (s Shape) Check(m Method, timed bool) error {
	const hopeless = 120 // ln of more designs than any proof has got through
	rows, lighter := s.Candidates*s.width(), Exchange
	if (s.Kept+s.Size)*s.width() > MaxDesign {
		return fault.New("size", "the design would hold %d points with %d observations each; the limit is %d observations", s.Kept+s.Size, s.width(), MaxDesign)
	}
	if s.scan() > exchangeScan {
		lighter = Greedy
	}
	switch {
	case s.Size > s.Candidates:
		return fault.New("size", "is %d, but there are only %d distinct candidates to add", s.Size, s.Candidates)
	case s.Candidates > MaxCandidates/s.width() || s.scan() > greedyScan:
		return fault.New("candidates", "%d are too many for a design of %d points, even with method greedy; use fewer", s.Candidates, s.Size)
	case s.Criterion == MutualInformation && (s.Candidates+s.Kept)*s.Width > MaxMatrix:
		return fault.New("criterion", "mutual information takes at most %d observations, and the candidates have %d; use fewer, or criterion entropy", MaxMatrix, (s.Candidates+s.Kept)*s.Width)
	case s.Criterion == Variance && s.UnknownKernel && s.Kept+s.Size > MaxUnknownKernel:
		return fault.New("criterion", "variance with no kernel takes at most %d points, and the design has %d; use projection, or name a kernel", MaxUnknownKernel, s.Kept+s.Size)
	case s.Criterion == Variance && !s.UnknownKernel && (s.Kept+s.Size)*s.Width > MaxVariance:
		return fault.New("criterion", "variance takes at most %d observations, and the design has %d; use entropy or projection", MaxVariance, (s.Kept+s.Size)*s.Width)
	case m == Exact && !s.Criterion.Bounded():
		return fault.New("method", "exact proves only entropy and mutual_information, not %s; use exchange", s.Criterion)
	case m == Exact && s.Free:
		return fault.New("method", "exact needs a list of candidates, such as {grid: 5}; for points that move freely use %s", lighter)
	case m == Exact && rows > MaxExact:
		return fault.New("method", "exact takes at most %d observations, and the candidates have %d; use %s", MaxExact, rows, lighter)
	case m == Exact && !timed && s.logDesigns() > hopeless:
		return fault.New("method", "choosing %d of %d is beyond proof; use %s, or set budget.seconds to get a design and its gap", s.Size, s.Candidates, lighter)
	case m == Exchange && lighter == Greedy && s.Criterion.Bounded():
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
	if points := int64(s.Kept + s.Size); s.Criterion == Variance && s.UnknownKernel {
		return 8 * (numbers + 12*min(2*points, MaxUnknownKernel)*(3+128/points)*(4*points+800))
	} else if !s.Criterion.Bounded() {
		return 8 * (numbers + (design+mostRegion)*(4*design+mostRegion))
	}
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
