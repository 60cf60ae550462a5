package chart

import (
	"bytes"
	"image/png"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"
)

// reading returns the number that a label such as 2×10⁻⁵ or 1−10⁻⁶ stands for.
func (t tick) reading() float64 {
	text, power := strings.ReplaceAll(t.text, "−", "-"), strings.ReplaceAll(t.power, "−", "-")
	var end float64
	if power != "" {
		if text = strings.TrimSuffix(text, "10"); !strings.HasSuffix(text, "×") {
			text += "1"
		}
		text = strings.TrimSuffix(text, "×")
		if at := strings.LastIndexAny(text, "+-"); at > 0 {
			end, _ = strconv.ParseFloat(text[:at], 64)
			text = text[at:]
		}
		text += "e" + power
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return math.NaN()
	}
	return end + x
}

func TestTicksSayWhereTheyAreAndKeepApart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	size := func() float64 { return math.Pow(10, 40*random.Float64()-20) }
	for trial := range 600 {
		lo := size()
		ends := []float64{lo, lo * (1 + math.Pow(10, 16*random.Float64()-8))}
		a := []Axis{
			Axis{}.Over(ends),
			Axis{}.Over([]float64{-size(), size()}),
			Axis{Scale: Log{}}.Over(ends),
			Axis{Scale: signedLog{int(math.Log10(lo)) - 3}}.Over([]float64{-lo, ends[1]}),
			{Scale: logit{-1, 1}, Min: -1 + math.Pow(10, -1-9*random.Float64()), Max: 1 - math.Pow(10, -1-9*random.Float64())},
		}[trial%5]
		length, place := vg.Length(70+300*random.Float64()), a.Placer()
		ticks := a.ticks(length, false)
		if len(ticks) == 0 {
			t.Fatalf("%+v has no ticks", a)
		}
		for i, tick := range ticks {
			if at := place(tick.value); !(at > -0.002 && at < 1.002 && math.Abs(place(tick.reading())-at) < 1e-3) {
				t.Fatalf("%+v has the tick %+v", a, tick)
			}
			if i > 0 && length*vg.Length(place(tick.value)-place(ticks[i-1].value)) < (tick.width()+ticks[i-1].width())/2 {
				t.Fatalf("the labels of %+v overlap: %+v", a, ticks)
			}
		}
	}
}

func TestAnAxisIsTransformedOnlyWhereValuesCrowd(t *testing.T) {
	for _, c := range []struct {
		want   Scale
		lo, hi float64
		value  func(u float64) float64
	}{
		{nil, 0, 1, func(u float64) float64 { return u }},
		{nil, 0, 1, func(u float64) float64 { return 0.4 + 0.2*u }},
		{Log{}, 0, 1, func(u float64) float64 { return math.Pow(10, -2-5*u) }},
		{logit{0, 1}, 0, 1, func(u float64) float64 { return 1 - math.Pow(10, -2-5*u) }},
		{logit{-1, 0}, -1, 0, func(u float64) float64 { return -1 + math.Pow(10, -2-5*u) }},
	} {
		var values []float64
		for i := range 1000 {
			values = append(values, c.value((float64(i)+0.5)/1000))
		}
		if got := (Axis{Min: c.lo, Max: c.hi}).FittedWithin(values); got.Scale != c.want {
			t.Errorf("values about %g got %v, want %v", c.value(0.5), got.Scale, c.want)
		}
	}
}

func TestAnyNumbersCanBeDrawn(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for _, v := range [][]float64{
		{}, {nan}, {0}, {7, 7}, {inf, -inf, nan, 1}, {-math.MaxFloat64, math.MaxFloat64}, {math.MaxFloat64}, {-math.MaxFloat64},
		{5e-324, 1e-310}, {1e-300, 1e300}, {1, 1 + 1e-15}, {1e15, 1e15 + 1e4},
	} {
		for _, a := range []Axis{Axis{}.Over(v), Axis{Whole: true}.Over(v).Padded(), Axis{Scale: Log{}}.Over(v).Padded(), Axis{}.Over(v).Fitted(v)} {
			f := Figure{Title: "a\x00\xff", Aspect: 1, Ramp: &a, Panels: []Panel{{X: a, Y: a.Tiled(v), Layers: []Layer{
				Field{X: v, Y: v, Values: v, Ramp: a}, Cloud{X: v, Y: v, Piles: true}, Line{X: v, Y: v}, Marks{X: v, Y: v},
				Band{X: v, Low: v, High: v}, Whiskers{X: v, Low: v, High: v}, Badge{X: nan, Y: inf, Group: 1},
			}}}}
			if svg := f.SVG(); bytes.Contains(svg, []byte("NaN")) || bytes.Contains(svg, []byte("Inf")) || bytes.ContainsAny(svg, "\x00") {
				t.Errorf("%v on %+v gave:\n%s", v, a, svg)
			}
			if _, err := png.DecodeConfig(bytes.NewReader(f.PNG())); err != nil {
				t.Errorf("%v on %+v: %v", v, a, err)
			}
		}
	}
}

func TestAPointIsDrawnWhereItsAxesSay(t *testing.T) {
	x, y := Axis{Min: 1, Max: 1e4, Scale: Log{}}, Axis{Min: -2, Max: 2}
	f := Figure{Aspect: 1, Panels: []Panel{{X: x, Y: y, Layers: []Layer{
		Marks{X: []float64{10}, Y: []float64{1}, Key: Key{Colour: Vermilion}},
		Field{X: []float64{1000}, Y: []float64{-1}, Values: []float64{2}, Ramp: y},
	}}}}
	picture, l := decoded(t, f.PNG()), f.layOut()
	for along, want := range map[vg.Length]Colour{0.25: Vermilion, 0.75: shadeColour(shades - 1), 0.4: White} {
		got := picture.At(int((l.lefts[0] + along*l.panel.X).Dots(dpi)), int((l.tops[0] + along*l.panel.Y).Dots(dpi)))
		if r, g, b, _ := got.RGBA(); [3]uint8{uint8(r), uint8(g), uint8(b)} != [3]uint8{want.R, want.G, want.B} {
			t.Errorf("%g of the way down the diagonal is %v, want %v", along, got, want)
		}
	}
}

func TestAPileSaysItsShare(t *testing.T) {
	values := slices.Repeat([]float64{0.5}, 700)
	for i := range 300 {
		values = append(values, float64(i)/1000)
	}
	unit := Axis{Max: 1}
	f := Figure{Aspect: 1, Panels: []Panel{{X: unit, Y: unit, Layers: []Layer{Cloud{X: values, Y: values, Piles: true}}}}}
	if svg := f.SVG(); bytes.Count(svg, []byte("of runs")) != 1 || !bytes.Contains(svg, []byte(">70% of runs<")) {
		t.Errorf("got:\n%s", svg)
	}
}
