package chart

import (
	"cmp"
	"math"
	"slices"
)

// choosePalette takes the commonest swatches, and then always the one furthest
// from those taken, so that a lone dot keeps its hue. It returns too the index
// of the colour nearest to each swatch.
func choosePalette(swatches []swatch) (palette []Colour, indexOf []uint8) {
	const common, most = 64, 256
	commonest := make([]int, len(swatches))
	for i := range commonest {
		commonest[i] = i
	}
	slices.SortFunc(commonest, func(a, b int) int { return cmp.Or(swatches[b].painted-swatches[a].painted, a-b) })
	indexOf = make([]uint8, len(swatches))
	distances := slices.Repeat([]int{math.MaxInt}, len(swatches))
	for next := 0; len(palette) < min(len(swatches), most); {
		if len(palette) < common {
			next = commonest[len(palette)]
		}
		taken, furthest := swatches[next].colour, 0
		for i, s := range swatches {
			r, g, b := int(s.colour.R)-int(taken.R), int(s.colour.G)-int(taken.G), int(s.colour.B)-int(taken.B)
			if distance := r*r + g*g + b*b; distance < distances[i] {
				distances[i], indexOf[i] = distance, uint8(len(palette))
			}
			if distances[i] > furthest {
				next, furthest = i, distances[i]
			}
		}
		palette = append(palette, taken)
	}
	return palette, indexOf
}
