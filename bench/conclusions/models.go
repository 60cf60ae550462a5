package main

import (
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"
)

// model is a published model, with priors.
type model struct {
	name, spec string
	// tail, if it is known, gives the chance that where holds for a threshold. It
	// falls from the first of the two ends to the second.
	where string
	tail  func(threshold float64) float64
	ends  [2]float64
}

// threshold returns the one whose tail is a given chance.
func (m model) threshold(chance float64) float64 {
	from, to := m.ends[0], m.ends[1]
	for range 80 {
		if middle := (from + to) / 2; m.tail(middle) > chance {
			from = middle
		} else {
			to = middle
		}
	}
	return to
}

// unused names the parameter that every spec has and no model reads.
const unused = "unused"

func spec(parameters, rest string) string {
	return "parameters: [" + parameters + ", {name: " + unused + ", min: 0, max: 1}]\n" + rest
}

func formula(parameters, value, settings string) string {
	return spec(parameters, fmt.Sprintf("model: {outputs: [{name: y, value: %q%s}]}\n", value, settings))
}

// alike returns the parameters x1, x2, … with one prior, and their names joined by an operator.
func alike(n int, prior, operator string) (parameters, joined string) {
	var all, names []string
	for i := 1; i <= n; i++ {
		all, names = append(all, fmt.Sprintf("{name: x%d, %s}", i, prior)), append(names, fmt.Sprint("x", i))
	}
	return strings.Join(all, ", "), strings.Join(names, operator)
}

var (
	density = distuv.UnitNormal.Prob
	above   = distuv.UnitNormal.Survival
)

func integral(from, to float64, f func(float64) float64) float64 {
	return quad.Fixed(f, from, to, 400, nil, 0)
}

const standard = "prior: {normal: {mean: 0, sd: 1}}"

func published() []model { return append(withTails(), withRegimes()...) }

// withTails lists models whose rare outcomes have a closed form, or one integral.
func withTails() []model {
	two, _ := alike(2, standard, "")
	normals, sum := alike(10, standard, " + ")
	times, total := alike(6, "prior: {exponential: {rate: 1}}", " + ")
	factors, product := alike(5, "min: 1e-3, max: 1, scale: log", "*")
	return []model{{
		name: "linear limit state (Engelund and Rackwitz 1993)", spec: formula(normals, "("+sum+")/sqrt(10)", ""),
		where: "y > %v", tail: above, ends: [2]float64{-1, 9},
	}, {
		name: "sum of lifetimes (Erlang 1917)", spec: formula(times, total, ", scale: log"),
		where: "y < %v", tail: func(y float64) float64 { return mathext.GammaIncReg(6, y) }, ends: [2]float64{9, 0},
	}, {
		name:  "four branches (Waarts 2000)",
		spec:  formula(two, "min(3 + 0.1*(x1 - x2)^2 - abs(x1 + x2)/sqrt(2), 7/sqrt(2) - abs(x1 - x2))", ""),
		where: "y < %v", ends: [2]float64{3, -9},
		tail: func(y float64) float64 {
			edge := 3.5 - y/math.Sqrt2
			return 2*above(edge) + integral(-edge, edge, func(v float64) float64 { return density(v) * 2 * above(3+0.2*v*v-y) })
		},
	}, {
		name: "parabola (Der Kiureghian and Dakessian 1998)", spec: formula(two, "5 - x2 - 0.5*(x1 - 0.1)^2", ""),
		where: "y < %v", ends: [2]float64{6, -30},
		tail: func(y float64) float64 {
			return integral(-10, 10, func(x float64) float64 { return density(x) * above(5-y-0.5*(x-0.1)*(x-0.1)) })
		},
	}, {
		name: "product of vague factors (Drake 1961)", spec: formula(factors, product, ", scale: log"),
		where: "y < 10^(3*%v - 15)", ends: [2]float64{3, 0},
		tail: func(s float64) float64 { // Irwin and Hall's distribution
			power := func(k float64) float64 { return math.Pow(max(s-k, 0), 5) }
			return (power(0) - 5*power(1) + 10*power(2)) / 120
		},
	}, {
		name:  "single server queue (Kendall 1953)",
		spec:  formula("{name: arrival, min: 0, max: 1}, {name: service, min: 0, max: 1}", "1/(service - arrival)", ", scale: log") + `constraints: ["arrival < service"]`,
		where: "y > exp(%v)", tail: func(y float64) float64 { return 2*math.Exp(-y) - math.Exp(-2*y) }, ends: [2]float64{0, 30},
	}, {
		name: "epidemic's peak (Kermack and McKendrick 1927)",
		spec: spec("{name: R0, prior: {lognormal: {mu: 0.3, sigma: 0.3}}}, {name: g, min: 0.5, max: 1}", `model:
  duration: 200
  states: [{name: S, initial: 0.999, rate: "-R0*g*S*I"}, {name: I, initial: 0.001, rate: "R0*g*S*I - g*I"}]
  outputs: [{name: y, value: "peak(I)"}]`),
		where: "y > 1 - (1 + log(0.999*%[1]v))/%[1]v", tail: func(r float64) float64 { return above((math.Log(r) - 0.3) / 0.3) }, ends: [2]float64{1.1, 20},
	}, {
		name: "logistic growth (Verhulst 1838)",
		spec: spec("{name: r, prior: {normal: {mean: 0.3, sd: 0.1}}}, {name: start, min: 0.001, max: 0.01, scale: log}",
			`model: {duration: 8, states: [{name: x, initial: start, rate: "r*x*(1 - x)"}], outputs: [{name: y, value: x}]}`),
		where: "y > %v", ends: [2]float64{0.001, 0.999},
		tail: func(y float64) float64 {
			return integral(-3, -2, func(e float64) float64 { return above((math.Log((math.Pow(10, -e)-1)*y/(1-y))/8 - 0.3) / 0.1) })
		},
	}, {
		name:  "call option (Black and Scholes 1973)",
		spec:  formula("{name: drift, prior: {normal: {mean: 0.1, sd: 0.3}}}, {name: vol, min: 0.05, max: 0.2}", "max(exp(drift + vol*normal()) - 1, 0)", ""),
		where: "y > %v", ends: [2]float64{0, 50},
		tail: func(y float64) float64 {
			return integral(0.05, 0.2, func(vol float64) float64 { return above((math.Log1p(y)-0.1)/math.Hypot(0.3, vol)) / 0.15 })
		},
	}, {
		name:  "projectile (Galileo 1638)",
		spec:  formula("{name: v, prior: {weibull: {shape: 4, scale: 1}}}, {name: angle, min: 0, max: 1.5}", "v^2*sin(2*angle)", ""),
		where: "y > %v", ends: [2]float64{0, 9},
		tail: func(y float64) float64 {
			return integral(0, 1.5, func(a float64) float64 { return math.Exp(-math.Pow(y/math.Sin(2*a), 2)) / 1.5 })
		},
	}, {
		name:  "bundle of fibres (Daniels 1945)",
		spec:  formula("{name: n, min: 1, max: 8, type: integer}, {name: strength, prior: {lognormal: {mu: 0, sigma: 0.2}}}, {name: load, prior: {gumbel: {location: 1, scale: 0.3}}}", "load/(n*strength)", ""),
		where: "y > %v", ends: [2]float64{0.01, 30},
		tail: func(y float64) (chance float64) {
			for n := 1.0; n <= 8; n++ {
				chance += integral(-10, 10, func(z float64) float64 {
					return -density(z) * math.Expm1(-math.Exp(-(y*n*math.Exp(0.2*z)-1)/0.3)) / 8
				})
			}
			return chance
		},
	}, {
		name:  "reaction rate (Arrhenius 1889)",
		spec:  formula("{name: A, prior: {lognormal: {mu: 20, sigma: 1}}}, {name: E, prior: {normal: {mean: 7000, sd: 300}}}, {name: T, min: 280, max: 360}", "A*exp(-E/T)", ", scale: log"),
		where: "y > exp(%v)", ends: [2]float64{-10, 20},
		tail: func(y float64) float64 {
			return integral(280, 360, func(t float64) float64 { return above((y-20+7000/t)/math.Hypot(1, 300/t)) / 80 })
		},
	}}
}

// withRegimes lists models that do several things, for brute force to check.
func withRegimes() []model {
	return []model{{
		name: "glycolysis (Sel'kov 1968)",
		spec: spec("{name: a, min: 0.02, max: 0.2}, {name: b, min: 0.1, max: 1.2}", `model:
  duration: 150
  tolerance: 1e-5
  states: [{name: x, initial: 1, rate: "a*y + x^2*y - x"}, {name: y, initial: 1, rate: "b - a*y - x^2*y"}]
  outputs: [{name: swing, value: "amplitude(x)", window: [120, 150]}]`),
	}, {
		name: "toggle switch (Gardner, Cantor and Collins 2000)",
		spec: spec("{name: a1, min: 1, max: 100, scale: log}, {name: a2, min: 1, max: 100, scale: log}, {name: n, min: 1.5, max: 4}, {name: u0, min: 0, max: 3}", `model:
  duration: 50
  tolerance: 1e-5
  states: [{name: u, initial: u0, rate: "a1/(1 + v^n) - u"}, {name: v, initial: 1, rate: "a2/(1 + u^n) - v"}]
  outputs: [{name: ratio, value: "u/v", scale: log}]`),
	}, {
		name: "Allee effect (Courchamp 1999)",
		spec: spec("{name: r, min: 0.5, max: 2}, {name: A, min: 0.05, max: 0.5}, {name: K, prior: {gamma: {shape: 30, rate: 20}}}, {name: x0, min: 0, max: 1}", `model:
  duration: 60
  tolerance: 1e-6
  states: [{name: x, initial: x0, rate: "r*x*(x/A - 1)*(1 - x/K)"}]
  outputs: [{name: left, value: x}]`),
	}, {
		name: "chain binomial (Reed and Frost 1928)",
		spec: spec("{name: R0, min: 0.5, max: 3}, {name: first, min: 1, max: 4, type: integer}", `model:
  steps: 40
  define: {new: "binomial(S, 1 - (1 - R0/1000)^I)"}
  states: [{name: S, initial: 1000, next: "S - new"}, {name: I, initial: first, next: new}]
  outputs: [{name: size, value: "1000 - S"}]`),
	}, {
		name: "genetic drift (Wright 1931)",
		spec: spec("{name: s, prior: {normal: {mean: 0, sd: 0.03}}}, {name: N, min: 20, max: 500, type: integer, scale: log}, {name: p0, prior: {beta: {alpha: 1, beta: 4}}}", `model:
  steps: 100
  states: [{name: p, initial: p0, next: "binomial(N, min(p*(1 + s)/(1 + s*p), 1))/N"}]
  outputs: [{name: share, value: p}]`),
	}, {
		name: "pipe flow (Reynolds 1883)",
		spec: spec("{name: v, min: 0.001, max: 3, scale: log}, {name: d, min: 0.005, max: 0.3, scale: log}, {name: fluid, choices: [water, oil], prior: {weights: [3, 1]}}", `model:
  define: {Re: 'v*d/(fluid == "water" ? 1e-6 : 1e-4)'}
  outputs: [{name: flow, value: 'Re < 2300 ? "laminar" : Re < 2900 ? "mixed" : "turbulent"', choices: [laminar, mixed, turbulent]}]`),
	}}
}
