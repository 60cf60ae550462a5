package equations

import (
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/fault"
)

// loading is one term of a state's noise: a coefficient times a Brownian motion.
type loading struct{ motion, coefficient node }

// declareNoises names the Brownian motions that states may share.
func (p *parser) declareNoises(names []string) {
	switch {
	case len(names) > 0 && p.form != sde:
		p.faults.Add("noises", "does not belong in %s; use them in the noise of a state", p.form)
	case len(names) > maxStates:
		p.faults.Add("noises", "has %d entries, and the limit is %d", len(names), maxStates)
		return
	}
	for i, name := range names {
		if p.isNewName(fault.Index("noises", i), name) {
			p.motions = append(p.motions, p.scope.Declare(name))
		}
	}
}

// refuseMotions refuses a shared noise anywhere but in the noise of a state.
func (p *parser) refuseMotions(field string, n node) {
	if len(p.motions) > 0 && p.g.DependsOn(n, p.motions...) {
		p.faults.Add(field, "uses one of noises, which only the noise of a state can")
	}
}

// loadings splits a noise into its terms. One that names no motion has its own.
func (p *parser) loadings(field string, noise node) (terms []loading) {
	g := p.g
	motions := slices.DeleteFunc(g.Inputs(noise), func(n node) bool { return !slices.Contains(p.motions, n) })
	switch {
	case noise == zero:
	case len(motions) == 0:
		return []loading{{g.Input("motion"), noise}}
	case g.Dependence(motions...)(noise) != autodiff.Affine || !isMultiple(g, noise, motions...):
		p.faults.Add(field, "must be a sum of terms that each multiply one of noises, as in a*%s + b*(another)", g.Name(motions[0]))
	default:
		for _, motion := range motions {
			terms = append(terms, loading{motion, g.Derive(motion, noise)[0]})
		}
	}
	return terms
}

// variance returns that of a state's noise, for each unit of time.
func (st state) variance(g *autodiff.Graph) (sum node) {
	for _, term := range st.noise {
		sum = g.AddProduct(sum, term.coefficient, term.coefficient)
	}
	return sum
}

func (st state) coefficients() []node {
	return each(st.noise, func(term loading) node { return term.coefficient })
}

func (st state) isNoisy() bool { return len(st.noise) > 0 }
