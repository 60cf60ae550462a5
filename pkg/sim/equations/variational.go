package equations

import (
	"maps"
	"slices"
)

// variational holds the equations s′ = J·s + forcing that the derivatives s follow.
// Differentiating the rates as they are written repeats every division and every
// link of the chain rule in each direction. Here all share the Jacobian J.
//
// An infinite slope times a derivative of zero is NaN here, and not there. So only
// a scheme that can hand a run on may use this.
type variational struct {
	jacobian matrix
	// forcing holds, for each direction, how the rates move while the states stand still.
	forcing [][]node
}

// newVariational returns the equations, or nil unless they take fewer instructions.
func (o *solver) newVariational(rates []node) *variational {
	if !o.scheme.sharesJacobian || len(o.directions) == 0 {
		return nil
	}
	g, entries := o.g, 0
	for _, row := range g.Sparsity(rates, o.xs()) {
		for j := range o.states {
			entries += int(row.Bit(j))
		}
	}
	direct := len(g.Reach(o.withDerivatives(rates...)...))
	if entries*len(o.directions) > direct {
		return nil // without building a Jacobian that may be full
	}
	v, shared := &variational{jacobian: g.Jacobian(rates, o.xs())}, slices.Clone(rates)
	for _, d := range o.directions {
		still := maps.Clone(d)
		for _, st := range o.states {
			delete(still, st.x)
		}
		v.forcing = append(v.forcing, g.Tangents(still, rates...))
		shared = append(shared, v.jacobian.addProduct(g, v.forcing[len(v.forcing)-1], g.Tangents(d, o.xs()...))...)
	}
	if len(g.Reach(shared...)) >= direct {
		return nil
	}
	return v
}

// differentiate gives the rates at a moment their derivatives.
func (v *variational) differentiate(o *solver, m moment, rates []node) {
	g, jacobian := o.g, v.jacobian.with(o.on(m, v.jacobian.values()...))
	for direction, d := range o.directions {
		moved := g.Tangents(d, m.x...)
		for i, derivative := range jacobian.addProduct(g, o.on(m, v.forcing[direction]...), moved) {
			if g.Op(rates[i]).Arity() > 0 {
				d[rates[i]] = derivative
			}
		}
	}
}
