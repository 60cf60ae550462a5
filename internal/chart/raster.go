package chart

import (
	"image"
	"math"

	scan "github.com/golang/freetype/raster"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/vg"
)

// raster is a surface of pixels.
type raster struct {
	*bitmap
	outline *scan.Rasterizer
	glyphs  sfnt.Buffer
}

func newRaster(width, height vg.Length) *raster {
	size := image.Pt(int(math.Round(width.Dots(dpi))), int(math.Round(height.Dots(dpi))))
	r := &raster{bitmap: newBitmap(size), outline: scan.NewRasterizer(size.X, size.Y)}
	r.outline.UseNonZeroWinding = true
	return r
}

// pixel returns where a point lies, from the image's top left.
func (r *raster) pixel(p vg.Point) (x, y float64) {
	return p.X.Dots(dpi), float64(r.size.Y) - p.Y.Dots(dpi)
}

func toFixed(pixels float64) fixed.Int26_6 { return fixed.Int26_6(math.Round(64 * pixels)) }

func (r *raster) subpixel(p vg.Point) fixed.Point26_6 {
	x, y := r.pixel(p)
	return fixed.Point26_6{X: toFixed(x), Y: toFixed(y)}
}

// ink fills the outline that has been traced, and clears it.
func (r *raster) ink(colour Colour) {
	r.outline.Rasterize(scan.PainterFunc(func(spans []scan.Span, _ bool) {
		for _, s := range spans {
			r.cover(r.row(s.Y)[s.X0:s.X1], colour, int(s.Alpha+1)*int(colour.A)/0xff)
		}
	}))
	r.outline.Clear()
}

func (r *raster) fill(colour Colour, polygons ...[]vg.Point) {
	for _, polygon := range polygons {
		r.outline.Start(r.subpixel(polygon[len(polygon)-1]))
		for _, p := range polygon {
			r.outline.Add1(r.subpixel(p))
		}
	}
	r.ink(colour)
}

// stroke takes the lines one by one, as the rasteriser's time is quadratic in the
// edges that cross a row of pixels.
func (r *raster) stroke(colour Colour, width vg.Length, shape Shape, lines ...[]vg.Point) {
	for _, line := range lines {
		pieces := [][]vg.Point{line}
		if shape == Dashed {
			pieces = dashes(line)
		}
		for _, piece := range pieces {
			r.outline.AddStroke(r.path(piece), toFixed(width.Dots(dpi)), scan.RoundCapper, scan.RoundJoiner)
			r.ink(colour)
		}
	}
}

// path leaves out steps too short to have a clear direction in fixed point.
func (r *raster) path(line []vg.Point) (path scan.Path) {
	const shortest = 8
	last := r.subpixel(line[0])
	path.Start(last)
	for _, p := range line[1:] {
		next := r.subpixel(p)
		if step := next.Sub(last); max(step.X, -step.X, step.Y, -step.Y) >= shortest {
			path.Add1(next)
			last = next
		}
	}
	return path
}

// dashes cuts a line into its dashes.
func dashes(line []vg.Point) (pieces [][]vg.Point) {
	piece, left, inGap := line[:1:1], vg.Length(dashLength), false
	for i, to := range line[1:] {
		step := to.Sub(line[i])
		length := vg.Length(math.Sqrt(float64(step.Dot(step))))
		for ; left < length; inGap = !inGap {
			cut := line[i].Add(step.Scale(left / length))
			if inGap {
				piece, left = []vg.Point{cut}, left+dashLength
			} else {
				pieces, left = append(pieces, append(piece, cut)), left+dashGap
			}
		}
		if left -= length; !inGap {
			piece = append(piece, to)
		}
	}
	if inGap {
		return pieces
	}
	return append(pieces, piece)
}

func (r *raster) text(p pen, text string, at vg.Point, upwards bool) {
	origin := r.subpixel(at)
	p.typeset(text, func(glyph sfnt.GlyphIndex, along vg.Length) {
		place := func(q fixed.Point26_6) fixed.Point26_6 {
			if q.X += toFixed(along.Dots(dpi)); upwards {
				q.X, q.Y = q.Y, -q.X
			}
			return origin.Add(q)
		}
		segments, _ := p.font().LoadGlyph(&r.glyphs, glyph, toFixed(p.size.Dots(dpi)), nil) // the font has it
		for _, s := range segments {
			switch s.Op {
			case sfnt.SegmentOpMoveTo:
				r.outline.Start(place(s.Args[0]))
			case sfnt.SegmentOpLineTo:
				r.outline.Add1(place(s.Args[0]))
			default: // TrueType's curves are all quadratic
				r.outline.Add2(place(s.Args[0]), place(s.Args[1]))
			}
		}
		r.ink(p.colour)
	})
}

// dots goes straight to the pixels, as outlines take many times longer.
func (r *raster) dots(centres []vg.Point, radius vg.Length, colour Colour) {
	reach, opacity := radius.Dots(dpi)+0.5, opaque*float64(colour.A)/0xff
	for _, centre := range centres {
		cx, cy := r.pixel(centre)
		square := image.Rect(int(cx-reach), int(cy-reach), int(cx+reach)+1, int(cy+reach)+1).Intersect(image.Rectangle{Max: r.size})
		for y := square.Min.Y; y < square.Max.Y; y++ {
			row, dy := r.row(y), float64(y)+0.5-cy
			for x := square.Min.X; x < square.Max.X; x++ {
				dx := float64(x) + 0.5 - cx
				if square := dx*dx + dy*dy; square < reach*reach {
					row[x] = r.blended(row[x], colour, int(opacity*min(reach-math.Sqrt(square), 1)), 1)
				}
			}
		}
	}
}

func (r *raster) paint(g grid) {
	left, bottom := r.pixel(g.bounds.Min)
	right, top := r.pixel(g.bounds.Max)
	target := image.Rect(int(left), int(top), int(right)+1, int(bottom)+1)
	palette, row, indices := gridPalette(), g.rows(target.Size()), make([]uint8, target.Dx())
	for y := range target.Dy() {
		row(y, indices)
		for from, to := indices, r.row(target.Min.Y + y)[target.Min.X:]; len(from) > 0; {
			run := runLength(from)
			setAll(to[:run], r.swatch(palette[from[0]], run))
			from, to = from[run:], to[run:]
		}
	}
}
