package equations

// step is the scheme of an explicit pair.
func (p pair) step(o *solver, h node) (trial, error) {
	g := o.g
	k, rates := [][]node{o.slopes()}, o.stageRates()
	var before, x []node
	shared := o.newVariational(rates)
	for stage, row := range p.rows {
		before, x = x, combine(g, o.xs(), scaled(g, h, row[:1]), [][]node{o.overFirstWeight(row, k)})
		m := moment{o.timeAt(p.times[stage], h), x}
		if k = append(k, o.on(m, rates...)); shared != nil {
			shared.differentiate(o, m, k[stage+1])
		}
	}
	// The last two stages share their time, so the ratio of their differences in
	// rate and in state estimates the fastest mode (Hairer and Wanner, IV.2).
	last, span := len(k)-1, g.Scale(1/o.scheme.stride, h)
	o.stiffStep = g.Less(o.squaredDistance(x, before), g.Mul(g.Mul(span, span), o.squaredDistance(k[last], k[last-1])))
	o.stiffStep = g.Or(o.stiffStep, g.Less(one, g.Mul(span, o.fastestDecay(moment{o.timeAt(1, h), x}))))
	times := func(factor node, terms []node) []node {
		return each(terms, func(n node) node { return g.Mul(factor, n) })
	}
	t := trial{
		x: x, errors: o.overFirstWeight(p.errors, k), errorUnit: g.Scale(p.errors[0]/o.scheme.slack, h),
		interpolant: interpolant{times(h, k[0]), times(h, k[last]), times(g.Scale(p.bulge[0], h), o.overFirstWeight(p.bulge, k))},
	}
	if len(p.errors) == last {
		// The estimate does not read the rates at the end, which must have values too.
		for _, rate := range k[last] {
			t.undefined = g.Add(t.undefined, g.Sub(rate, rate))
		}
	}
	return t, nil
}

// overFirstWeight returns Σ weights[j]·k[j] over weights[0]. The factor left out
// joins h, which then costs no instruction for each state and derivative.
func (o *solver) overFirstWeight(weights []float64, k [][]node) []node {
	// Adding zero turns −0 into the zero whose products are dropped.
	ratios := each(weights[1:], func(weight float64) node { return o.g.Const(weight/weights[0] + 0) })
	return combine(o.g, k[0], ratios, k[1:])
}

func (o *solver) squaredDistance(a, b []node) (sum node) {
	for i := range a {
		difference := o.g.Sub(a[i], b[i])
		sum = o.g.AddProduct(sum, difference, difference)
	}
	return sum
}
