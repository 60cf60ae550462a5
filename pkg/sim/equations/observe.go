package equations

import (
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// probe records a quantity of the loop when a run arrives at a stop: a time of
// an ODE, or the number of a step.
type probe struct {
	of, stop node
	// result is the input that holds the record.
	result node
}

// observer rewrites outputs in terms of probes. A state's bare name, at and
// series are then all the same thing: an expression read at a time.
type observer struct {
	*parser
	// made holds the probes and fresh sources, by what they stand for and when.
	made map[[2]node]node
	// probed holds the quantities that only the loop knows.
	probed map[node]bool
	// fresh holds the sources that are drawn anew for each time that is read.
	fresh map[node]bool
	slope map[node]node
}

func (p *parser) observeOutputs(specs []sim.Output, values []node) {
	o := &observer{p, map[[2]node]node{}, map[node]bool{}, map[node]bool{}, map[node]node{}}
	for _, st := range p.states {
		o.probed[st.x], o.slope[st.x] = true, st.slope
	}
	for _, s := range p.summaries {
		o.probed[s.result] = true
	}
	for source := range p.sources {
		o.probed[source] = slices.Contains(p.perStep, source)
		o.fresh[source] = !o.probed[source] && !slices.Contains(p.perRun, source)
	}
	for i, value := range values {
		points, ok := o.length(valueField(i), value)
		if p.columns = append(p.columns, sim.Columns(specs[i].Name, i, points)...); len(p.columns) > sim.MaxColumns {
			p.faults.Add("outputs", "put out more than %d numbers", sim.MaxColumns)
			return
		}
		for k := 0; ok && k < max(points, 1); k++ {
			if p.outputs = append(p.outputs, o.column(value, k, specs[i].Window)); p.g.Len() > 10*maxNodes {
				p.faults.Add(valueField(i), "is too large to compute for every point of its series")
				return
			}
		}
	}
}

// length returns the number of points of the series in an output, or 0.
func (o *observer) length(field string, value node) (points int, ok bool) {
	var series []node
	for _, n := range o.g.Inputs(value) {
		if r := o.readings[n]; r.points > 0 {
			if points > 0 && r.points != points {
				o.faults.Add(field, "mixes series of %d and %d points", points, r.points)
				return 0, false
			}
			points, series = r.points, append(series, n)
		}
	}
	for n := range o.g.Dependants(series, value) {
		if o.g.Op(n) == autodiff.Opaque {
			o.faults.Add(field, "draws from a whole series; draw inside it, as in series(poisson(x), %d)", points)
			return 0, false
		}
	}
	return points, true
}

// column returns an output with each series replaced by its point k, which is
// at the time (k+1)/n of the way through the window, or the run.
func (o *observer) column(value node, k int, window []float64) node {
	readings := map[node]node{}
	for _, n := range o.g.Inputs(value) {
		if r, ok := o.readings[n]; ok {
			if r.points > 0 {
				r.time = o.g.Const(sim.SeriesTime(window, o.duration, k, r.points))
			}
			readings[n] = o.observe(r.of, r.time, map[node]node{})
		}
	}
	return o.observe(value, o.g.Const(o.duration), readings)
}

// observe returns an expression as it stands at a time, with the given
// replacements besides.
func (o *observer) observe(expression, time node, replacements map[node]node) node {
	g, stop := o.g, time
	if !o.isContinuous() {
		stop = g.Round(g.Div(time, g.Const(o.stepSize())))
		time = g.Scale(o.stepSize(), stop)
	}
	replacements[o.t] = time
	for _, n := range g.Reach(expression) {
		switch {
		case o.fresh[n]:
			replacements[n] = o.freshSource(n, stop)
		case o.probed[n], g.Op(n) == autodiff.Opaque && o.probed[sourceOf(g, n)]:
			replacements[n] = o.probe(n, stop)
		}
		if _, fixed := g.Value(time); o.form == ode && !fixed && o.slope[n] != zero {
			// This adds nothing to the value, and the state's rate times the
			// time's own derivative to its derivative.
			late := g.Sub(time, o.probe(o.t, stop))
			replacements[n] = g.AddProduct(replacements[n], o.probe(o.slope[n], stop), late)
		}
	}
	return g.Substitute(replacements, expression)[0]
}

func (o *observer) probe(of, stop node) node {
	key := [2]node{of, stop}
	if o.made[key] == zero {
		o.made[key] = o.addProbe(of, stop)
	}
	return o.made[key]
}

func (s *system) addProbe(of, stop node) node {
	result := s.g.Input("probe")
	s.probes = append(s.probes, probe{of, stop, result})
	return result
}

func (o *observer) freshSource(like, stop node) node {
	key := [2]node{like, stop}
	if o.made[key] == zero {
		o.made[key] = o.newSource(o.sources[like])
		o.perRun = append(o.perRun, o.made[key])
	}
	return o.made[key]
}

// lastStop returns the stop at which a run ends.
func (s *system) lastStop() float64 {
	if s.isContinuous() {
		return s.duration
	}
	return float64(s.steps)
}
