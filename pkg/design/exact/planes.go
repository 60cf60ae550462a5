package exact

import (
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
)

// planes gathers what linear bounds say about a node. A plane is a level c and
// slopes g such that no design S has a log-determinant above c + Σ g_j over S.
// Its highest design takes the steepest slopes, so forcing one candidate in or
// out costs the difference between its slope and the marginal one.
type planes struct {
	size int
	// bound is above every design. ifTaken and ifDropped are above those with
	// and without each candidate.
	bound              float64
	ifTaken, ifDropped []float64
	// gains holds each candidate's log-determinant on its own.
	gains         []float64
	ranked, block []float64
}

// singular stands for the logarithm of zero, and can be subtracted from itself.
const singular = -1e6

// reset starts on p with Fischer's inequality: a determinant is at most the
// product of those of its diagonal blocks.
func (l *planes) reset(p Problem) {
	n := p.Covariance.Rows / p.Width
	l.size, l.bound = p.Size, math.Inf(1)
	l.block = resize(l.block, p.Width*p.Width)
	l.gains, l.ifTaken, l.ifDropped = resize(l.gains, n), resize(l.ifTaken, n), resize(l.ifDropped, n)
	for j := range n {
		p.ownBlock(l.block, j)
		l.gains[j] = max(linalg.CholeskyBlock(l.block, p.Width), singular)
		l.ifTaken[j], l.ifDropped[j] = l.bound, l.bound
	}
	l.add(0, l.gains)
}

// add takes in a plane, and returns the bound that it gives alone.
func (l *planes) add(level float64, slopes []float64) float64 {
	l.ranked = append(l.ranked[:0], slopes...)
	slices.Sort(l.ranked)
	out := len(slopes) - l.size
	lastIn, firstOut := l.ranked[out], l.ranked[out-1]
	for _, g := range l.ranked[out:] {
		level += g
	}
	for j, g := range slopes {
		l.ifTaken[j] = min(l.ifTaken[j], level-max(lastIn-g, 0))
		l.ifDropped[j] = min(l.ifDropped[j], level-max(g-firstOut, 0))
		l.bound = min(l.bound, max(l.ifTaken[j], l.ifDropped[j]))
	}
	return level
}

// resize returns n elements of arbitrary value, in s's storage if it fits.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
