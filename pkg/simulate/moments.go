package simulate

import "math"

// Mean estimates a mean in one pass, by Welford's updates. The zero value has
// seen nothing.
type Mean struct {
	N, Value float64
	Squares  float64 // Σ (x − Value)²
}

// Add takes in one draw, and returns how far it lay from the mean before it.
func (m *Mean) Add(x float64) float64 {
	step := x - m.Value
	m.N++
	m.Value += step / m.N
	m.Squares += step * (x - m.Value)
	return step
}

// Estimate returns the mean and its standard error, each NaN if there are too
// few draws for it.
func (m Mean) Estimate() (value, standardError float64) {
	if m.N == 0 {
		return math.NaN(), math.NaN()
	}
	return m.Value, math.Sqrt(m.Squares / (m.N * (m.N - 1)))
}

// Slope estimates the derivative of a mean output in one pass. Run i gives an
// output y_i, a score s_i of mean zero, and an unbiased derivative J_i that
// includes y_i s_i. The estimate is the mean of
//
//	J_i − ȳ₋ᵢ s_i,
//
// where ȳ₋ᵢ is the mean output of the other runs. That baseline is independent
// of s_i, so it removes variance and adds no bias.
type Slope struct {
	Y, J, S Mean
	JS, YS  float64 // sums of products of deviations
}

// Add takes in one run.
func (d *Slope) Add(output, derivative, score float64) {
	d.Y.Add(output)
	d.J.Add(derivative)
	step := d.S.Add(score)
	d.JS += step * (derivative - d.J.Value)
	d.YS += step * (output - d.Y.Value)
}

// Estimate returns the derivative and its standard error, each NaN if there
// are too few runs for it.
func (d Slope) Estimate() (value, standardError float64) {
	n, y := d.Y.N, d.Y.Value
	if n < 2 {
		return d.J.Estimate()
	}
	pairs := n * (n - 1)
	squares := d.J.Squares - 2*y*d.JS + y*y*d.S.Squares
	return d.J.Value - y*d.S.Value + d.YS/pairs, math.Sqrt(max(squares, 0) / pairs)
}
