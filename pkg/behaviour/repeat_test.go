package behaviour

import (
	"math"
	"testing"

	"github.com/gamut-sim/gamut/internal/random"
)

// wandering says which of some series wander.
func wandering(o Options, series [][]float64) (which []bool) {
	for _, c := range o.coursesOf(len(series), func(run int) []float64 { return series[run] }, 0) {
		which = append(which, c.motion == wanders)
	}
	return which
}

// orbit returns a map's first points, and its Lyapunov exponent from a long run beside a close neighbour.
func orbit(next func(x, y float64) (float64, float64), points int) (path []float64, exponent float64) {
	const steps, gap = 4000, 1e-8
	x, y, u, v := 0.3, 0.1, 0.3+gap, 0.1
	for step := range steps {
		x, y = next(x, y)
		u, v = next(u, v)
		apart := math.Hypot(u-x, v-y)
		if apart == 0 {
			u, apart = x+1e-15, 1e-15
		}
		if u, v = x+(u-x)*gap/apart, y+(v-y)*gap/apart; step >= steps/2 {
			exponent += math.Log(apart/gap) / (steps / 2)
		}
		if step < points {
			path = append(path, x)
		}
	}
	return path, exponent
}

func TestMapsWanderWhereTheirLyapunovExponentIsPositive(t *testing.T) {
	const runs = 300
	for name, next := range map[string]func(p, x, y float64) (float64, float64){
		"logistic": func(p, x, _ float64) (float64, float64) { return (3 + p) * x * (1 - x), 0 },
		"Ricker":   func(p, x, _ float64) (float64, float64) { return x * math.Exp((2+1.5*p)*(1-x)), 0 },
		"Hassell":  func(p, x, _ float64) (float64, float64) { return (10 + 90*p) * x / math.Pow(1+x, 6), 0 },
		"Hénon":    func(p, x, y float64) (float64, float64) { return 1 - (0.4+p)*x*x + y, 0.3 * x },
	} {
		series, exponents := make([][]float64, runs), make([]float64, runs)
		for i := range series {
			series[i], exponents[i] = orbit(func(x, y float64) (float64, float64) { return next((float64(i)+0.5)/runs, x, y) }, 200)
		}
		for _, o := range []Options{{}, {MayBeStochastic: true}} {
			var chaotic, missed, mistaken int
			for i, wanders := range wandering(o, series) {
				if exponents[i] > 0 {
					if chaotic++; !wanders {
						missed++
					}
				} else if wanders {
					mistaken++
				}
			}
			if chaotic < runs/10 || missed > runs/50 || mistaken > runs/50 {
				t.Errorf("%s: of %d chaotic runs %d were missed, and %d others wander", name, chaotic, missed, mistaken)
			}
		}
	}
}

func TestCyclesThatNeverRepeatAPointDoNotWander(t *testing.T) {
	r := random.Rand(1, "cycles")
	for name, c := range map[string]struct {
		Options
		at func(t, phase float64) float64
	}{
		"relaxation":    {at: func(_, phase float64) float64 { return math.Tanh(8*math.Sin(phase)) + 0.3*math.Cos(phase) }},
		"two peaks":     {at: func(_, phase float64) float64 { return math.Sin(phase) + 0.2*math.Sin(phase/2) }},
		"converging":    {at: func(t, phase float64) float64 { return (1 + math.Exp(-t/60)) * math.Sin(phase+3*math.Exp(-t/60)) }},
		"slow doubling": {at: func(t, _ float64) float64 { return math.Cos(math.Pi*t) + 0.2*math.Exp(-t/200)*math.Cos(math.Pi*t/2) }},
		"period 32":     {at: func(t, _ float64) float64 { return math.Cos(math.Pi*t) + 0.1*math.Sin(math.Pow(math.Mod(t, 32), 2)) }},
		"noisy":         {Options{Stochastic: true}, func(t, _ float64) float64 { return math.Sin(math.Pi*t/6) + 0.1*r.NormFloat64() }},
		"maybe noisy":   {Options{MayBeStochastic: true}, func(t, _ float64) float64 { return math.Sin(math.Pi*t/6) + 0.1*r.NormFloat64() }},
	} {
		series := make([][]float64, 100)
		for i := range series {
			period := 5 + 30*r.Float64()
			for step := range 240 {
				series[i] = append(series[i], c.at(float64(step), 2*math.Pi*float64(step)/period))
			}
		}
		for i, wanders := range wandering(c.Options, series) {
			if wanders {
				t.Errorf("%s: series %d wanders", name, i)
			}
		}
	}
}
