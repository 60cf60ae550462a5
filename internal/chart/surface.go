package chart

import "gonum.org/v1/plot/vg"

// A surface is what a figure is drawn on. It measures up from the bottom left.
type surface interface {
	// fill covers polygons as one shape, so that no seam shows between them.
	fill(colour Colour, polygons ...[]vg.Point)
	// stroke draws lines with round ends and corners. shape is [Solid] or [Dashed].
	stroke(colour Colour, width vg.Length, shape Shape, lines ...[]vg.Point)
	dots(centres []vg.Point, radius vg.Length, colour Colour)
	// text writes from a point on the baseline, to the right or upwards.
	text(p pen, text string, at vg.Point, upwards bool)
	// paint fills a grid's bounds with its shades.
	paint(g grid)
}

// The lengths of a dash and of the gap after it.
const dashLength, dashGap = 2.2, 2.8

func box(centre vg.Point, width, height vg.Length) vg.Rectangle {
	half := vg.Point{X: width / 2, Y: height / 2}
	return vg.Rectangle{Min: centre.Sub(half), Max: centre.Add(half)}
}

func corners(r vg.Rectangle) []vg.Point {
	return []vg.Point{r.Min, {X: r.Max.X, Y: r.Min.Y}, r.Max, {X: r.Min.X, Y: r.Max.Y}}
}

func segment(x0, y0, x1, y1 vg.Length) []vg.Point { return []vg.Point{{X: x0, Y: y0}, {X: x1, Y: y1}} }
