package emulator

import (
	"context"
	"math"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

// function is a test function on the unit cube.
type function struct {
	name string
	dim  int
	at   func(u []float64) float64
}

func within(u, lo, hi float64) float64 { return lo + u*(hi-lo) }

var borehole = function{"borehole", 8, func(u []float64) float64 {
	rw, r, tu, hu := within(u[0], 0.05, 0.15), within(u[1], 100, 50000), within(u[2], 63070, 115600), within(u[3], 990, 1110)
	tl, hl, length, kw := within(u[4], 63.1, 116), within(u[5], 700, 820), within(u[6], 1120, 1680), within(u[7], 9855, 12045)
	ratio := math.Log(r / rw)
	return 2 * math.Pi * tu * (hu - hl) / (ratio * (1 + 2*length*tu/(ratio*rw*rw*kw) + tu/tl))
}}

// training holds the functions on which the priors and the calibration were chosen.
var training = []function{
	{"forrester", 1, func(u []float64) float64 { return square(6*u[0]-2) * math.Sin(12*u[0]-4) }},
	{"franke", 2, func(u []float64) float64 {
		x, y := 9*u[0], 9*u[1]
		return 0.75*math.Exp(-(square(x-2)+square(y-2))/4) + 0.75*math.Exp(-square(x+1)/49-(y+1)/10) +
			0.5*math.Exp(-(square(x-7)+square(y-3))/4) - 0.2*math.Exp(-square(x-4)-square(y-7))
	}},
	{"currin", 2, func(u []float64) float64 {
		x := u[0]
		return (1 - math.Exp(-1/(2*u[1]+1e-3))) * (((2300*x+1900)*x+2092)*x + 60) / (((100*x+500)*x+4)*x + 20)
	}},
	{"camel", 2, func(u []float64) float64 {
		x, y := within(u[0], -2, 2), within(u[1], -1, 1)
		return (4-2.1*x*x+x*x*x*x/3)*x*x + x*y + (4*y*y-4)*y*y
	}},
	{"front", 3, func(u []float64) float64 { return math.Tanh(6*(u[0]+u[1]*u[1]-1)) + u[2] }},
	{"rosenbrock", 4, func(u []float64) (sum float64) {
		for i := range 3 {
			x, next := within(u[i], -2, 2), within(u[i+1], -2, 2)
			sum += 100*square(next-x*x) + square(x-1)
		}
		return sum
	}},
	{"kinks", 4, func(u []float64) float64 {
		product := 1.0
		for i, a := range []float64{0, 1, 4.5, 9} {
			product *= (math.Abs(4*u[i]-2) + a) / (1 + a)
		}
		return product
	}},
	{"cornerpeak", 5, func(u []float64) float64 { return math.Pow(1+floats.Dot(u, []float64{0.6, 0.4, 0.3, 0.2, 0.1}), -6) }},
	{"oscillator", 6, func(u []float64) float64 { return math.Cos(1 + floats.Dot(u, []float64{3, 2, 1.5, 1, 0.5, 0})) }},
	{"arm", 8, func(u []float64) float64 {
		var x, y, angle float64
		for i := range 4 {
			angle += 2 * u[i]
			x, y = x+u[4+i]*math.Cos(angle), y+u[4+i]*math.Sin(angle)
		}
		return math.Hypot(x, y)
	}},
}

// validation holds those on which coverage is reported. They too had a part in
// choosing rivalFactor.
var validation = []function{
	{"branin", 2, func(u []float64) float64 {
		x, y := within(u[0], -5, 10), 15*u[1]
		return square(y-5.1*x*x/(4*math.Pi*math.Pi)+5*x/math.Pi-6) + 10*(1-1/(8*math.Pi))*math.Cos(x) + 10
	}},
	{"ishigami", 3, ishigami},
	{"hartmann", 3, func(u []float64) (sum float64) {
		widths := [][]float64{{3, 10, 30}, {0.1, 10, 35}}
		for i, centre := range [][]float64{{0.3689, 0.117, 0.2673}, {0.4699, 0.4387, 0.747}, {0.1091, 0.8732, 0.5547}, {0.0381, 0.5743, 0.8828}} {
			exponent := 0.0
			for j, c := range centre {
				exponent -= widths[i%2][j] * square(u[j]-c)
			}
			sum -= []float64{1, 1.2, 3, 3.2}[i] * math.Exp(exponent)
		}
		return sum
	}},
	{"friedman", 5, func(u []float64) float64 {
		return 10*math.Sin(math.Pi*u[0]*u[1]) + 20*square(u[2]-0.5) + 10*u[3] + 5*u[4]
	}},
	{"circuit", 6, func(u []float64) float64 {
		b1, b2, f, c1 := within(u[0], 50, 150), within(u[1], 25, 70), within(u[2], 0.5, 3), within(u[3], 1.2, 2.5)
		gain := within(u[5], 50, 300) * (within(u[4], 0.25, 1.2) + 9)
		return ((12*b2/(b1+b2)+0.74)*gain + 11.35*f + 0.74*f*gain/c1) / (gain + f)
	}},
	{"piston", 7, func(u []float64) float64 {
		m, s, v0, k := within(u[0], 30, 60), within(u[1], 0.005, 0.02), within(u[2], 0.002, 0.01), within(u[3], 1000, 5000)
		p0 := within(u[4], 90000, 110000)
		gas, a := p0*v0*within(u[5], 290, 296)/within(u[6], 340, 360), p0*s+19.62*m-k*v0/s
		v := s / (2 * k) * (math.Sqrt(a*a+4*k*gas) - a)
		return 2 * math.Pi * math.Sqrt(m/(k+s*s*gas/(v*v)))
	}},
	{"wing", 10, func(u []float64) float64 {
		area, sweep := within(u[0], 150, 200), math.Cos(within(u[3], -10, 10)*math.Pi/180)
		return 0.036*math.Pow(area, 0.758)*math.Pow(within(u[1], 220, 300), 0.0035)*
			math.Pow(within(u[2], 6, 10)/square(sweep), 0.6)*math.Pow(within(u[4], 16, 45), 0.006)*
			math.Pow(within(u[5], 0.5, 1), 0.04)*math.Pow(100*within(u[6], 0.08, 0.18)/sweep, -0.3)*
			math.Pow(within(u[7], 2.5, 6)*within(u[8], 1700, 2500), 0.49) + area*within(u[9], 0.025, 0.08)
	}},
}

// further holds more from the literature, on which the rule for the widths was checked.
var further = []function{
	{"park", 4, func(u []float64) float64 {
		x := u[0] + 0.05
		return x/2*(math.Sqrt(1+(u[1]+u[2]*u[2])*u[3]/(x*x))-1) + (x+3*u[3])*math.Exp(1+math.Sin(u[2]))
	}},
	{"lim", 2, func(u []float64) float64 { return ((30+5*u[0]*math.Sin(5*u[0]))*(4+math.Exp(-5*u[1])) - 100) / 6 }},
	{"dette", 3, func(u []float64) float64 {
		return 4*square(u[0]-2+8*u[1]-8*u[1]*u[1]) + square(3-4*u[1]) + 16*math.Sqrt(u[2]+1)*square(2*u[2]-1)
	}},
	{"gramacy", 4, func(u []float64) float64 { return math.Exp(math.Sin(math.Pow(0.9*(u[0]+0.48), 10))) + u[1]*u[2] + u[3] }},
	{"beam", 4, func(u []float64) float64 {
		w, t := within(u[0], 2, 4), within(u[1], 2, 4)
		return math.Hypot(within(u[2], 700, 1300)/(t*t), within(u[3], 200, 800)/(w*w)) / (w * t)
	}},
	{"productpeak", 5, func(u []float64) float64 {
		product := 1.0
		for i, x := range u {
			product /= 1 + square((3-0.5*float64(i))*(x-0.3-0.1*float64(i)))
		}
		return product
	}},
	cornerPeak,
}

func ishigami(u []float64) float64 {
	x, y, z := within(u[0], -math.Pi, math.Pi), within(u[1], -math.Pi, math.Pi), within(u[2], -math.Pi, math.Pi)
	return math.Sin(x)*(1+0.1*z*z*z*z) + 7*square(math.Sin(y))
}

func inputsOf(parameters ...space.Parameter) *Inputs {
	return testkit.Must(NewInputs(testkit.Must(space.New(parameters, nil)), ""))
}

func cube(dim int) *Inputs {
	parameters := make([]space.Parameter, dim)
	for i := range parameters {
		parameters[i] = space.Parameter{Name: "x" + strconv.Itoa(i+1), Min: new(0.0), Max: new(1.0)}
	}
	return inputsOf(parameters...)
}

func uniform(n, dim int, seed int64) rows.Matrix {
	points, stream := rows.New(n, dim), random.New(seed, "test")
	for i := range points.Data {
		points.Data[i] = stream.Float64()
	}
	return points
}

// difference returns the central difference of f along coordinate c.
func difference(f func([]float64) float64, x []float64, c int, h float64) float64 {
	up, down := slices.Clone(x), slices.Clone(x)
	up[c], down[c] = x[c]+h, x[c]-h
	return (f(up) - f(down)) / (2 * h)
}

// observe runs f at points.
func (f function) observe(points rows.Matrix, derivatives bool) Data {
	y := Output{Name: "y"}
	for i := range points.Rows {
		y.Values = append(y.Values, f.at(points.Row(i)))
		if derivatives {
			gradient := make([]float64, f.dim)
			for c := range gradient {
				gradient[c] = difference(f.at, points.Row(i), c, 1e-6)
			}
			y.Gradients.Append(gradient)
		}
	}
	return Data{Points: points, Outputs: []Output{y}}
}

func (f function) latin(runs int, derivatives bool, seed int64) Data {
	return f.observe(testkit.Must(cube(f.dim).Space().LatinHypercube(context.Background(), runs, seed)), derivatives)
}

func fitted(t testing.TB, inputs *Inputs, data Data, options Options) (*Emulator, []Summary) {
	t.Helper()
	s := NewSearch(inputs, data, options)
	if err := s.Finish(t.Context()); err != nil {
		t.Fatal(err)
	}
	e, summaries, err := s.Result()
	if err != nil {
		t.Fatal(err)
	}
	return e, summaries
}

// score returns an emulator's error on fresh runs over their standard
// deviation, and the share of them that its intervals cover.
func score(e *Emulator, fresh Data) (relativeError, coverage float64) {
	p := testkit.Must(e.Predict(context.Background(), fresh.Points, false))[0]
	truth := fresh.Outputs[0].Values
	return floats.Distance(p.Mean, truth, 2) / math.Sqrt(float64(len(truth))) / stat.PopStdDev(truth, nil), p.holds(truth)
}
