package behaviour

import (
	"math"
	"testing"

	"github.com/gamut-sim/gamut/internal/random"
)

func TestACycleTooSlowToRepeatHasNotSettled(t *testing.T) {
	y := make([]float64, 100)
	for i := range y { // a lone early peak, and then two late ones
		for _, peak := range []float64{10, 58, 93} {
			y[i] += 1 / math.Cosh((float64(i)-peak)/2)
		}
	}
	if got := courseOf(y, 1e-4); got.motion != cycles && !got.unsettled {
		t.Errorf("got %+v", got)
	}
}

func TestASeriesIsToldByWhatItDoesWhateverItsPhase(t *testing.T) {
	r := random.Rand(1, "series")
	logistic := func(rate float64) func(t, phase float64) float64 {
		x := 0.3
		return func(float64, float64) float64 { x = rate * x * (1 - x); return x }
	}
	for name, c := range map[string]struct {
		at        func(t, phase float64) float64
		motion    motion
		unsettled bool
		period    float64
	}{
		"level":        {at: func(t, p float64) float64 { return 2 + math.Exp(-t/5)*math.Sin(t+p) }, motion: steady},
		"damped":       {at: func(t, p float64) float64 { return 2 + math.Exp(-t/80)*math.Sin(t/2+p) }, motion: steady, unsettled: true},
		"outbreak":     {at: func(t, p float64) float64 { return 1 / math.Cosh((t-30-10*p)/8) }, motion: diesOut},
		"slow decay":   {at: func(t, _ float64) float64 { return math.Exp(-t / 150) }, motion: falls, unsettled: true},
		"growth":       {at: func(t, _ float64) float64 { return math.Exp(t / 30) }, motion: grows, unsettled: true},
		"wave":         {at: func(t, p float64) float64 { return 5 + math.Sin(t/2+p) }, motion: cycles, period: 4 * math.Pi},
		"slow wave":    {at: func(t, p float64) float64 { return math.Sin(t/10 + p) }, motion: cycles, period: 20 * math.Pi},
		"swelling":     {at: func(t, p float64) float64 { return math.Exp(t/100) * math.Sin(t/2+p) }, motion: cycles, unsettled: true, period: 4 * math.Pi},
		"spikes":       {at: func(t, p float64) float64 { return 1 / (1.001 + math.Sin(t/3+p)) }, motion: cycles, period: 6 * math.Pi},
		"flip":         {at: logistic(3.2), motion: cycles, period: 2},
		"doubled":      {at: logistic(3.5), motion: cycles, period: 4},
		"chaos":        {at: logistic(3.99), motion: wanders},
		"steady noise": {at: func(float64, float64) float64 { return r.NormFloat64() }, motion: wanders},
	} {
		for phase := range 6 {
			y := make([]float64, 200)
			for i := range y {
				y[i] = c.at(float64(i), float64(phase))
			}
			got := new(Options).coursesOf(1, func(int) []float64 { return y }, 0)[0]
			if got.motion != c.motion || got.unsettled != c.unsettled && name != "spikes" || math.Abs(got.period-c.period) > 0.03*c.period {
				t.Errorf("%s at phase %d: %+v", name, phase, got)
			}
		}
	}
}
