package chart

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot/vg"

	"github.com/gamut-sim/gamut/internal/numeric"
)

// Line joins points in order. It breaks at a NaN.
type Line struct {
	X, Y   []float64
	Colour Colour
	// Width is in points. The default suits a line that is the panel's subject.
	Width vg.Length
	// Shape is solid unless it is [Dashed].
	Shape Shape
}

func (l Line) draw(f *frame) {
	lines := [][]vg.Point{nil}
	for i := range l.X {
		if last := &lines[len(lines)-1]; math.IsNaN(l.X[i]) || math.IsNaN(l.Y[i]) {
			lines = append(lines, nil)
		} else {
			*last = append(*last, rounded(f.beyond(l.X[i], l.Y[i])))
		}
	}
	lines = slices.DeleteFunc(lines, func(line []vg.Point) bool { return len(line) < 2 })
	loose := f.Canvas // so that a line along the edge is kept
	loose.Rectangle = box(f.Center(), f.Size().X+0.2, f.Size().Y+0.2)
	f.stroke(l.Colour, cmp.Or(l.Width, 1.3), l.Shape, loose.ClipLinesXY(lines...)...)
}

// rounded drops the digits that no eye could see, and that an SVG would spell out.
func rounded(p vg.Point) vg.Point {
	return vg.Point{X: vg.Length(math.Round(float64(p.X)*10) / 10), Y: vg.Length(math.Round(float64(p.Y)*10) / 10)}
}

// Band fills the space between two curves.
type Band struct {
	X, Low, High []float64
	Colour       Colour
}

func (b Band) draw(f *frame) {
	var low, high []vg.Point
	for i, x := range b.X {
		if !math.IsNaN(b.Low[i]) && !math.IsNaN(b.High[i]) {
			low, high = append(low, rounded(f.at(x, b.Low[i]))), append(high, rounded(f.at(x, b.High[i])))
		}
	}
	slices.Reverse(high)
	if len(low) > 0 {
		f.fill(b.Colour, append(low, high...))
	}
}

// Whiskers draws a vertical interval at each X.
type Whiskers Band

func (w Whiskers) draw(f *frame) {
	var lines [][]vg.Point
	for i, x := range w.X {
		if low, high := f.at(x, w.Low[i]), f.at(x, w.High[i]); numeric.Finite(x) && w.Low[i] < w.High[i] {
			lines = append(lines, []vg.Point{rounded(low), rounded(high)})
		}
	}
	f.stroke(w.Colour, 0.8, Solid, lines...)
}

// Bars fills, between each edge and the next, from Low up to High. An absent
// Low is 0.
type Bars struct {
	Edges, Low, High []float64
	Colour           Colour
	// Apart leaves a gap between the bars, for values that are distinct.
	Apart bool
}

func (b Bars) draw(f *frame) {
	var bars [][]vg.Point
	for i, high := range b.High {
		low := 0.0
		if b.Low != nil {
			low = b.Low[i]
		}
		bar := vg.Rectangle{Min: f.at(b.Edges[i], low), Max: f.at(b.Edges[i+1], high)}
		if b.Apart {
			bar = box(bar.Min.Add(bar.Max).Scale(0.5), min(0.75*bar.Size().X, 40), bar.Size().Y)
		}
		if bar.Size().Y != 0 {
			bars = append(bars, corners(bar))
		}
	}
	together := 32 // the rasteriser's time is quadratic in the edges that cross a row of pixels
	if !b.Apart {  // bars that touch would show a seam between two paths
		together = max(len(bars), 1)
	}
	for some := range slices.Chunk(bars, together) {
		f.fill(b.Colour, some...)
	}
}

// Note writes a few words beside a point, if there is room.
type Note struct {
	X, Y float64
	Text string
}

func (n Note) draw(f *frame) { f.annotate(f.at(n.X, n.Y), badgeRadius, n.Text) }

// Marks draws points that each matter, in the look of a key.
type Marks struct {
	X, Y []float64
	Key  Key
	// Radius is in points. By default it suits the panel's size and Among, which
	// is how many marks the panel has in all.
	Radius vg.Length
	Among  int
}

const (
	markRadius  = 3.4
	boldRadius  = 4.4
	badgeRadius = 5.4
)

func (m Marks) draw(f *frame) {
	room := math.Sqrt(float64(f.Size().X*f.Size().Y) / float64(max(m.Among, 1)))
	radius := cmp.Or(m.Radius, vg.Length(min(max(0.11*room, 1.1), boldRadius)))
	for i := range m.X {
		if math.IsNaN(m.X[i]) || math.IsNaN(m.Y[i]) {
			continue
		}
		at := rounded(f.at(m.X[i], m.Y[i]))
		reach := drawMark(f, at, radius, m.Key)
		f.taken = append(f.taken, box(at, 2*reach, 2*reach))
	}
}

// drawMark draws a mark with a white rim, and returns its radius, which a
// number enlarges.
func drawMark(c surface, at vg.Point, radius vg.Length, key Key) vg.Length {
	if key.Number != 0 {
		radius = badgeRadius
	}
	cover := func(radius vg.Length, colour Colour) {
		if key.Shape == Square {
			c.fill(colour, corners(box(at, 1.8*radius, 1.8*radius)))
		} else {
			c.dots([]vg.Point{at}, radius, colour)
		}
	}
	cover(radius+min(radius/4, 0.8), White)
	cover(radius, key.Colour)
	if key.Number != 0 {
		digits := pen{7, true, TextOn(key.Colour)}
		digits.write(c, strconv.Itoa(key.Number), at.Sub(vg.Point{Y: digits.capHeight() / 2}), alignCentre)
	}
	return radius
}

// TextOn returns the colour in which text is easiest to read on a background.
func TextOn(c Colour) Colour {
	if luma := 0.299*float64(c.R) + 0.587*float64(c.G) + 0.114*float64(c.B); luma > 135 {
		return Ink
	}
	return White
}

// Badge numbers a group at or beside a point, if there is room, so that colour
// is not its only sign.
type Badge struct {
	X, Y  float64
	Group int
}

func (b Badge) draw(f *frame) {
	const size = 2*badgeRadius + 2
	at := f.at(b.X, b.Y)
	at.X, at.Y = min(max(at.X, f.Min.X+size/4), f.Max.X-size/4), min(max(at.Y, f.Min.Y+size/4), f.Max.Y-size/4)
	found := f.claim(box(at, size, size))
	for radius := vg.Length(4); !found && radius <= 12; radius += 4 {
		at, found = f.beside(at, radius, size, size)
	}
	if found {
		drawMark(f, at, badgeRadius, Key{Colour: GroupColour(b.Group), Number: b.Group})
	}
}
