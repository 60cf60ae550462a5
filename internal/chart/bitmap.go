package chart

import (
	"encoding/binary"
	"image"
	"sync"
)

// A bitmap is an opaque picture, white at first. A pixel is an index into its
// swatches, which takes half the memory of RGBA and needs no search for a palette.
type bitmap struct {
	size     image.Point
	pixels   []uint16
	swatches []swatch
	// swatchOf has one more than the index of each colour's swatch, or 0.
	swatchOf [1 << 15]uint16
}

// A swatch stands for the colours that share the top five bits of each channel.
type swatch struct {
	// colour is that of its longest run of pixels, so a flat area keeps its own.
	colour  Colour
	longest int32
	painted int
}

// Fresh memory costs more than most drawing does, so pictures take turns with it.
var bitmaps = sync.Pool{New: func() any { return new(bitmap) }}

func newBitmap(size image.Point) *bitmap {
	b, area := bitmaps.Get().(*bitmap), size.X*size.Y
	if area > cap(b.pixels) {
		b.pixels = make([]uint16, area, area+area/4)
	}
	b.size, b.pixels = size, b.pixels[:area]
	clear(b.pixels) // even if it is fresh: a page that is read before it is written faults twice
	b.swatch(White, area)
	return b
}

// release ends the use of b.
func (b *bitmap) release() {
	*b = bitmap{pixels: b.pixels, swatches: b.swatches[:0]}
	bitmaps.Put(b)
}

func (b *bitmap) row(y int) []uint16 { return b.pixels[y*b.size.X:][:b.size.X] }

// swatch returns the pixel for a run of an opaque colour.
func (b *bitmap) swatch(c Colour, run int) uint16 {
	slot := &b.swatchOf[uint(c.R>>3)<<10|uint(c.G>>3)<<5|uint(c.B>>3)]
	if *slot == 0 {
		b.swatches = append(b.swatches, swatch{})
		*slot = uint16(len(b.swatches))
	}
	s := &b.swatches[*slot-1]
	if s.painted += run; run > int(s.longest) {
		s.colour, s.longest = c, int32(run)
	}
	return *slot - 1
}

// opaque is the opacity of ink that hides what is under it.
const opaque = 1 << 16

// blended returns the pixel for a run of one pixel under ink.
func (b *bitmap) blended(pixel uint16, ink Colour, opacity, run int) uint16 {
	under := b.swatches[pixel].colour
	mix := func(under, ink uint8) uint8 {
		return uint8(int(under) + ((int(ink)-int(under))*opacity+opaque/2)>>16)
	}
	return b.swatch(Colour{R: mix(under.R, ink.R), G: mix(under.G, ink.G), B: mix(under.B, ink.B), A: 0xff}, run)
}

// cover puts ink on part of a row.
func (b *bitmap) cover(pixels []uint16, ink Colour, opacity int) {
	for len(pixels) > 0 {
		run := runLength(pixels)
		setAll(pixels[:run], b.blended(pixels[0], ink, opacity, run))
		pixels = pixels[run:]
	}
}

// png encodes the picture in 256 colours, which only its soft edges exceed. That
// takes a third of the time and of the bytes.
func (b *bitmap) png() []byte {
	palette, indexOf := choosePalette(b.swatches)
	return encodePNG(b.size, dpi, palette, func(y int, indices []uint8) {
		const group = 8 // pixels that are mostly alike, and then take one store
		pixels := b.row(y)
		for ; len(pixels) > group; pixels, indices = pixels[group:], indices[group:] {
			if [group]uint16(pixels) == [group]uint16(pixels[1:]) {
				binary.LittleEndian.PutUint64(indices, uint64(indexOf[pixels[0]])*0x0101010101010101)
				continue
			}
			for x, pixel := range pixels[:group] {
				indices[x] = indexOf[pixel]
			}
		}
		for x, pixel := range pixels {
			indices[x] = indexOf[pixel]
		}
	})
}

// runLength counts the values at the start that equal the first.
func runLength[T uint8 | uint16](values []T) int {
	first, n := values[0], 1
	if len(values) > 8 && values[8] == first {
		for block := [8]T{first, first, first, first, first, first, first, first}; n+8 <= len(values) && [8]T(values[n:]) == block; {
			n += 8
		}
	}
	for n < len(values) && values[n] == first {
		n++
	}
	return n
}

func setAll[T any](values []T, value T) {
	const byHand = 16
	for i := range min(len(values), byHand) {
		values[i] = value
	}
	for done := byHand; done < len(values); done *= 2 {
		copy(values[done:], values[:done])
	}
}
