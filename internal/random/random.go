// Package random derives independent streams of random numbers from a seed, so
// that a result depends on neither the number of threads nor a resume.
package random

import (
	"math/bits"
	"math/rand/v2"
)

// Stream is the SplitMix64 generator: one word of state, which costs nothing
// to start for each run and nothing to checkpoint. It is a [rand.Source].
type Stream uint64

const golden = 0x9E3779B97F4A7C15

// New returns the stream that a seed gives for one purpose. The indices tell
// apart streams of the same purpose, such as those of successive rounds.
func New(seed int64, purpose string, indices ...int) Stream {
	state := mix(uint64(seed) + golden)
	for _, b := range []byte(purpose) {
		state = (state ^ uint64(b)) * 0x100000001B3
	}
	for _, i := range indices {
		state = mix(state+golden) ^ uint64(i)
	}
	return Stream(mix(state))
}

// Rand is [New] with the standard library's distributions on top.
func Rand(seed int64, purpose string, indices ...int) *rand.Rand {
	return rand.New(new(New(seed, purpose, indices...)))
}

// RunSeed returns the seed of a job's run by its number. It is below 2³¹, so
// that R and NumPy carry it, and distinct for each of the first 2³¹ runs.
func RunSeed(seed int64, run int) int32 {
	const mask = 1<<31 - 1
	key := uint64(New(seed, "runs"))
	// Each step is a bijection of 31-bit words.
	x := (uint32(run) + uint32(key)) & mask
	x = (x ^ x>>15) * 0x2C1B3C6D & mask
	x = (x ^ x>>14 ^ uint32(key>>33)) * 0x297A2D39 & mask
	return int32(x ^ x>>15)
}

// RunSeeds returns the seeds of n runs in a row, from the one numbered first.
func RunSeeds(seed int64, first, n int) []int32 {
	seeds := make([]int32, n)
	for i := range seeds {
		seeds[i] = RunSeed(seed, first+i)
	}
	return seeds
}

// Uint64 returns the next 64 random bits.
func (s *Stream) Uint64() uint64 {
	*s += golden
	return mix(uint64(*s))
}

// Float64 returns a uniform draw strictly between 0 and 1.
func (s *Stream) Float64() float64 {
	return (float64(int64(s.Uint64()>>12)) + 0.5) * 0x1p-52
}

// Float64At returns the uniform draw that [Stream.Float64] would give after
// index others, without moving the stream. Two simulations that index their
// draws alike share them, in whatever order they ask.
func (s Stream) Float64At(index int) float64 {
	s += Stream(index) * golden
	return s.Float64()
}

// IntN returns a uniform draw from [0, n), with a bias below n/2⁶⁴.
func (s *Stream) IntN(n int) int {
	hi, _ := bits.Mul64(s.Uint64(), uint64(n))
	return int(hi)
}

func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return z ^ z>>31
}
