package chart

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/gamut-sim/gamut/internal/numeric"
)

// A tick is a labelled value. Its label is text, and then power as a superscript.
type tick struct {
	value       float64
	text, power string
}

func (t tick) width() vg.Length { return tickPen.width(t.text) + powerPen.width(t.power) }

func (t tick) write(c surface, at vg.Point, align vg.Length) {
	at.X -= align * t.width()
	tickPen.write(c, t.text, at, alignLeft)
	powerPen.write(c, t.power, at.Add(vg.Point{X: tickPen.width(t.text), Y: 3.2}), alignLeft)
}

func withMinus(number string) string { return strings.Replace(number, "-", "−", 1) }

// plainTick writes x with so many decimals, or as few as it needs if that is -1.
func plainTick(x float64, decimals int) tick {
	x = numeric.Round(x, 14) // drops rounding error
	if x == 0 {
		return tick{text: "0"}
	}
	return tick{value: x, text: withMinus(strconv.FormatFloat(x, 'f', decimals, 64))}
}

// powerTick writes x as 2×10⁻⁵, or as 10⁻⁵.
func powerTick(x float64) tick {
	if x == 0 {
		return tick{text: "0"}
	}
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', 13, 64), "e")
	digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".") + "×"
	if strings.TrimPrefix(digits, "-") == "1×" {
		digits = strings.TrimSuffix(digits, "1×")
	}
	power, _ := strconv.Atoi(exponent)
	return tick{x, withMinus(digits) + "10", withMinus(strconv.Itoa(power))}
}

// shortTick writes x in whichever way is easier to read.
func shortTick(x float64) tick {
	if size := math.Abs(x); numeric.Finite(x) && (size < 0.00999 || size >= 1e4) {
		return powerTick(x)
	}
	return plainTick(x, -1)
}

// evenTicks returns the multiples of the nth round step (1, 2, 5, 10, 20...)
// past one that is too fine.
func (a Axis) evenTicks(n int) (ticks []tick) {
	power := int(math.Floor(math.Log10(a.Max/20-a.Min/20))) + n/3
	step := [...]float64{1, 2, 5}[n%3] * math.Pow10(power)
	if a.Whole && step < 1 {
		power, step = 0, 1
	}
	size, first := max(math.Abs(a.Min), math.Abs(a.Max)), math.Ceil(a.Min/step-1e-9)
	for i := range int(math.Floor(a.Max/step+1e-9)-first) + 1 {
		switch x := (first + float64(i)) * step; {
		case a.Percent:
			ticks = append(ticks, tick{value: x, text: plainTick(100*x, -1).text + "%"})
		case a.Longitude && x > 180:
			ticks = append(ticks, tick{value: x, text: plainTick(x-360, max(-power, 0)).text})
		case size >= 1e6 && step >= 1e3 || size < 1e-3:
			ticks = append(ticks, powerTick(x))
		default:
			ticks = append(ticks, plainTick(x, max(-power, 0)))
		}
	}
	return ticks
}

// powers returns the powers of ten around lo and hi whose exponent is a
// multiple of stride.
func powers(lo, hi float64, stride int) (values []float64) {
	for e := max(int(math.Floor(math.Log10(lo))), -320); e <= min(int(math.Ceil(math.Log10(hi))), 308); e++ {
		if e%stride == 0 {
			values = append(values, math.Pow10(e))
		}
	}
	return values
}

// The stride 0 stands for 1, 2 and 5 in each decade.
func (Log) ticks(lo, hi float64, stride int) (ticks []tick) {
	write := powerTick
	if lo >= 1e-3 && hi < 1e5 {
		write = func(x float64) tick { return plainTick(x, -1) }
	}
	for _, x := range powers(lo, hi, max(stride, 1)) {
		if ticks = append(ticks, write(x)); stride == 0 && x < 1e308 {
			ticks = append(ticks, write(2*x), write(5*x))
		}
	}
	return ticks
}

func (s logit) ticks(lo, hi float64, stride int) []tick {
	span := s.hi - s.lo
	write := func(end, offset float64) tick {
		if end == 0 {
			return shortTick(offset)
		}
		if math.Abs(offset) < 0.999e-3 { // 0.999999 is written 1−10⁻⁶
			t, sign := powerTick(offset), ""
			if offset > 0 {
				sign = "+"
			}
			return tick{end + offset, plainTick(end, -1).text + sign + t.text, t.power}
		}
		return plainTick(end+offset, -1)
	}
	ticks := []tick{plainTick(s.lo+span/2, -1)}
	for _, offset := range powers(min(lo-s.lo, s.hi-hi), span, max(stride, 1)) {
		if offset < span/4 {
			ticks = append(ticks, write(s.lo, offset), write(s.hi, -offset))
		}
	}
	return ticks
}

func (s signedLog) ticks(lo, hi float64, stride int) []tick {
	stride = max(stride, 1)
	ticks := []tick{plainTick(0, 0)}
	for _, x := range powers(math.Pow10(s.power+stride-1), max(-lo, hi), stride) {
		ticks = append(ticks, shortTick(x), shortTick(-x))
	}
	return ticks
}

// ticks returns the finest set of ticks whose labels keep clear of each other,
// on an axis of the given length.
func (a Axis) ticks(length vg.Length, vertical bool) []tick {
	if a.Names != nil {
		return a.namedTicks(length, vertical)
	}
	r := ruler{a.Placer(), length, vertical}
	if narrow := a.Scale == (Log{}) && a.Max < 8*a.Min; a.Scale != nil && !narrow {
		for _, stride := range [...]int{0, 1, 2, 3, 4, 5, 10, 20, 50, 100, 200} {
			if ticks := r.within(a.Scale.ticks(a.Min, a.Max, stride)); len(ticks) > 1 && r.holds(ticks) {
				return ticks
			}
		}
	}
	var crowded []tick
	for n := range 9 {
		ticks := r.within(a.evenTicks(n))
		if len(ticks) < 2 && crowded != nil {
			break
		}
		if crowded = ticks; r.holds(ticks) {
			return ticks
		}
	}
	var alternate []tick
	for i := 0; i < len(crowded); i += 2 {
		alternate = append(alternate, crowded[i])
	}
	if len(alternate) > 2 && r.holds(alternate) {
		return alternate
	}
	if ends := []tick{crowded[0], crowded[len(crowded)-1]}; r.clear(ends[0], ends[1], 0.3) {
		return ends
	}
	return crowded[:1]
}

// stagger returns how far every other label drops, if names would not fit side
// by side along a horizontal axis.
func (a Axis) stagger(length vg.Length) vg.Length {
	if slices.ContainsFunc(a.Names, func(name string) bool { return tickPen.width(name)+3 > length/vg.Length(len(a.Names)) }) {
		return tickPen.size + 1
	}
	return 0
}

func (a Axis) namedTicks(length vg.Length, vertical bool) (ticks []tick) {
	slot, least := length/vg.Length(len(a.Names)), vg.Length(11)
	if !vertical {
		least = 0
		for _, name := range a.Names {
			least = max(least, min(tickPen.width(name)+4, 24))
		}
	}
	if !vertical && a.stagger(length) > 0 {
		slot *= 1.9
	}
	stride := max(int(math.Ceil(float64(least/slot))), 1)
	room := slot*vg.Length(stride) - 3
	if vertical {
		room = 60
	}
	for i := 0; i < len(a.Names); i += stride {
		ticks = append(ticks, tick{value: float64(i), text: tickPen.fit(a.Names[i], room)})
	}
	return ticks
}

// A ruler measures ticks against an axis as it will be drawn.
type ruler struct {
	place    func(float64) float64
	length   vg.Length
	vertical bool
}

// within returns the ticks that lie on the axis, in order.
func (r ruler) within(ticks []tick) []tick {
	ticks = slices.DeleteFunc(ticks, func(t tick) bool { return !(math.Abs(r.place(t.value)-0.5) < 0.501) })
	slices.SortFunc(ticks, func(a, b tick) int { return int(math.Copysign(1, a.value-b.value)) })
	return ticks
}

func (r ruler) holds(ticks []tick) bool {
	const most = 9
	for i := 1; i < len(ticks); i++ {
		if len(ticks) > most || !r.clear(ticks[i-1], ticks[i], 1) {
			return false
		}
	}
	return true
}

// clear reports whether two labels have some share of the usual gap between them.
func (r ruler) clear(a, b tick, share vg.Length) bool {
	apart := r.length * vg.Length(r.place(b.value)-r.place(a.value))
	if r.vertical {
		return apart >= tickPen.size+9*share
	}
	return apart >= (a.width()+b.width())/2+9*share
}
