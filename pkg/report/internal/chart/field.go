package chart

import (
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/vg"
)

// Field shades a quantity that is known at some points, and takes the mean of
// those that coincide. Points that form a fine, even grid are joined into a
// surface; any others are drawn one by one.
type Field struct {
	X, Y, Values []float64
	// Ramp is the figure's.
	Ramp Axis
	// Projected says that the points differ in other ways too. Many such points
	// are averaged over the cells of a coarse grid.
	Projected bool
}

// A reading is the level, from 0 to 1, at one point.
type reading struct {
	at    vg.Point
	level float64
}

func (d Field) draw(f *frame) {
	if d.Projected && len(d.Values) >= 4*leastGrid*leastGrid {
		f.surface.paint(f.Rectangle, d.averaged(f).image)
		return
	}
	readings := d.readings(f)
	if g, ok := gridOf(readings); ok {
		f.surface.paint(g.bounds, g.image)
		return
	}
	area := float64(f.Size().X * f.Size().Y)
	radius := vg.Length(min(max(0.42*math.Sqrt(area/float64(len(readings))), 1), 6.5))
	var all []vg.Point
	var byShade [shades][]vg.Point
	for _, r := range readings {
		all, byShade[shadeOf(r.level)] = append(all, rounded(r.at)), append(byShade[shadeOf(r.level)], rounded(r.at))
	}
	if radius > 2 { // the palest would not show on white
		f.surface.dots(all, radius+0.4, rgb(0xb4bac4))
	}
	for shade, points := range byShade {
		f.surface.dots(points, radius, shadeColour(shade))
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

// averaged returns the mean level in the cells of a grid. An axis with few
// values has a cell for each.
func (d Field) averaged(f *frame) grid {
	cellsOf := func(values []float64, place func(float64) float64) (count int, cell func(float64) int) {
		if distinct := slices.Compact(slices.Sorted(slices.Values(values))); len(distinct) < leastGrid {
			return len(distinct), func(x float64) int { at, _ := slices.BinarySearch(distinct, x); return at }
		}
		return leastGrid, func(x float64) int { return int(math.Round(clamp(place(x)) * (leastGrid - 1))) }
	}
	across, column := cellsOf(d.X, f.xPlace)
	up, row := cellsOf(d.Y, f.yPlace)
	g := grid{across: across, up: up, levels: make([]float64, across*up)}
	counts, level := make([]float64, len(g.levels)), d.Ramp.Placer()
	for i, value := range d.Values {
		at := (up-1-row(d.Y[i]))*across + column(d.X[i])
		g.levels[at] += clamp(level(value))
		counts[at]++
	}
	floats.Div(g.levels, counts) // an empty cell is NaN
	return g
}

// A grid holds levels in rows from the top, with NaN where there is none.
type grid struct {
	bounds     vg.Rectangle
	across, up int
	levels     []float64
}

// leastGrid is the fewest lines each way that are worth joining.
const leastGrid = 12

func gridOf(readings []reading) (g grid, ok bool) {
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
	g.bounds = vg.Rectangle{Min: vg.Point{X: xs[0], Y: ys[0]}, Max: vg.Point{X: xs[g.across-1], Y: ys[g.up-1]}}
	g.levels = slices.Repeat([]float64{math.NaN()}, g.across*g.up)
	for _, r := range readings {
		column, _ := slices.BinarySearch(xs, r.at.X)
		row, _ := slices.BinarySearch(ys, r.at.Y)
		g.levels[(g.up-1-row)*g.across+column] = r.level
	}
	return g, true
}

func evenlySpaced(sorted []vg.Length) bool {
	for i := 2; i < len(sorted); i++ {
		if ratio := (sorted[i] - sorted[i-1]) / (sorted[1] - sorted[0]); ratio < 0.95 || ratio > 1.05 {
			return false
		}
	}
	return len(sorted) >= leastGrid
}

// image interpolates between the grid's lines. Beside a hole, it takes the
// nearest level.
func (g grid) image(width, height int) *image.Paletted {
	colours := make(color.Palette, shades+1)
	for shade := range shades {
		colours[shade] = shadeColour(shade)
	}
	colours[shades] = White
	picture := image.NewPaletted(image.Rect(0, 0, width, height), colours)
	row := make([]float64, g.across)
	for y := range height {
		above, down := split(y, height, g.up)
		for i := range row {
			row[i] = blend(g.levels[above*g.across+i], g.levels[min(above+1, g.up-1)*g.across+i], down)
		}
		pixels := picture.Pix[y*picture.Stride:][:width]
		for x := range pixels {
			left, along := split(x, width, g.across)
			pixels[x] = shades
			if level := blend(row[left], row[min(left+1, g.across-1)], along); !math.IsNaN(level) {
				pixels[x] = uint8(shadeOf(level))
			}
		}
	}
	return picture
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
