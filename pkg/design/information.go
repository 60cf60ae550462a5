package design

import (
	"context"
	"errors"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/lists"
)

// information is the covariance C ⊕ C⁻¹. The mutual information between some
// sites S and all the others is
//
//	½ (ln det C[S] + ln det C⁻¹[S]),
//
// so it is an entropy design in which each site yields twice the observations.
// Every method for the one then serves the other.
type information struct {
	Covariance
	precision Matrix
	position  []int // of each site in precision
}

// newInformation returns the covariance for mutual information within some sites.
func newInformation(ctx context.Context, c Covariance, sites []int) (*information, error) {
	// Inverting loses twice the digits that factoring does.
	const leastPivot = 1e-10
	b, err := newBasis(ctx, c, sites)
	if errors.Is(err, errSingular) || err == nil && b.leastPivot < leastPivot {
		return nil, ErrDetermined
	}
	if err != nil {
		return nil, err
	}
	position := make([]int, c.Len())
	for i, site := range sites {
		position[site] = i
	}
	return &information{c, Matrix{b.lower, c.Width()}, position}, linalg.CholeskyInverse(ctx, b.lower, b.lower)
}

// ErrDetermined reports sites among which mutual information has no finite value.
var ErrDetermined = errors.New("some candidates are all but determined by the others, so the mutual information is unbounded")

func (c *information) Width() int { return 2 * c.Covariance.Width() }

func (c *information) Panel(sites []int) Panel {
	return informationPanel{c, c.Covariance.Panel(sites), c.precision.Panel(lists.Pick(c.position, sites))}
}

type informationPanel struct {
	*information
	upper, lower Panel
}

func (p informationPanel) Rows(dst linalg.Matrix, site int) {
	w, half := dst.Rows/2, dst.Cols/2
	for a := range dst.Rows {
		clear(dst.Row(a))
	}
	p.upper.Rows(dst.Slice(0, w, 0, half), site)
	p.lower.Rows(dst.Slice(w, 2*w, half, 2*half), p.position[site])
}

func (p informationPanel) Own(dst linalg.Matrix) {
	w := p.Covariance.Width()
	for entry := range dst.Rows {
		clear(dst.Row(entry))
	}
	part := linalg.New(w*w, dst.Cols)
	for half, panel := range []Panel{p.upper, p.lower} {
		panel.Own(part)
		for entry := range w * w {
			copy(dst.Row((half*w+entry/w)*2*w+half*w+entry%w), part.Row(entry))
		}
	}
}
