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
	// dopriBulge raises the cubic between the ends to an interpolant of order 4.
	dopriBulge = []float64{
		-12715105075. / 11282082432, 0, 87487479700. / 32700410799, -10690763975. / 1880347072,
		701980252875. / 199316789632, -1453857185. / 822651844, 69997945. / 29380423,
	}
)

// dormandPrince is the explicit scheme.
func dormandPrince(o *solver, h node) (trial, error) {
	g := o.g
	k, rates := [][]node{o.slopes()}, o.stageRates()
	var before, x []node
	for stage, row := range dopriRows {
		before, x = x, combine(g, o.xs(), scaled(g, h, row[:1]), [][]node{o.overFirstWeight(row, k)})
		k = append(k, o.at(o.timeAt(dopriTimes[stage], h), x, rates...))
	}
	// The last two stages share their time, so the ratio of their differences in
	// rate and in state estimates the fastest mode (Hairer and Wanner, IV.2).
	o.stiffStep = g.Less(o.squaredDistance(x, before), g.Mul(g.Mul(h, h), o.squaredDistance(k[6], k[5])))
	o.stiffStep = g.Or(o.stiffStep, g.Less(one, g.Mul(h, o.fastestDecay(moment{o.timeAt(1, h), x}))))
	times := func(factor node, terms []node) []node {
		return each(terms, func(n node) node { return g.Mul(factor, n) })
	}
	return trial{
		x: x, errors: o.overFirstWeight(dopriError, k), errorUnit: g.Scale(dopriError[0], h),
		interpolant: interpolant{times(h, k[0]), times(h, k[6]), times(g.Scale(dopriBulge[0], h), o.overFirstWeight(dopriBulge, k))},
	}, nil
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
