package behaviour

import (
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/internal/random"
)

// The oracle tells what a system does from all of its state, over a run far
// longer than the series. It shares nothing with the code that it checks.

type state [3]float64

func (s state) plus(scale float64, d state) state {
	return state{s[0] + scale*d[0], s[1] + scale*d[1], s[2] + scale*d[2]}
}

func (s state) distance(other state) float64 {
	d := s.plus(-1, other)
	return math.Sqrt(d[0]*d[0] + d[1]*d[1] + d[2]*d[2])
}

// system is a map, or with a step a flow. Its parameters p and q are from 0 to 1.
type system struct {
	name  string
	start state
	f     func(p, q, t float64, s state) state
	step  float64
	// The series has so many points of one state, each stride steps after the last.
	watched, points, stride int
}

func (m system) advance(p, q, t, h float64, s state) state {
	a := m.f(p, q, t, s)
	if m.step == 0 {
		return a
	}
	b := m.f(p, q, t+h/2, s.plus(h/2, a))
	c := m.f(p, q, t+h/2, s.plus(h/2, b))
	return s.plus(h/6, a).plus(h/3, b).plus(h/3, c).plus(h/6, m.f(p, q, t+h, s.plus(h, c)))
}

// fate is a series, and the truth about its system.
type fate struct {
	Series []float64
	// Motion is steady, cycles or wanders, the last by the Lyapunov exponent.
	Motion motion
	// Period is in points, and 0 if the state never comes back, as on a torus.
	Period float64
}

func (m system) fate(p, q float64) (f fate) {
	const gap, renewal = 1e-7, 4
	steps := 30 * m.points * m.stride
	s, twin := m.start, m.start.plus(gap, state{1})
	var (
		stretch float64
		path    []state
	)
	for step := range steps {
		t := m.step * float64(step)
		if s, twin = m.advance(p, q, t, m.step, s), m.advance(p, q, t, m.step, twin); (step+1)%m.stride == 0 && len(f.Series) < m.points {
			f.Series = append(f.Series, s[m.watched])
		}
		if step%renewal == 0 {
			apart := s.distance(twin)
			if twin = s.plus(gap/apart, twin.plus(-1, s)); apart == 0 {
				twin, apart = s.plus(gap, state{1}), 1e-16
			}
			if step >= steps/2 {
				stretch += math.Log(apart / gap)
			}
		}
		if step >= steps-steps/10 {
			path = append(path, s)
		}
	}
	switch {
	case !(s.distance(state{}) < 1e6):
		f.Series = nil
	case stretch > 6: // a cycle stretches the gap by no more than its speed varies
		f.Motion = wanders
	case !slices.ContainsFunc(path, func(other state) bool { return other.distance(s) > 1e-4 }):
		f.Motion = steady
	default:
		f.Motion, f.Period = cycles, m.firstReturn(p, q, path, steps-len(path)+1)/float64(m.stride)
	}
	return f
}

// firstReturn returns the steps after which a path, which begins at some step, is
// first back where it was. A flow is compared at the peaks of its first state.
func (m system) firstReturn(p, q float64, path []state, first int) float64 {
	if m.step == 0 {
		return float64(slices.IndexFunc(path[1:], func(s state) bool { return s.distance(path[0]) < 1e-7 }) + 1)
	}
	var (
		peaks []state
		times []float64
	)
	for i, s := range path[:len(path)-1] {
		if t := m.step * float64(first+i); m.f(p, q, t, s)[0] > 0 && m.f(p, q, t+m.step, path[i+1])[0] <= 0 {
			var rising float64
			for h := m.step / 2; h > 1e-7; h /= 2 {
				if m.f(p, q, t+rising+h, m.advance(p, q, t, rising+h, s))[0] > 0 {
					rising += h
				}
			}
			peaks, times = append(peaks, m.advance(p, q, t, rising, s)), append(times, float64(i)+rising/m.step)
		}
	}
	for i := 1; 2*i < len(peaks); i++ {
		if within := 5e-4 * peaks[0].distance(state{}); peaks[i].distance(peaks[0]) < within && peaks[2*i].distance(peaks[0]) < within {
			return times[i] - times[0]
		}
	}
	return 0
}

// fates leaves out the runs that blow up.
func (m system) fates(runs int) []fate {
	fates := make([]fate, runs)
	parallel.Each(runs, 1, func(_, run, _ int) {
		fates[run] = m.fate((float64(run)+0.5)/float64(runs), random.Rand(1, "fates", run).Float64())
	})
	return slices.DeleteFunc(fates, func(f fate) bool { return f.Series == nil })
}

func iterated(name string, points int, next func(p, q, x, y float64) (float64, float64)) system {
	return system{name: name, start: state{0.3, 0.1}, points: points, stride: 1, f: func(p, q, _ float64, s state) state {
		x, y := next(p, q, s[0], s[1])
		return state{x, y}
	}}
}

func logistic(p, _, x, _ float64) (float64, float64) { return (2.8 + 1.2*p) * x * (1 - x), 0 }
func gauss(p, q, x, _ float64) (float64, float64)    { return math.Exp(-(4+4*q)*x*x) + 2*p - 1, 0 }

func rossler(p, _, _ float64, s state) state {
	return state{-s[1] - s[2], s[0] + 0.2*s[1], 0.2 + s[2]*(s[0]-2-4*p)}
}

func lorenz(p, _, _ float64, s state) state {
	return state{10 * (s[1] - s[0]), s[0]*(10+240*p-s[2]) - s[1], s[0]*s[1] - 8*s[2]/3}
}

var systems = []system{
	iterated("logistic", 200, logistic),
	iterated("logistic-short", 60, logistic),
	iterated("Gauss", 200, gauss),
	iterated("Gauss-short", 100, gauss),
	iterated("Ricker", 200, func(p, _, x, _ float64) (float64, float64) { return x * math.Exp((1.5+2.5*p)*(1-x)), 0 }),
	{"Rössler", state{1, 1, 1}, rossler, 0.1, 0, 300, 10},
	{"Rössler-fine", state{1, 1, 1}, rossler, 0.1, 0, 500, 4},
	{"Rössler-coarse", state{1, 1, 1}, rossler, 0.1, 0, 200, 15},
	{"Rössler-spikes", state{1, 1, 1}, rossler, 0.1, 2, 400, 7},
	{"Lorenz", state{1, 1, 1}, lorenz, 0.005, 0, 500, 12},
	{"Brusselator", state{1, 1}, func(p, q, _ float64, s state) state {
		made := s[0]*s[0]*s[1] - (1+4*p)*s[0]
		return state{0.5 + q + made - s[0], -made}
	}, 0.0125, 0, 200, 60},
	{"van-der-Pol", state{0.5}, func(p, _, _ float64, s state) state {
		return state{s[1], (0.1+8*p)*(1-s[0]*s[0])*s[1] - s[0]}
	}, 0.025, 0, 200, 40},
	{"seasonal-SIR", state{0.06, 0.001}, func(p, _, t float64, s state) state {
		infected := 880 * (1 + 0.3*p*math.Cos(2*math.Pi*t)) * s[0] * (s[1] + 1e-6)
		return state{0.02*(1-s[0]) - infected, infected - 52*s[1]}
	}, 0.01, 0, 400, 15},

	// These had no part in choosing the method or its constants.
	iterated("Hassell", 200, func(p, q, x, _ float64) (float64, float64) { return (10 + 90*p) * x / math.Pow(1+x, 4+4*q), 0 }),
	iterated("Hénon", 200, func(p, q, x, y float64) (float64, float64) { return 1 - (0.2+1.2*p)*x*x + y, (0.1 + 0.2*q) * x }),
	iterated("cubic", 150, func(p, _, x, _ float64) (float64, float64) { return (1.8+1.2*p)*x - x*x*x, 0 }),
	{"Duffing", state{1}, func(p, _, t float64, s state) state {
		return state{s[1], s[0] - s[0]*s[0]*s[0] - 0.3*s[1] + (0.2+0.45*p)*math.Cos(1.2*t)}
	}, 0.1, 0, 400, 7},
	{"jerk", state{0.1, 0.1}, func(p, _, _ float64, s state) state {
		return state{s[1], s[2], -(0.56+0.24*p)*s[2] - s[1] + math.Abs(s[0]) - 1}
	}, 0.05, 0, 400, 16},
	{"food-chain", state{0.8, 0.2, 9}, func(p, _, _ float64, s state) state {
		grazed, hunted := 5*s[0]*s[1]/(1+(2+1.2*p)*s[0]), 0.1*s[1]*s[2]/(1+2*s[1])
		return state{s[0]*(1-s[0]) - grazed, grazed - hunted - 0.4*s[1], hunted - 0.01*s[2]}
	}, 0.5, 2, 500, 16},
}
