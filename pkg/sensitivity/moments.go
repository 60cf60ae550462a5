package sensitivity

import (
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

// moments holds the second moments of one fold's components, as square matrices,
// so that those of any column of the output are quadratic forms in its loadings.
type moments struct {
	mean     []float64
	variance []float64
	// first and total have the numerators of each parameter's indices.
	first, total [][]float64
}

func quadratic(form, loading []float64) (sum float64) {
	for a, x := range loading {
		sum += x * floats.Dot(form[a*len(loading):][:len(loading)], loading)
	}
	return sum
}

// products returns the mean of a·b for each pair of components.
func products(a, b [][]float64) (form []float64) {
	for _, x := range a {
		for _, y := range b {
			form = append(form, floats.Dot(x, y)/float64(len(x)))
		}
	}
	return form
}

// effort returns about how many predictions one fold may spend on each of its two tasks.
func (g *surrogate) effort() int {
	if g.costly {
		return 1 << 15
	}
	return 1 << 18
}

// moments integrates a fold's components over Sobol points, with Jansen's
// estimator of the total indices and Saltelli's of the first-order ones.
func (g *surrogate) moments(fold, dim int, seed int64) (m moments) {
	n := 1 << bits.Len(uint(max(g.effort()/(dim+2), 256)-1))
	both := space.ScrambledSobol(n, 2*dim, seed)
	base, fresh := columns(both, 0, dim), columns(both, dim, dim)
	atBase, atFresh := g.predict(fold, base), g.predict(fold, fresh)
	centred := make([][]float64, len(atBase))
	for k := range atBase {
		centred[k] = slices.Concat(atBase[k], atFresh[k])
		m.mean = append(m.mean, stat.Mean(centred[k], nil))
		floats.AddConst(-m.mean[k], centred[k])
		floats.AddConst(-m.mean[k], atFresh[k])
	}
	m.variance = products(centred, centred)
	for j := range dim {
		moved := base.Clone()
		for i := range n {
			moved.Row(i)[j] = fresh.At(i, j)
		}
		changes := g.predict(fold, moved)
		for k := range changes {
			floats.Sub(changes[k], atBase[k])
		}
		total := products(changes, changes)
		floats.Scale(0.5, total)
		m.first, m.total = append(m.first, products(atFresh, changes)), append(m.total, total)
	}
	return m
}

// projections holds what a surrogate's components are at some runs. Each matrix
// has a row a run and a column a component.
type projections struct {
	value rows.Matrix
	// first has E[g | x_j] − E[g] and total has g − E[g | all but x_j], for each
	// parameter j. Both are unbiased estimates, as the expectations are sampled.
	first, total []rows.Matrix
}

func newProjections(runs, dim, components int) projections {
	p := projections{value: rows.New(runs, components)}
	for range dim {
		p.first, p.total = append(p.first, rows.New(runs, components)), append(p.total, rows.New(runs, components))
	}
	return p
}

// project fills the listed rows, which a fold's components have not seen.
func (g *surrogate) project(p projections, fold int, all rows.Matrix, listed []int, stream random.Stream) {
	units := all.Pick(listed)
	n, dim := units.Rows, units.Cols
	draws := 1 << bits.Len(uint(min(g.effort()/max(2*n*dim, 1), 32)/2))
	values := g.predict(fold, units)
	add := func(to rows.Matrix, weight float64, from [][]float64) {
		for k, values := range from {
			for i, value := range values {
				to.Row(listed[i])[k] += weight * value
			}
		}
	}
	add(p.value, 1, values)
	// Each run has a shift of its own, so that the errors of runs are independent.
	pattern, shifts := space.Sobol(draws, dim), rows.New(n, dim)
	for i := range shifts.Data {
		shifts.Data[i] = stream.Float64()
	}
	for j := range dim {
		add(p.total[j], 1, values)
	}
	for draw := range draws {
		others := shifts.Clone()
		for i, u := range others.Data {
			_, others.Data[i] = math.Modf(u + pattern.At(draw, i%dim))
		}
		atOthers := g.predict(fold, others)
		for j := range dim {
			own, rest := others.Clone(), units.Clone()
			for i := range n {
				own.Row(i)[j], rest.Row(i)[j] = units.At(i, j), others.At(i, j)
			}
			add(p.first[j], 1/float64(draws), g.predict(fold, own))
			add(p.first[j], -1/float64(draws), atOthers)
			add(p.total[j], -1/float64(draws), g.predict(fold, rest))
		}
	}
}
