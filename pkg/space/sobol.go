package space

import (
	"math/bits"

	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// sobolBits is the number of binary digits in a coordinate.
const sobolBits = 32

// sobol holds the direction numbers: sobol[b][k] is what bit b of a point's
// Gray code adds, by exclusive or, to its coordinate k.
type sobol [sobolBits][]uint32

// Sobol returns the first n points of the unscrambled Sobol sequence in dim
// dimensions, the origin first. The first 64 coordinates equal SciPy's.
func Sobol(n, dim int) rows.Matrix {
	sequence, points := newSobol(dim), rows.New(n, dim)
	parallel.Each(n, pointsPerTask, func(_, lo, hi int) { sequence.fill(points.Slice(lo, hi), lo) })
	return points
}

// ScrambledSobol is [Sobol] under Owen's scrambling, which makes each point
// uniform and keeps the points evenly spread. Each digit is flipped by a hash of
// those before it (Laine and Karras 2011; Burley 2020).
func ScrambledSobol(n, dim int, seed int64) rows.Matrix {
	points, keys, stream := Sobol(n, dim), make([]uint64, dim), random.New(seed, "scramble")
	for j := range keys {
		keys[j] = stream.Uint64()
	}
	for i := range n {
		for j, u := range points.Row(i) {
			// Reversed, a digit's predecessors are the lower bits, which is all that a product carries up.
			x := bits.Reverse32(uint32(u * (1 << sobolBits)))
			x ^= x * 0x3d20adea
			x = (x + uint32(keys[j])) * (uint32(keys[j]>>32) | 1)
			x ^= x * 0x05526c56
			x ^= x * 0x53a22864
			points.Row(i)[j] = (float64(bits.Reverse32(x)) + 0.5) / (1 << sobolBits)
		}
	}
	return points
}

// newSobol gives each dimension after the first the next primitive polynomial
// x^s + a₁x^(s−1) + … + 1 over GF(2), and extends its s initial numbers by
//
//	v_b = a₁v_(b−1) ⊕ … ⊕ v_(b−s) ⊕ v_(b−s)/2^s.
func newSobol(dim int) *sobol {
	var v sobol
	for b := range v {
		v[b] = make([]uint32, dim)
		if dim > 0 {
			v[b][0] = 1 << (sobolBits - 1 - b)
		}
	}
	polynomial := uint32(1)
	for k := 1; k < dim; k++ {
		for polynomial += 2; !isPrimitive(polynomial); {
			polynomial += 2
		}
		degree := bits.Len32(polynomial) - 1
		for b, m := range initialNumbers(k, degree) {
			v[b][k] = m << (sobolBits - 1 - b)
		}
		for b := degree; b < sobolBits; b++ {
			v[b][k] = v[b-degree][k] >> degree
			for j := 1; j <= degree; j++ {
				v[b][k] ^= (polynomial >> (degree - j) & 1) * v[b-j][k]
			}
		}
	}
	return &v
}

// isPrimitive reports whether the powers of x, modulo a polynomial with a
// constant term, pass through every nonzero remainder before they return to 1.
func isPrimitive(polynomial uint32) bool {
	degree := bits.Len32(polynomial) - 1
	for power, order := uint32(1), 1; ; order++ {
		power <<= 1
		power ^= (power >> degree) * polynomial
		if power == 1 {
			return order == 1<<degree-1
		}
	}
}

// initialNumbers returns m₁ … m_degree for dimension k. Any odd m_i below 2^i
// give a Sobol sequence, so past the table they come from a fixed stream.
func initialNumbers(k, degree int) []uint32 {
	if k <= len(joeKuo) {
		return joeKuo[k-1]
	}
	stream, m := random.New(0, "sobol", k), make([]uint32, degree)
	for i := range m {
		m[i] = uint32(2*stream.IntN(1<<i) + 1)
	}
	return m
}

// fill writes the points from number first on.
func (v *sobol) fill(points rows.Matrix, first int) {
	digits := make([]uint32, points.Cols)
	flip := func(bit int) {
		for k, direction := range v[bit] {
			digits[k] ^= direction
		}
	}
	for gray := uint32(first ^ first>>1); gray != 0; gray &= gray - 1 {
		flip(bits.TrailingZeros32(gray))
	}
	for r := range points.Rows {
		point := points.Row(r)
		for k, d := range digits {
			point[k] = float64(d) / (1 << sobolBits)
		}
		flip(bits.TrailingZeros32(uint32(first + r + 1)))
	}
}
