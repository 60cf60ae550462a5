package space

import (
	"math"
	"sync/atomic"
)

const (
	// Each tail is cut into octaves of probability, and each octave into pieces. A
	// quantile is singular at 0, so it is then about equally smooth on every piece.
	octaves         = 52
	piecesPerOctave = 4
	nodesPerPiece   = 11
	// interpolationError is the most that a piece may be off, as a share of its rise.
	interpolationError = 1e-10
)

// interpolated speeds up a distribution whose quantile is found by a search. It
// fits a polynomial to each piece when that is first needed.
type interpolated struct {
	distribution
	pieces [2][octaves * piecesPerOctave]atomic.Pointer[polynomial]
}

func (d *interpolated) Quantile(p float64) float64 {
	side, tail := 0, p
	if p > 0.5 {
		side, tail = 1, 1-p
	}
	fraction, exponent := math.Frexp(tail)
	if tail <= 0 || -exponent >= octaves {
		return d.distribution.Quantile(p)
	}
	part := int((2*fraction - 1) * piecesPerOctave)
	place := &d.pieces[side][-exponent*piecesPerOctave+part]
	piece := place.Load()
	if piece == nil {
		width := math.Ldexp(0.5/piecesPerOctave, exponent)
		from := float64(piecesPerOctave+part) * width
		if side == 1 {
			from = 1 - from - width
		}
		piece = interpolate(d.distribution.Quantile, from, from+width)
		place.Store(piece)
	}
	if !piece.accurate {
		return d.distribution.Quantile(p)
	}
	return piece.at(p)
}

// polynomial is in Newton's form, which takes its nodes as they were rounded.
type polynomial struct {
	nodes, coefficients [nodesPerPiece]float64
	accurate            bool
}

// interpolate fits f at Chebyshev nodes, and tests the fit at both ends, where its error peaks.
func interpolate(f func(float64) float64, from, to float64) *polynomial {
	var p polynomial
	for i := range p.nodes {
		p.nodes[i] = from + float64((to-from)*(1+math.Cos(math.Pi*(float64(i)+0.5)/nodesPerPiece))/2)
		p.coefficients[i] = f(p.nodes[i])
		for j := range i {
			p.coefficients[i] = (p.coefficients[i] - p.coefficients[j]) / (p.nodes[i] - p.nodes[j])
		}
	}
	low, high := f(from), f(to)
	p.accurate = max(math.Abs(p.at(from)-low), math.Abs(p.at(to)-high)) <= interpolationError*(high-low)
	return &p
}

func (p *polynomial) at(x float64) (y float64) {
	for i := nodesPerPiece - 1; i >= 0; i-- {
		y = float64(y*(x-p.nodes[i])) + p.coefficients[i]
	}
	return y
}
