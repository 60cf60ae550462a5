package agents

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// recording is an observer that keeps the whole path.
type recording struct {
	first []state
	moves map[[2]int]int // the transition, by time and agent
}

func (r *recording) start(states []state) { r.first, r.moves = slices.Clone(states), map[[2]int]int{} }

func (r *recording) advance(step int, moves []move) {
	for _, mv := range moves {
		r.moves[[2]int{step - 1, int(mv.agent)}] = int(mv.transition)
	}
}

// relaxed is the naive surrogate. It steps real-valued states in which a draw is
// its hard outcome, plus the soft outcome less the soft outcome of the first
// pass. So the first pass is the path itself, and a difference between later
// passes at nearby points is the surrogate's derivative.
type relaxed struct {
	example
	model       *model
	lists       [][]int32
	path        *recording
	draws       random.Stream
	temperature float64 // 0 for straight-through
	chances     map[int]float64
}

func (r *relaxed) draw(trial int, p float64, hard bool) float64 {
	if _, seen := r.chances[trial]; !seen {
		r.chances[trial] = p
	}
	outcome, p0 := float64(bit(hard)), r.chances[trial]
	if r.temperature == 0 {
		return outcome + p - p0
	}
	if p0 <= 0 || p0 >= 1 {
		return outcome
	}
	u := p0 + (1-p0)*r.draws.Float64At(trial)
	if hard {
		u = p0 * r.draws.Float64At(trial)
	}
	soft := func(p float64) float64 {
		return 1 / (1 + math.Exp((math.Log(u/(1-u))-math.Log(p/(1-p)))/r.temperature))
	}
	return outcome + (soft(p) - soft(p0))
}

var relaxedOutputs = []string{"#0", "b*#1^2", "mean(#1)", "at(#0, 2)"}

func (r *relaxed) outputs(point []float64) []float64 {
	n, steps := len(r.lists), r.model.steps
	x := r.oneHot(make([]state, n))
	left := 1.0
	for s, chance := range r.first(point)[1:] {
		for a := range x {
			b := r.draw(-(s+1)*n+a, x[a][0]*chance/left, int(r.path.first[a]) == s+1)
			x[a][0], x[a][s+1] = x[a][0]-b, b
		}
		left -= chance
	}
	y := make([]float64, len(relaxedOutputs))
	for t := range steps + 1 {
		share := r.look(point, t, nil, x).share
		y[0], y[1], y[2] = share[0], point[1]*share[1]*share[1], y[2]+share[1]/float64(steps+1)
		if t == 2 {
			y[3] = share[0]
		}
		after := make([][]float64, n)
		for a := range x {
			after[a] = slices.Clone(x[a])
			v, rest := r.look(point, t, r.lists[a], x), slices.Clone(x[a])
			taken, moved := r.path.moves[[2]int{t, a}]
			for k, rule := range r.rules {
				b := r.draw(r.model.trial(t, int32(a), int32(k)), rest[rule.from]*rule.chance(v), moved && taken == k)
				rest[rule.from] -= b
				after[a][rule.from] -= b
				after[a][rule.to] += b
			}
		}
		x = after
	}
	return y
}

func TestSurrogatesMatchANaiveRelaxation(t *testing.T) {
	point := []float64{0.3, 0.15, 0.1}
	for _, e := range examples {
		for _, network := range []string{"random: {nodes: 12, neighbours: 3}", "complete: {nodes: 6}"} {
			s := compile(t, e.spec(network, 6, relaxedOutputs...))
			for _, temperature := range []float64{0, 0.1, 1} {
				batch := replicates(point, 3, sim.StraightThrough)
				if temperature > 0 {
					batch.Derivatives, batch.Temperature = sim.Gumbel, temperature
				}
				t.Run(fmt.Sprint(e.name, " ", network[:6], " ", temperature), func(t *testing.T) {
					checkSurrogate(t, e, s, batch, temperature)
				})
			}
		}
	}
}

func checkSurrogate(t *testing.T, e example, s *simulator, batch *sim.Batch, temperature float64) {
	answers := run(t, s, batch)
	for i, seed := range batch.Seeds {
		point, path := batch.Points.Row(i), new(recording)
		sampler := newRunner(s.model, sim.NoDerivatives, 0)
		sampler.parameters, sampler.path = point, observers{path}
		if _, err := sampler.sample(t.Context(), int64(seed)); err != nil {
			t.Fatal(err)
		}
		naive := &relaxed{e, s.model, neighbourLists(s), path, random.New(int64(seed), "relaxation"), temperature, map[int]float64{}}
		for o, want := range naive.outputs(point) {
			if got := answers.Outputs.At(i, o); math.Abs(got-want) > 1e-12 {
				t.Errorf("%s = %g, want %g", relaxedOutputs[o], got, want)
			}
		}
		for j := range point {
			const h = 1e-9
			up, down := slices.Clone(point), slices.Clone(point)
			up[j], down[j] = point[j]+h, point[j]-h
			above, below := naive.outputs(up), naive.outputs(down)
			for o, name := range relaxedOutputs {
				got, want := answers.Jacobians.At(i, o*len(point)+j), (above[o]-below[o])/(2*h)
				if !(math.Abs(got-want) < 1e-4*(1+math.Abs(want))) {
					t.Errorf("d %s/d %c = %g, want %g", name, 'a'+j, got, want)
				}
			}
		}
	}
}

func TestOverflowFailsNoRun(t *testing.T) {
	// Straight-through tangents grow without end on a population that is ripe
	// for an epidemic but has nobody infected.
	s := compile(t, sir.spec("small_world: {nodes: 30, neighbours: 10, rewire: 0}", 1000, "S", "peak(I)"))
	batch := replicates([]float64{0, 0.5, 0.1}, 2, sim.StraightThrough)
	batch.Points.Row(1)[1] = 1e-4
	answers := run(t, s, batch)
	if len(answers.Failures) > 0 || answers.Outputs.At(0, 0) != 1 || numeric.Finite(answers.Jacobians.At(0, 0)) {
		t.Errorf("got %v, %v and %v", answers.Failures, answers.Outputs.Row(0), answers.Jacobians.Row(0))
	}
	if !numeric.Finite(answers.Jacobians.At(1, 0)) {
		t.Errorf("the next run has the derivatives %v", answers.Jacobians.Row(1))
	}
}
