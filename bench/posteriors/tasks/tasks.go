// Package tasks holds the six calibration tasks of Lueckmann and others (2021) as specs.
package tasks

import (
	"fmt"
	"strings"
)

// Task is a model whose data are the outputs x1, x2 and so on.
type Task struct {
	Name string
	// simulator is a spec whose model draws its own noise. likelihood, if there is
	// one, returns a spec that states the likelihood of an observation.
	simulator  string
	likelihood func(observation []float64) string
	// Evidences holds the log evidence of each observation, found by other means.
	Evidences []float64
}

// Spec returns a calibration on an observation, less its kind and budget, and the
// runs that it is given. It has none with a likelihood if the task states none.
func (t Task) Spec(observation []float64, withLikelihood bool) (spec string, runs int) {
	switch {
	case !withLikelihood:
		return t.simulator + observed(observation), 1000
	case t.likelihood == nil:
		return "", 0
	case t.Name == "slcp":
		return t.likelihood(observation), 8000
	}
	return t.likelihood(observation), 3000
}

// numbered returns a format, filled in with 1 to n and joined by commas.
func numbered(n int, format func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = format(i + 1)
	}
	return strings.Join(items, ", ")
}

func parameters(n int, rest string) string {
	return "parameters: [" + numbered(n, func(i int) string { return fmt.Sprintf("{name: p%d, %s}", i, rest) }) + "]\n"
}

func outputs(n int, value func(i int) string) string {
	return "outputs: [" + numbered(n, func(i int) string { return fmt.Sprintf("{name: x%d, value: %q}", i, value(i)) }) + "]"
}

func observed(values []float64) string {
	header, row := numbered(len(values), func(i int) string { return fmt.Sprint("x", i) }), numbered(len(values), func(i int) string { return fmt.Sprint(values[i-1]) })
	return fmt.Sprintf("\nobserved: {csv: %q}\n", header+"\n"+row)
}

// withNoise returns the likelihood of a model whose every output has the same noise.
func withNoise(spec, noise string) func([]float64) string {
	return func(x []float64) string {
		return spec + observed(x) + "noise: {" + numbered(len(x), func(i int) string { return fmt.Sprintf("x%d: %s", i, noise) }) + "}\n"
	}
}

func gaussianLinear(noise string) string {
	return parameters(10, "prior: {normal: {mean: 0, sd: 0.31622776601683794}}") +
		"model: {" + outputs(10, func(i int) string { return fmt.Sprintf("p%d%s", i, noise) }) + "}"
}

func sir(seen string) string {
	return `parameters: [{name: p1, prior: {lognormal: {mu: -0.916290732, sigma: 0.5}}}, {name: p2, prior: {lognormal: {mu: -2.079441542, sigma: 0.2}}}]
model: {duration: 153, states: [{name: S, initial: 0.999999, rate: "-p1*S*I"}, {name: I, initial: 1e-6, rate: "I*(p1*S - p2)"}], ` +
		outputs(10, func(i int) string { return fmt.Sprintf(seen, fmt.Sprintf("at(I, %d)", 17*(i-1))) }) + "}"
}

func lotkaVolterra(noise string) string {
	return "parameters: [" + numbered(4, func(i int) string {
		return fmt.Sprintf("{name: p%d, prior: {lognormal: {mu: %v, sigma: 0.5}}}", i, []float64{-3, -0.125}[i%2])
	}) + `]
model: {duration: 19, states: [{name: X, initial: 30, rate: "X*(p1 - p2*Y)"}, {name: Y, initial: 1, rate: "Y*(p4*X - p3)"}], ` +
		outputs(20, func(i int) string {
			return fmt.Sprintf("clamp(at(%c, %.1f), 1e-10, 1e4)%s", "XY"[(i-1)/10], 2.1*float64((i-1)%10), noise)
		}) + "}"
}

// slcp opens a model in which a, b and c are the Cholesky factor of each point's covariance.
var slcp = parameters(5, "min: -3, max: 3") + `model: {define: {a: "sqrt(p3^4 + 1e-6)", b: "tanh(p5)*(p3*p4)^2/a", c: "sqrt(p4^4 + 1e-6 - b^2)"`

// All lists the tasks.
var All = []Task{{
	Name: "two_moons",
	simulator: parameters(2, "min: -1, max: 1") + `model: {define: {a: "pi*(uniform() - 0.5)", r: "0.1 + 0.01*normal()"}, outputs: [
  {name: x1, value: "r*cos(a) + 0.25 - abs(p1 + p2)/sqrt(2)"}, {name: x2, value: "r*sin(a) + (p2 - p1)/sqrt(2)"}]}`,
}, {
	Name: "gaussian_mixture",
	simulator: parameters(2, "min: -10, max: 10") + `model: {define: {s: "bernoulli(0.5) ? 1 : 0.1"}, ` +
		outputs(2, func(i int) string { return fmt.Sprintf("p%d + s*normal()", i) }) + "}",
}, {
	Name: "gaussian_linear", simulator: gaussianLinear(" + sqrt(0.1)*normal()"),
	likelihood: withNoise(gaussianLinear(""), `{normal: {sd: "sqrt(0.1)"}}`), Evidences: []float64{-8.07, -6.75, -6.90, -10.89, -4.27},
}, {
	Name: "sir", simulator: sir("binomial(1000, clamp(%s, 0, 1))"),
	likelihood: withNoise(sir("%s"), "{binomial: {n: 1000}}"), Evidences: []float64{-15.75, -21.81, -19.02, -26.29, -26.60},
}, {
	Name: "lotka_volterra", simulator: lotkaVolterra("*exp(0.1*normal())"),
	likelihood: withNoise(lotkaVolterra(""), "{lognormal: {sigma: 0.1}}"), Evidences: []float64{-7.87, -18.77, -31.94, -49.26, -25.38},
}, {
	Name: "slcp",
	simulator: slcp + ", " + numbered(4, func(i int) string { return fmt.Sprintf(`z%d: "normal()"`, i) }) + "}, " + outputs(8, func(i int) string {
		return fmt.Sprintf([]string{"p2 + b*z%d + c*normal()", "p1 + a*z%d"}[i%2], (i+1)/2)
	}) + "}",
	likelihood: func(x []float64) string {
		terms := []string{"-4*log(2*pi*a*c)"}
		for i := 0; i < len(x); i += 2 {
			z := fmt.Sprintf("((%v) - p1)/a", x[i])
			terms = append(terms, fmt.Sprintf("(%s)^2/2 - (((%v) - p2 - b*%s)/c)^2/2", z, x[i+1], z))
		}
		return fmt.Sprintf("%s}, outputs: [{name: l, value: %q}]}\nlog_likelihood: l\n", slcp, strings.Join(terms, " - "))
	},
	Evidences: []float64{-20.83, -25.02, -28.30, -9.68, -28.19},
}}
