package equations

import "github.com/gamut-sim/gamut/pkg/sim/summary"

// addAverages adds states to an ODE that integrate what mean, sd and integral
// need, and returns those summaries as expressions of the states.
func (o *solver) addAverages() (averages []update) {
	g := o.g
	for _, s := range o.summaries {
		within := o.within(s.window)
		average := func(of node) node {
			st := state{x: g.Input("integral"), slope: g.Input("slope"), rate: g.If(within, g.Scale(1/s.window.Length(), of), zero)}
			o.states = append(o.states, st)
			return st.x
		}
		var value node
		switch s.kind {
		case summary.Mean:
			value = average(s.of)
		case summary.Integral:
			value = g.Scale(s.window.Length(), average(s.of))
		case summary.Variance:
			// Measured from the first value, a large level cancels no digits.
			first := o.atStart(s.of)[0]
			if s.window.From > 0 {
				first = o.control("first", first)
				o.renewals = append(o.renewals, update{first, g.If(within, first, s.of)})
			}
			shifted := g.Sub(s.of, first)
			mean := average(shifted)
			value = g.Sub(average(g.Mul(shifted, shifted)), g.Mul(mean, mean))
		default:
			continue
		}
		averages = append(averages, update{o.carry(s.result, zero), value})
	}
	return averages
}
