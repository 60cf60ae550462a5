package explore

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
)

func TestThePathwiseGradientAgreesWithFiniteDifferences(t *testing.T) {
	p := Problem{Space: spaceOf(`[{"name": "a", "min": 0, "max": 2}, {"name": "K", "value": 3}, {"name": "b", "min": 1, "max": 9, "scale": "log"}]`)}
	run := func(probits rows.Matrix) (batch Rows, jacobians rows.Matrix) {
		batch = Rows{Probits: probits, Points: sampler.Points(p.Space, probits)}
		for i := range probits.Rows {
			a, b := batch.Points.At(i, 0), batch.Points.At(i, 2)
			batch.Outputs.Append([]float64{a * b, 50 * math.Sin(a+b)})
			jacobians.Append([]float64{b, math.NaN(), a, 50 * math.Cos(a+b), math.NaN(), 50 * math.Cos(a+b)})
		}
		return batch, jacobians
	}
	r, probits := random.Rand(1, "probits"), rows.New(40, 2)
	for i := range probits.Data {
		probits.Data[i] = r.NormFloat64()
	}
	batch, _ := run(probits)
	frame := testkit.Must(entropy.NewFrame(t.Context(), []entropy.Output{{Name: "u", Width: 1, Log: true}, {Name: "v", Width: 1, Max: new(20.0)}}, batch.Outputs))
	// The frame's logarithm has a kink at the least value that it was fitted to.
	floats.Scale(0.8, probits.Data)
	batch, jacobians := run(probits)
	_, pushes, err := entropy.Gradient(t.Context(), frame.Place(batch.Outputs), 3, 3)
	if err != nil {
		t.Fatal(err)
	}
	want := fd.Gradient(nil, func(x []float64) float64 {
		moved, _ := run(rows.Matrix{Rows: 40, Cols: 2, Data: x})
		return -testkit.Must(entropy.Estimate(t.Context(), frame.Place(moved.Outputs), 3)).Nats
	}, probits.Data, &fd.Settings{Formula: fd.Central, Step: 1e-6})
	if got := p.lossGradient(frame, batch, pushes, jacobians).Data; !floats.EqualApprox(got, want, 1e-5) {
		t.Errorf("the gradient is\n%.4f\nwant\n%.4f", got, want)
	}
}

func TestOneRunCannotTakeOverAGradient(t *testing.T) {
	gradient := rows.New(20, 1)
	floats.AddConst(1, gradient.Data)
	gradient.Data[3], gradient.Data[4], gradient.Data[5] = math.NaN(), math.Inf(1), -1e30
	clipRows(gradient, true)
	if want := []float64{1, 0, 0, -1, 1}; !floats.EqualApprox(gradient.Data[2:7], want, 1e-12) {
		t.Errorf("got %v, want %v", gradient.Data[2:7], want)
	}
}

func TestStatistics(t *testing.T) {
	for name, want := range map[string]float64{"mean": 4, "sd": math.Sqrt(50.0 / 4), "median": 3, "q0": 1, "q90": 7.6, "q100": 10} {
		testkit.Near(t, name, statistic(name)([]float64{10, 1, 3, 2, 4}), want, 1e-12)
	}
}

func TestAScheduleSpendsNearlyAllOfItsBudgetAndNoMore(t *testing.T) {
	r := random.Rand(1, "schedules")
	for range 500 {
		p := Problem{Space: spaceOf(square), Method: []Method{Auto, Reweight, Pathwise}[r.IntN(3)], Replicates: 1 + r.IntN(3)}
		p.Traits.External, p.Traits.Smooth = r.IntN(2) == 0, r.IntN(2) == 0
		p.Runs = int(200 * math.Pow(5000, r.Float64()))
		p.Samples = p.DefaultSamples()
		s := p.schedule()
		spent := s.uniform + s.wide + s.epochs*s.batch + 2*s.trial
		for round := range s.rounds {
			spent += s.roundSize(round, 0)
		}
		if p.Traits.External {
			spent += s.samples + s.repeats
		}
		if left := p.Runs/p.Replicates - spent; left < 0 || left > s.batch {
			t.Errorf("%+v leaves %d rows of %d runs", s, left, p.Runs)
		}
	}
}
