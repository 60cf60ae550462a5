package equations

import (
	"math"

	"github.com/gamut-sim/gamut/internal/random"
)

// brownianMotion gives the increments of a run's noises, each scaled to a
// standard normal. Halved steps split those of the longer steps by a Brownian
// bridge, so a seed has the same path however fine the steps are.
type brownianMotion []bridgeLevel

type bridgeLevel struct {
	stream random.Stream
	// secondHalf holds the increment that is due next for each noise, or else 0.
	secondHalf []float64
}

func newBrownianMotion(seed int32, halvings, noises int) brownianMotion {
	motion := brownianMotion{{stream: random.New(int64(seed), "steps")}}
	for level := range halvings {
		motion = append(motion, bridgeLevel{random.New(int64(seed), "bridge", level), make([]float64, noises)})
	}
	return motion
}

// increment returns the next increment of a noise, for steps halved so many times.
func (b brownianMotion) increment(s *sampler, noise, halvings int) float64 {
	level := &b[halvings]
	if halvings > 0 && level.secondHalf[noise] != 0 {
		z := level.secondHalf[noise]
		level.secondHalf[noise] = 0
		return z
	}
	s.stream = level.stream
	z := s.rand.NormFloat64()
	if level.stream = s.stream; halvings == 0 {
		return z
	}
	whole := b.increment(s, noise, halvings-1)
	level.secondHalf[noise] = (whole - z) / math.Sqrt2
	return (whole + z) / math.Sqrt2
}
