package chart

import (
	"image"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

// Field shades a quantity that is known at some points, and takes the mean of
// those that coincide. Points that form an even grid are joined into a
// surface, or tiles if it is coarse; any others are drawn one by one. Its axes
// come from [Axis.Tiled].
type Field struct {
	X, Y, Values []float64
	// Ramp is the figure's.
	Ramp Axis
	// Projected says that the points differ in other ways too. Many such points
	// are averaged over the cells of a coarse grid.
	Projected bool
}

// lines returns the places of the distinct values, in order.
func (a Axis) lines(values []float64) []float64 {
	places, place := make([]float64, len(values)), a.Placer()
	for i, x := range values {
		places[i] = place(x)
	}
	slices.Sort(places)
	return slices.Compact(places)
}

// Tiled returns a, widened to hold whole tiles if the values are the lines of a
// coarse grid.
func (a Axis) Tiled(values []float64) Axis {
	if lines := a.lines(values); len(lines) < leastGrid && evenlySpaced(lines) {
		half := (lines[1] - lines[0]) / 2
		a.Min, a.Max = a.At(min(lines[0]-half, 0)), a.At(max(lines[len(lines)-1]+half, 1))
	}
	return a
}

// snapped moves values to the nearest line of a grid, unless they are on a coarser one.
func (a Axis) snapped(values []float64) []float64 {
	if len(a.lines(values)) <= leastGrid {
		return values
	}
	moved, place := make([]float64, len(values)), a.Placer()
	for i, x := range values {
		moved[i] = a.At(math.Round(clamp(place(x))*(leastGrid-1)) / (leastGrid - 1))
	}
	return moved
}

// A reading is the level, from 0 to 1, at one point.
type reading struct {
	at    vg.Point
	level float64
}

func (d Field) draw(f *frame) {
	if d.Projected && len(d.Values) >= 4*leastGrid*leastGrid {
		d.X, d.Y = f.xAxis.snapped(d.X), f.yAxis.snapped(d.Y)
	}
	readings := d.readings(f)
	if g, ok := gridOf(readings, f.Rectangle); ok {
		f.paint(g)
		return
	}
	area := float64(f.Size().X * f.Size().Y)
	radius := vg.Length(min(max(0.42*math.Sqrt(area/float64(len(readings))), 1), 4))
	var all []vg.Point
	var byShade [shades][]vg.Point
	for _, r := range readings {
		all, byShade[shadeOf(r.level)] = append(all, rounded(r.at)), append(byShade[shadeOf(r.level)], rounded(r.at))
	}
	if radius > 2 { // the palest would not show on white
		f.dots(all, radius+0.4, rgb(0xb4bac4))
	}
	for shade, points := range byShade {
		f.dots(points, radius, shadeColour(shade))
	}
}

func (d Field) readings(f *frame) (readings []reading) {
	var counts []float64
	seen, level := map[vg.Point]int{}, d.Ramp.Placer()
	for i, value := range d.Values {
		at := f.at(d.X[i], d.Y[i])
		j, ok := seen[at]
		if !ok {
			j, seen[at] = len(readings), len(readings)
			readings, counts = append(readings, reading{at: at}), append(counts, 0)
		}
		counts[j]++
		readings[j].level += (clamp(level(value)) - readings[j].level) / counts[j]
	}
	return readings
}

// A grid holds levels in rows from the top, with NaN where there is none.
type grid struct {
	bounds     vg.Rectangle
	across, up int
	levels     []float64
}

// leastGrid is the fewest lines each way that are worth joining.
const leastGrid = 12

func gridOf(readings []reading, within vg.Rectangle) (g grid, ok bool) {
	var xs, ys []vg.Length
	for _, r := range readings {
		xs, ys = append(xs, r.at.X), append(ys, r.at.Y)
	}
	slices.Sort(xs)
	slices.Sort(ys)
	xs, ys = slices.Compact(xs), slices.Compact(ys)
	if !evenlySpaced(xs) || !evenlySpaced(ys) || len(xs)*len(ys) > 4*len(readings) {
		return g, false
	}
	g.across, g.up = len(xs), len(ys)
	g.bounds.Min.X, g.bounds.Max.X = extent(xs, within.Min.X, within.Max.X)
	g.bounds.Min.Y, g.bounds.Max.Y = extent(ys, within.Min.Y, within.Max.Y)
	g.levels = slices.Repeat([]float64{math.NaN()}, g.across*g.up)
	for _, r := range readings {
		column, _ := slices.BinarySearch(xs, r.at.X)
		row, _ := slices.BinarySearch(ys, r.at.Y)
		g.levels[(g.up-1-row)*g.across+column] = r.level
	}
	return g, true
}

// extent returns what a grid's lines cover between lo and hi: half a tile more
// at each end, if they are too few to join.
func extent(lines []vg.Length, lo, hi vg.Length) (from, to vg.Length) {
	var half vg.Length
	if len(lines) < leastGrid {
		half = (lines[1] - lines[0]) / 2
	}
	return max(lines[0]-half, lo), min(lines[len(lines)-1]+half, hi)
}

func evenlySpaced[T ~float64](sorted []T) bool {
	for i := 2; i < len(sorted); i++ {
		if ratio := (sorted[i] - sorted[i-1]) / (sorted[1] - sorted[0]); ratio < 0.95 || ratio > 1.05 {
			return false
		}
	}
	return len(sorted) > 1
}

// gridPalette returns the shades, and then the colour of a hole.
func gridPalette() (palette []Colour) {
	for shade := range shades {
		palette = append(palette, shadeColour(shade))
	}
	return append(palette, White)
}

// rows returns a function that gives a row of the grid's picture, as indices into
// [gridPalette]. It interpolates between the grid's lines. Beside a hole, it takes
// the nearest level.
func (g grid) rows(size image.Point) func(y int, indices []uint8) {
	starts, parts := make([]int, g.across+1), make([]float64, size.X) // the pixels after each line, and how far past it each is
	for x := range parts {
		var line int
		line, parts[x] = split(x, size.X, g.across)
		setAll(starts[line+1:], x+1)
	}
	index := func(level float64) uint8 {
		if math.IsNaN(level) {
			return shades
		}
		return uint8(shadeOf(level))
	}
	return func(y int, indices []uint8) {
		above, down := split(y, size.Y, g.up)
		levelAt := func(line int) float64 {
			return blend(g.levels[above*g.across+line], g.levels[min(above+1, g.up-1)*g.across+line], down)
		}
		for line := range g.across {
			left, right := levelAt(line), levelAt(min(line+1, g.across-1))
			if g.across < leastGrid || index(left) == index(right) {
				setAll(indices[starts[line]:starts[line+1]], index(left))
				continue
			}
			for x := starts[line]; x < starts[line+1]; x++ {
				indices[x] = index(blend(left, right, parts[x]))
			}
		}
	}
}

// split returns the line before a pixel's centre, and how far past it that is.
// Lines too few to join get an even strip each.
func split(pixel, pixels, lines int) (line int, past float64) {
	if lines < leastGrid {
		return pixel * lines / pixels, 0
	}
	at := (float64(pixel) + 0.5) / float64(pixels) * float64(lines-1)
	return int(at), at - float64(int(at))
}

func blend(a, b, part float64) float64 {
	switch mixed := a + (b-a)*part; {
	case !math.IsNaN(mixed):
		return mixed
	case part < 0.5:
		return a
	}
	return b
}
