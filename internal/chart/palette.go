package chart

import (
	"cmp"
	"encoding/binary"
	"image"
	"image/color"
	"math"
	"slices"
)

// A colourBin stands for the colours that share the top five bits of each channel.
type colourBin struct {
	// colour is that of its longest run of pixels, so a flat area keeps its own.
	colour  color.RGBA
	longest int
	pixels  int
	index   uint8 // in the palette
}

func binOf(pixel uint32) uint32 { return pixel>>3&0x1f | pixel>>6&0x3e0 | pixel>>9&0x7c00 }

// runs visits each run of equal pixels.
func runs(picture *image.RGBA, visit func(start, end int, pixel uint32)) {
	pix := picture.Pix
	for start, end := 0, 0; start < len(pix); start = end {
		pixel := binary.LittleEndian.Uint32(pix[start:])
		for end < len(pix) && binary.LittleEndian.Uint32(pix[end:]) == pixel {
			end += 4
		}
		visit(start/4, end/4, pixel)
	}
}

// paletted reduces an opaque picture to 256 colours, which only its soft edges
// exceed. A PNG of those takes a third of the time and of the bytes.
func paletted(picture *image.RGBA) *image.Paletted {
	bins := make([]colourBin, 1<<15)
	var used []*colourBin
	runs(picture, func(start, end int, pixel uint32) {
		s := &bins[binOf(pixel)]
		if s.pixels == 0 {
			used = append(used, s)
		}
		if s.pixels += end - start; end-start > s.longest {
			s.longest, s.colour = end-start, color.RGBA{R: uint8(pixel), G: uint8(pixel >> 8), B: uint8(pixel >> 16), A: 0xff}
		}
	})
	slices.SortStableFunc(used, func(a, b *colourBin) int { return cmp.Compare(b.pixels, a.pixels) })
	reduced := image.NewPaletted(picture.Rect, choosePalette(used))
	runs(picture, func(start, end int, pixel uint32) {
		if index := bins[binOf(pixel)].index; index != 0 { // the background is 0 already
			for i := start; i < end; i++ {
				reduced.Pix[i] = index
			}
		}
	})
	return reduced
}

// choosePalette takes the commonest bins, and then always the one furthest
// from those taken, so that a lone dot keeps its hue. It sets every index.
func choosePalette(commonestFirst []*colourBin) (palette color.Palette) {
	const common, most = 64, 256
	distances := slices.Repeat([]int{math.MaxInt}, len(commonestFirst))
	for next := 0; len(palette) < min(len(commonestFirst), most); {
		taken := commonestFirst[next].colour
		for i, s := range commonestFirst {
			r, g, b := int(s.colour.R)-int(taken.R), int(s.colour.G)-int(taken.G), int(s.colour.B)-int(taken.B)
			if distance := r*r + g*g + b*b; distance < distances[i] {
				distances[i], s.index = distance, uint8(len(palette))
			}
		}
		if palette, next = append(palette, taken), next+1; len(palette) >= common {
			next = slices.Index(distances, slices.Max(distances))
		}
	}
	return palette
}
