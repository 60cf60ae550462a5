package engine_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/engine"
)

// peakHeap returns the most that collections, each right after the last, find
// live while do runs, beyond what was live before.
func peakHeap(do func() any) (peak int64) {
	live := func() int64 {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		return int64(sample[0].Value.Uint64())
	}
	runtime.GC()
	runtime.GC() // empties the pools
	before, done := live(), make(chan struct{})
	defer debug.SetGCPercent(debug.SetGCPercent(15))
	var watching sync.WaitGroup
	watching.Go(func() {
		for {
			peak = max(peak, live()-before)
			select {
			case <-done:
				return
			case <-time.After(200 * time.Microsecond):
			}
		}
	})
	made := do()
	close(done)
	watching.Wait()
	runtime.GC()
	defer runtime.KeepAlive(made)
	return max(peak, live()-before)
}

// specMaker draws the parts of specs.
type specMaker struct {
	*rand.Rand
	failing bool
}

// between is even on a log scale.
func (m specMaker) between(least, most int) int {
	return int(float64(least) * math.Pow(float64(most)/float64(least), m.Float64()))
}

// parameters returns numbers x0, x1 and so on, and perhaps a choice with long labels.
func (m specMaker) parameters(numbers int) string {
	var list []string
	for i := range numbers {
		list = append(list, fmt.Sprintf("{name: x%d, min: 0, max: 1}", i))
	}
	if m.IntN(2) == 0 {
		label := strings.Repeat("l", m.between(10, 1000))
		list = append(list, fmt.Sprintf("{name: c, choices: [a%s, b%[1]s, c%[1]s]}", label))
	}
	return "parameters: [" + strings.Join(list, ", ") + "]"
}

// model has outputs with long names, and perhaps fails a tenth of its runs.
func (m specMaker) model(outputs int) string {
	var list []string
	name, edge := strings.Repeat("y", m.between(1, 5000)), 0.0
	if m.failing {
		name, edge = strings.Repeat("y", 5000), 0.1
	}
	for i := range outputs {
		list = append(list, fmt.Sprintf(`{name: %s%d, value: "sqrt(x0 - %g) + sin(%d*x1)"}`, name, i, edge, i+1))
	}
	return "model: {outputs: [" + strings.Join(list, ", ") + "]}"
}

func (m specMaker) data(rows int) string {
	lines := []string{`x,z,y`}
	for range rows {
		x, z := m.Float64(), m.Float64()
		lines = append(lines, fmt.Sprintf(`%.4f,%.4f,%.3f`, x, z, math.Sin(5*x)+z+m.NormFloat64()/10))
	}
	return strings.Join(lines, `\n`)
}

// series calibrates a state that decays, from so many readings.
func (m specMaker) series(readings int, noise string) string {
	lines := []string{"t,x"}
	for i := range readings {
		t := float64(i+1) / float64(readings)
		lines = append(lines, fmt.Sprintf("%g,%.3f", t, math.Exp(-t)+m.NormFloat64()/20))
	}
	return fmt.Sprintf(`kind: calibrate, budget: {runs: 10000}, parameters: [{name: k, min: 0, max: 3}, {name: x0, min: 0, max: 2}],
		model: {duration: 1, states: [{name: x, initial: x0, rate: -k*x%s}]}, observed: {csv: "%s"}`, noise, strings.Join(lines, `\n`))
}

var randomSpecs = map[string]func(m specMaker) string{
	"simulate": func(m specMaker) string {
		return fmt.Sprintf("kind: simulate, points: {lhs: %d}, derivatives: %v, %s, %s",
			m.between(30_000, 100_000), m.IntN(2) == 0, m.parameters(m.between(2, 8)), m.model(m.between(1, 5)))
	},
	"explore": func(m specMaker) string {
		return fmt.Sprintf("kind: explore, budget: {runs: %d}, samples: %d, %s, %s",
			m.between(8000, 30_000), m.between(2000, 8000), m.parameters(m.between(2, 12)), m.model(m.between(1, 4)))
	},
	"design": func(m specMaker) string {
		return fmt.Sprintf("kind: design, criterion: entropy, method: greedy, size: %d, candidates: {sobol: %d}, %s",
			m.between(20, 200), m.between(20_000, 60_000), m.parameters(m.between(2, 12)))
	},
	"design with many choices": func(m specMaker) string {
		var labels, list []string
		for i := range m.between(30, 100) {
			labels = append(labels, fmt.Sprint("l", i))
		}
		for i := range m.between(5, 15) {
			list = append(list, fmt.Sprintf("{name: c%d, choices: [%s]}", i, strings.Join(labels, ", ")))
		}
		return "kind: design, criterion: entropy, method: greedy, size: 10, parameters: [" + strings.Join(list, ", ") + "]"
	},
	"sequential": func(m specMaker) string {
		return fmt.Sprintf("kind: design, stages: [30, 20], candidates: {sobol: %d}, %s, %s", m.between(10_000, 30_000), m.parameters(2), m.model(1))
	},
	"emulate": func(m specMaker) string {
		return fmt.Sprintf(`kind: emulate, inputs: [x, z], %s data: {csv: "%s"}`, []string{"", "warp: false, kernel: {type: gaussian},"}[m.IntN(2)], m.data(m.between(400, 700)))
	},
	"calibrate": func(m specMaker) string {
		return fmt.Sprintf(`kind: calibrate, budget: {runs: %d}, samples: %d, %s, model: {outputs: [{name: y, value: "x0 + x1"}]}, observed: {csv: "y\n1\n1.2\n0.9"}`,
			m.between(20_000, 50_000), m.between(20_000, 80_000), m.parameters(m.between(2, 5)))
	},
	"calibrate a long series": func(m specMaker) string { return m.series(m.between(300, 3000), "") },
	"calibrate by simulation": func(m specMaker) string { return m.series(m.between(20, 1000), ", noise: 0.1") },
	"probability": func(m specMaker) string {
		return fmt.Sprintf("kind: probability, where: x0 + x1 > 1.99, budget: {runs: %d}, %s, %s", m.between(20_000, 50_000), m.parameters(m.between(2, 8)), m.model(m.between(1, 4)))
	},
	"sensitivity": func(m specMaker) string {
		return fmt.Sprintf("kind: sensitivity, budget: {runs: %d}, %s, %s", m.between(20_000, 50_000), m.parameters(m.between(2, 8)), m.model(m.between(1, 4)))
	},
}

func TestMemoryEstimates(t *testing.T) {
	// Collections can miss a brief peak, so one that seems too low is looked for again.
	const leastTries, mostTries = 3, 20
	exceeds := func(a, b int64) bool { return a > b*3/2+2<<20 }
	least := func(plan *engine.Plan) int64 { return plan.Bytes - plan.Traits.Bytes } // a model's workspace is a ceiling

	seeds := testkit.Size[uint64](1, 4)
	for name, draw := range randomSpecs {
		if !testkit.Long() && (name == "explore" || name == "emulate" || name == "sensitivity" || strings.HasPrefix(name, "calibrate ")) {
			continue
		}
		for seed := range seeds {
			spec := "{" + draw(specMaker{rand.New(rand.NewPCG(seed, 20)), seed%2 == 1}) + "}"
			t.Run(fmt.Sprint(name, seed), func(t *testing.T) {
				var plan *engine.Plan
				var peak int64
				for try := 0; try < leastTries || try < mostTries && exceeds(least(plan), peak); try++ {
					peak = max(peak, peakHeap(func() any {
						plan = testkit.Must(engine.Read(t.Context(), []byte(spec), engine.Inputs{}))
						return testkit.Must(plan.Run(t.Context(), engine.Env{}))
					}))
				}
				say := t.Logf
				if exceeds(least(plan), peak) || exceeds(peak, plan.Bytes) {
					say = t.Errorf
				}
				say("the estimate is %d KiB, and the peak %d KiB", plan.Bytes>>10, peak>>10)
			})
		}
	}
}
