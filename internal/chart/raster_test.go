package chart

import (
	"bytes"
	"image"
	"image/png"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/plot/vg"
)

func decoded(t *testing.T, file []byte) image.Image {
	t.Helper()
	picture, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

// inkedArea returns how many square points of black would make a picture as dark.
func inkedArea(picture image.Image) (area float64) {
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			red, _, _, _ := picture.At(x, y).RGBA()
			area += 1 - float64(red)/0xffff
		}
	}
	const pointsPerPixel = 72.0 / dpi
	return area * pointsPerPixel * pointsPerPixel
}

func TestShapesCoverTheirAreas(t *testing.T) {
	black, bent := rgb(0), []vg.Point{{X: 5, Y: 5}, {X: 11, Y: 13}, {X: 23, Y: 29}, {X: 35, Y: 45}}
	for name, c := range map[string]struct {
		draw func(surface)
		want float64
	}{
		"triangle": {func(s surface) { s.fill(black, []vg.Point{{X: 3, Y: 3}, {X: 43, Y: 3}, {X: 20, Y: 33}}) }, 600},
		"faded":    {func(s surface) { s.fill(Faded(black, 0.4), corners(box(bent[2], 20, 10))) }, 80},
		"cut off":  {func(s surface) { s.fill(black, corners(box(vg.Point{}, 20, 10))) }, 50},
		"line":     {func(s surface) { s.stroke(black, 2, Solid, bent) }, 100 + math.Pi},
		"dashes":   {func(s surface) { s.stroke(black, 2, Dashed, bent) }, 10 * (2*dashLength + math.Pi)},
		"dots":     {func(s surface) { s.dots(bent, 3, black) }, 4 * 9 * math.Pi},
	} {
		r := newRaster(50, 50)
		c.draw(r)
		if got := inkedArea(decoded(t, r.png())); math.Abs(got/c.want-1) > 0.02 {
			t.Errorf("%s covers %g square points, want %g", name, got, c.want)
		}
		r.release()
	}
}

func TestAPaletteKeepsEveryPixelClose(t *testing.T) {
	const radius, opacity = 1, 0.8
	random, r := rand.New(rand.NewPCG(3, 4)), newRaster(100, 100)
	darkness := map[image.Point][3]float64{}
	for i := range 3000 {
		centre, ink := vg.Point{X: vg.Length(5 + 90*random.Float64()), Y: vg.Length(5 + 90*random.Float64())}, GroupColour(i%9)
		r.dots([]vg.Point{centre}, radius, Faded(ink, opacity))
		x, y := r.pixel(centre)
		for j := range 13 * 13 {
			at := image.Pt(int(x)-6+j%13, int(y)-6+j/13)
			part := opacity * clamp(vg.Length(radius).Dots(dpi)+0.5-math.Hypot(float64(at.X)+0.5-x, float64(at.Y)+0.5-y))
			mixed := darkness[at]
			for channel, value := range []uint8{ink.R, ink.G, ink.B} {
				mixed[channel] += part * (float64(0xff-value) - mixed[channel])
			}
			darkness[at] = mixed
		}
	}
	picture, worst := decoded(t, r.png()), 0.0
	for at, want := range darkness {
		red, green, blue, _ := picture.At(at.X, at.Y).RGBA()
		for channel, value := range []uint32{red >> 8, green >> 8, blue >> 8} {
			worst = max(worst, math.Abs(float64(0xff-value)-want[channel]))
		}
	}
	if worst > 256/7 || picture.Bounds() != image.Rect(0, 0, 417, 417) {
		t.Errorf("the colours on %v are off by up to %g", picture.Bounds(), worst)
	}
}

func TestALetterThatTheFontLacksLeavesAMark(t *testing.T) {
	r := newRaster(40, 20)
	labelPen.write(r, "東", vg.Point{X: 5, Y: 5}, alignLeft)
	if inkedArea(decoded(t, r.png())) == 0 {
		t.Error("nothing was drawn")
	}
}

func TestAGridsRowsAgreeWithEachPixelAlone(t *testing.T) {
	random, size := rand.New(rand.NewPCG(5, 6)), image.Pt(150, 90)
	for _, g := range []grid{{across: 3, up: 4}, {across: 5, up: 20}, {across: 20, up: 15}, {across: 400, up: 2}} {
		for i := range g.across * g.up {
			if g.levels = append(g.levels, random.Float64()/4); random.IntN(8) == 0 {
				g.levels[i] = math.NaN()
			}
		}
		row, indices := g.rows(size), make([]uint8, size.X)
		for y := range size.Y {
			row(y, indices)
			above, down := split(y, size.Y, g.up)
			at := func(line int) float64 {
				return blend(g.levels[above*g.across+line], g.levels[min(above+1, g.up-1)*g.across+line], down)
			}
			for x, got := range indices {
				left, along := split(x, size.X, g.across)
				want := shades
				if level := blend(at(left), at(min(left+1, g.across-1)), along); !math.IsNaN(level) {
					want = shadeOf(level)
				}
				if int(got) != want {
					t.Fatalf("pixel (%d, %d) of a grid %d by %d has shade %d, want %d", x, y, g.across, g.up, got, want)
				}
			}
		}
	}
}
