package behaviour

import (
	"math"
	"slices"
	"testing"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/internal/testkit"
)

// agreement counts runs: those that are chaotic, the chaotic ones that do not wander, the
// others that do, those that are rightly said to cycle, and those of them with a wrong period.
type agreement struct{ chaotic, missed, mistaken, cycling, misnamed int }

func agreementOf(o Options, fates []fate) (a agreement) {
	for run, c := range o.coursesOf(len(fates), func(run int) []float64 { return fates[run].Series }, 0) {
		switch truth := fates[run]; {
		case truth.Motion == wanders:
			if a.chaotic++; c.motion != wanders {
				a.missed++
			}
		case c.motion == wanders:
			a.mistaken++
		case c.motion == cycles && truth.Motion == cycles:
			if a.cycling++; math.Abs(c.period-truth.Period) > 0.03*truth.Period {
				a.misnamed++
			}
		}
	}
	return a
}

func systemNamed(name string) system {
	return systems[slices.IndexFunc(systems, func(m system) bool { return m.name == name })]
}

func BenchmarkCyclesAndChaos(b *testing.B) {
	for _, m := range systems {
		b.Run(m.name, func(b *testing.B) {
			runs := 2000
			if m.step > 0 {
				runs = 300
			}
			var a agreement
			for fates := m.fates(runs); b.Loop(); {
				a = agreementOf(Options{}, fates)
			}
			b.Logf("of %d runs: %+v", runs, a)
		})
	}
}

func TestChaosAndPeriodsAgreeWithLongRuns(t *testing.T) {
	var rossler []fate
	for _, c := range []float64{2.5, 3.5, 4, 4.3, 4.6, 5.27, 5.7} { // one, two and four loops, bands, three loops and chaos
		rossler = append(rossler, systemNamed("Rössler").fate((c-2)/4, 0))
	}
	for name, fates := range map[string][]fate{"Gauss": systemNamed("Gauss").fates(300), "Ricker": systemNamed("Ricker").fates(200), "Rössler": rossler} {
		for _, external := range []bool{false, true} {
			a := agreementOf(Options{MayBeStochastic: external}, fates)
			if a.chaotic < len(fates)/10 || a.cycling < len(fates)/4 || a.missed+a.mistaken+a.misnamed > len(fates)/50 {
				t.Errorf("%s, external %v: %+v", name, external, a)
			}
		}
	}
}

func courseOfOne(o Options, points int, at func(t float64) float64) course {
	y := make([]float64, points)
	for i := range y {
		y[i] = at(float64(i))
	}
	return o.coursesOf(1, func(int) []float64 { return y }, 0)[0]
}

func TestTheLogisticMapHasItsKnownPeriods(t *testing.T) {
	// 3.44 is still closing in on 2, and 3.46 on 4. Past the windows, 3.5715 has narrow bands and 3.828 has bursts.
	for rate, want := range map[float64]float64{3.44: 2, 3.46: 4, 3.55: 8, 3.566: 16, 3.628: 6, 3.702: 7, 3.739: 5, 3.835: 3, 3.845: 6, 3.5715: 0, 3.828: 0} {
		x := 0.5
		c := courseOfOne(Options{}, 200, func(float64) float64 { x = rate * x * (1 - x); return x })
		if want == 0 && c.motion != wanders || want > 0 && c.period != want {
			t.Errorf("at %v got %+v, want period %v", rate, c, want)
		}
	}
}

func TestAMapsLongCycleIsNoFractionOfItself(t *testing.T) {
	series := func(run int) []float64 {
		y := make([]float64, 400)
		for i := range y {
			y[i] = math.Cos(2 * math.Pi * float64(i) / []float64{16. / 5, 2}[run])
		}
		return y
	}
	testkit.Near(t, "the period alone", new(Options).coursesOf(1, series, 0)[0].period, 3.2, 1e-6)
	testkit.Near(t, "that beside a cycle of two", new(Options).coursesOf(2, series, 0)[0].period, 16, 0)
}

func TestAPeriodNeedBeNoWholeNumberOfPoints(t *testing.T) {
	for _, rhythm := range []float64{4.3, 40. / 7, 12.5, 17.21} {
		for beats := 1.0; beats <= 3; beats++ {
			wave := func(t float64) float64 {
				phase := 2 * math.Pi * t / rhythm
				return math.Exp(math.Sin(phase)) + 0.1*math.Sin(phase/beats+1)
			}
			printed := func(t float64) float64 { return math.Round(1000*wave(t)) / 1000 }
			testkit.Near(t, "the period", courseOfOne(Options{}, 400, wave).period, beats*rhythm, rhythm/50)
			testkit.Near(t, "that of three decimals", courseOfOne(Options{MayBeStochastic: true}, 400, printed).period, beats*rhythm, rhythm/50)
		}
	}
}

func TestANoisyCycleIsNamedForAllOfItsPeriod(t *testing.T) {
	r := random.Rand(1, "noise")
	for _, cycle := range [][]float64{{0, 1}, {0, 1, 0.2, 0.9}, {0, 0.4, 1}, {0, 0.4, 1, 0.1, 0.6, 0.9}} {
		for _, o := range []Options{{Stochastic: true}, {MayBeStochastic: true}} {
			c := courseOfOne(o, 200, func(t float64) float64 { return cycle[int(t)%len(cycle)] + 0.02*r.NormFloat64() })
			testkit.Near(t, "the period", c.period, float64(len(cycle)), 0.1)
		}
	}
}
