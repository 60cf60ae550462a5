package design

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// function is a test function on the unit cube, with the size of its design.
// The formulas are those of Surjanovic and Bingham's Virtual Library of
// Simulation Experiments.
type function struct {
	name      string
	dim, runs int
	at        func(u []float64) float64
}

func within(u, lo, hi float64) float64 { return lo + u*(hi-lo) }
func square(x float64) float64         { return x * x }

// tuned holds the functions on which the default design was chosen.
var tuned = []function{
	{"franke", 2, 20, func(u []float64) float64 {
		x, y := 9*u[0], 9*u[1]
		return 0.75*math.Exp(-(square(x-2)+square(y-2))/4) + 0.75*math.Exp(-square(x+1)/49-(y+1)/10) +
			0.5*math.Exp(-(square(x-7)+square(y-3))/4) - 0.2*math.Exp(-square(x-4)-square(y-7))
	}},
	{"otl", 6, 30, func(u []float64) float64 {
		b1, b2, f, c1 := within(u[0], 50, 150), within(u[1], 25, 70), within(u[2], 0.5, 3), within(u[3], 1.2, 2.5)
		gain := within(u[5], 50, 300) * (within(u[4], 0.25, 1.2) + 9)
		return ((12*b2/(b1+b2)+0.74)*gain + 11.35*f + 0.74*f*gain/c1) / (gain + f)
	}},
	{"hartmann", 6, 60, func(u []float64) (sum float64) {
		widths := [4][6]float64{{10, 3, 17, 3.5, 1.7, 8}, {0.05, 10, 17, 0.1, 8, 14}, {3, 3.5, 1.7, 10, 17, 8}, {17, 8, 0.05, 10, 0.1, 14}}
		centres := [4][6]float64{{1312, 1696, 5569, 124, 8283, 5886}, {2329, 4135, 8307, 3736, 1004, 9991}, {2348, 1451, 3522, 2883, 3047, 6650}, {4047, 8828, 8732, 5743, 1091, 381}}
		for i, height := range []float64{1, 1.2, 3, 3.2} {
			exponent := 0.0
			for j, x := range u {
				exponent -= widths[i][j] * square(x-centres[i][j]/1e4)
			}
			sum -= height * math.Exp(exponent)
		}
		return sum
	}},
	{"piston", 7, 70, func(u []float64) float64 {
		m, s, v0, k := within(u[0], 30, 60), within(u[1], 0.005, 0.02), within(u[2], 0.002, 0.01), within(u[3], 1000, 5000)
		p0 := within(u[4], 90000, 110000)
		gas, a := p0*v0*within(u[5], 290, 296)/within(u[6], 340, 360), p0*s+19.62*m-k*v0/s
		v := s / (2 * k) * (math.Sqrt(a*a+4*k*gas) - a)
		return 2 * math.Pi * math.Sqrt(m/(k+s*s*gas/(v*v)))
	}},
	{"arm", 8, 80, func(u []float64) float64 {
		var x, y, angle float64
		for i := range 4 {
			angle += 2 * math.Pi * u[i]
			x, y = x+u[4+i]*math.Cos(angle), y+u[4+i]*math.Sin(angle)
		}
		return math.Hypot(x, y)
	}},
	{"wing", 10, 60, func(u []float64) float64 {
		area, sweep := within(u[0], 150, 200), math.Cos(within(u[3], -10, 10)*math.Pi/180)
		return 0.036*math.Pow(area, 0.758)*math.Pow(within(u[1], 220, 300), 0.0035)*
			math.Pow(within(u[2], 6, 10)/square(sweep), 0.6)*math.Pow(within(u[4], 16, 45), 0.006)*
			math.Pow(within(u[5], 0.5, 1), 0.04)*math.Pow(100*within(u[6], 0.08, 0.18)/sweep, -0.3)*
			math.Pow(within(u[7], 2.5, 6)*within(u[8], 1700, 2500), 0.49) + area*within(u[9], 0.025, 0.08)
	}},
	{"welch", 20, 100, func(u []float64) float64 {
		x := func(i int) float64 { return u[i-1] - 0.5 }
		return 5*x(12)/(1+x(1)) + 5*square(x(4)-x(20)) + x(5) + 40*x(19)*square(x(19)) - 5*x(19) + 0.05*x(2) + 0.08*x(3) -
			0.03*x(6) + 0.03*x(7) - 0.09*x(9) - 0.01*x(10) - 0.07*x(11) + 0.25*square(x(13)) - 0.04*x(14) + 0.06*x(15) - 0.01*x(17) - 0.03*x(18)
	}},
}

// untuned holds functions that were used only to measure.
var untuned = []function{
	{"branin", 2, 20, func(u []float64) float64 {
		x, y := within(u[0], -5, 10), 15*u[1]
		return square(y-5.1*x*x/(4*math.Pi*math.Pi)+5*x/math.Pi-6) + 10*(1-1/(8*math.Pi))*math.Cos(x) + 10
	}},
	{"ishigami", 3, 60, func(u []float64) float64 {
		x, y, z := within(u[0], -math.Pi, math.Pi), within(u[1], -math.Pi, math.Pi), within(u[2], -math.Pi, math.Pi)
		return math.Sin(x)*(1+0.1*z*z*z*z) + 7*square(math.Sin(y))
	}},
	{"dette", 3, 30, func(u []float64) float64 {
		return 4*square(u[0]-2+8*u[1]-8*u[1]*u[1]) + square(3-4*u[1]) + 16*math.Sqrt(u[2]+1)*square(2*u[2]-1)
	}},
	{"gfunction", 4, 40, func(u []float64) float64 {
		product := 1.0
		for i, a := range []float64{0, 1, 4.5, 9} {
			product *= (math.Abs(4*u[i]-2) + a) / (1 + a)
		}
		return product
	}},
	{"peak", 5, 50, func(u []float64) float64 {
		return math.Exp(-4 * square(floats.Distance(u, []float64{0.4, 0.6, 0.5, 0.3, 0.55}, 2)))
	}},
	{"borehole", 8, 40, func(u []float64) float64 {
		rw, r, tu, hu := within(u[0], 0.05, 0.15), within(u[1], 100, 50000), within(u[2], 63070, 115600), within(u[3], 990, 1110)
		tl, hl, length, kw := within(u[4], 63.1, 116), within(u[5], 700, 820), within(u[6], 1120, 1680), within(u[7], 9855, 12045)
		ratio := math.Log(r / rw)
		return 2 * math.Pi * tu * (hu - hl) / (ratio * (1 + 2*length*tu/(ratio*rw*rw*kw) + tu/tl))
	}},
	{"friedman", 10, 60, func(u []float64) float64 {
		return 10*math.Sin(math.Pi*u[0]*u[1]) + 20*square(u[2]-0.5) + 10*u[3] + 5*u[4]
	}},
}
