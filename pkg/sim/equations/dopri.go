package equations

// The tableau of Dormand and Prince's pair of orders 5 and 4 (1980). The last
// row gives the solution, so its rate is the first of the next step.
var (
	dopriTimes = []float64{1. / 5, 3. / 10, 4. / 5, 8. / 9, 1, 1}
	dopriRows  = [][]float64{
		{1. / 5},
		{3. / 40, 9. / 40},
		{44. / 45, -56. / 15, 32. / 9},
		{19372. / 6561, -25360. / 2187, 64448. / 6561, -212. / 729},
		{9017. / 3168, -355. / 33, 46732. / 5247, 49. / 176, -5103. / 18656},
		{35. / 384, 0, 500. / 1113, 125. / 192, -2187. / 6784, 11. / 84},
	}
	dopriError = []float64{71. / 57600, 0, -71. / 16695, 71. / 1920, -17253. / 339200, 22. / 525, -1. / 40}
)

// dormandPrince is the explicit scheme.
func dormandPrince(o *solver, h node) (x []node, e estimate, err error) {
	g := o.g
	k := [][]node{o.slopes()}
	var before []node
	for stage, row := range dopriRows {
		before, x = x, combine(g, o.xs(), scaled(g, h, row[:1]), [][]node{o.overFirstWeight(row, k)})
		k = append(k, o.at(o.timeAt(dopriTimes[stage], h), x, o.rates()...))
	}
	// The last two stages share their time, so the ratio of their differences in
	// rate and in state estimates the fastest mode (Hairer and Wanner, IV.2).
	o.strained = g.Less(o.squaredDistance(x, before), g.Mul(g.Mul(h, h), o.squaredDistance(k[6], k[5])))
	return x, estimate{o.overFirstWeight(dopriError, k), g.Scale(dopriError[0], h)}, nil
}

// overFirstWeight returns Σ weights[j]·k[j] over weights[0]. The factor left out
// joins h, which then costs no instruction for each state and derivative.
func (o *solver) overFirstWeight(weights []float64, k [][]node) []node {
	ratios := each(weights[1:], func(weight float64) node { return o.g.Const(weight / weights[0]) })
	return combine(o.g, k[0], ratios, k[1:])
}

func (o *solver) squaredDistance(a, b []node) (sum node) {
	for i := range a {
		difference := o.g.Sub(a[i], b[i])
		sum = o.g.AddProduct(sum, difference, difference)
	}
	return sum
}

// timeAt returns the time a fraction of the way through a step. Its end falls
// exactly on the stop if it reaches that.
func (o *solver) timeAt(fraction float64, h node) node {
	g := o.g
	t := g.AddProduct(o.t, g.Const(fraction), h)
	if fraction < 1 {
		return t
	}
	return g.If(g.Less(h, g.Sub(o.stop, o.t)), g.Min(t, o.stop), o.stop)
}
