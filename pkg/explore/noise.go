package explore

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/pkg/entropy"
)

// Noise says how much of the outputs' spread under the learned proposal would
// remain if the parameters were held still.
type Noise struct {
	Share float64     `json:"share" doc:"The share of variance that is noise, averaged over the axes."`
	Axes  []AxisNoise `json:"axes"`
	Pairs int         `json:"pairs" doc:"How many points were run twice to measure it."`
}

// AxisNoise is the noise in one output, or one component of a series.
type AxisNoise struct {
	Axis     string  `json:"axis"`
	Share    float64 `json:"share"`
	ShareSE  float64 `json:"share_se"`
	AllNoise bool    `json:"all_noise" doc:"Whether the parameters make no measurable difference to its mean."`
}

// noiseOf compares rows with their repeats under other seeds. For such a pair
// (a, b), E(a − b)²/2 is the variance of the noise.
func noiseOf(frame *entropy.Frame, samples, repeats Rows) *Noise {
	pairs := repeats.where(func(i int) bool { return repeats.succeeded(i) && samples.succeeded(i) })
	if len(pairs) < leastBatch/2 || frame.Dim == 0 {
		return nil
	}
	first, second := frame.Place(samples.Outputs.Pick(pairs)), frame.Place(repeats.Outputs.Pick(pairs))
	noise := &Noise{Pairs: len(pairs)}
	for j, axis := range frame.Axes {
		a := noiseShare(first.Column(j), second.Column(j))
		a.Axis = axis.Name
		noise.Axes = append(noise.Axes, a)
		noise.Share += a.Share / float64(len(frame.Axes))
	}
	return noise
}

func noiseShare(a, b []float64) AxisNoise {
	centre := (stat.Mean(a, nil) + stat.Mean(b, nil)) / 2
	noise, total := make([]float64, len(a)), make([]float64, len(a))
	for i := range a {
		noise[i] = (a[i] - b[i]) * (a[i] - b[i]) / 2
		total[i] = ((a[i]-centre)*(a[i]-centre) + (b[i]-centre)*(b[i]-centre)) / 2
	}
	variance := stat.Mean(total, nil)
	if variance == 0 {
		return AxisNoise{}
	}
	share := stat.Mean(noise, nil) / variance
	for i := range noise { // the delta method, for a ratio of means
		noise[i] = (noise[i] - share*total[i]) / variance
	}
	standardError := stat.StdDev(noise, nil) / math.Sqrt(float64(len(a)))
	return AxisNoise{Share: min(share, 1), ShareSE: standardError, AllNoise: share+3*standardError >= 1 && standardError < 0.1}
}
