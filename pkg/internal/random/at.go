package random

// Float64At returns the uniform draw that [Stream.Float64] would give after
// index others, without moving the stream. Two simulations that index their
// draws alike share them, in whatever order they ask.
func (s Stream) Float64At(index int) float64 {
	s += Stream(index) * golden
	return s.Float64()
}
