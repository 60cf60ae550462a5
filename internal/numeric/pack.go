package numeric

import (
	"encoding/binary"
	"math"
	"slices"
)

// Pack returns numbers as little-endian float64.
func Pack(numbers []float64) (packed []byte) {
	packed = slices.Grow(packed, 8*len(numbers))
	for _, x := range numbers {
		packed = binary.LittleEndian.AppendUint64(packed, math.Float64bits(x))
	}
	return packed
}

// Unpack undoes [Pack].
func Unpack(packed []byte) (numbers []float64) {
	numbers = slices.Grow(numbers, len(packed)/8)
	for ; len(packed) >= 8; packed = packed[8:] {
		numbers = append(numbers, math.Float64frombits(binary.LittleEndian.Uint64(packed)))
	}
	return numbers
}
