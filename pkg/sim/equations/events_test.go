package equations_test

import (
	"math"
	"testing"
)

func TestEventsMatchClosedForms(t *testing.T) {
	const decay = `states: [{name: x, initial: 1, rate: "-x"}]`
	checkClosedForms(t, []closedForm{
		{"a dose", `{duration: 3, ` + decay + `, events: [{at: a, set: {x: "x + 200*b"}}]}` + outputs("x", "peak(x)", "peak_time(x)", "trough(x)", "mean(x)", "at(x, a)"), 0.5, 0.5,
			func(a, b float64) []float64 {
				end, top := math.Exp(-3)+200*b*math.Exp(a-3), math.Exp(-a)+200*b
				return []float64{end, top, a, math.Exp(-a), (1 + 200*b - end) / 3, top}
			}},
		{"repeated doses", `{duration: 3, ` + decay + `, events: [{at: 0, every: a, until: 2, set: {x: "x + b"}}]}` + outputs("x", "at(x, 0)"), 0.6, 0.5,
			func(a, b float64) []float64 {
				return []float64{math.Exp(-3) * (1 + b*math.Expm1(4*a)/math.Expm1(a)), 1 + b}
			}},
		{"doses at the times that are read", `{duration: 0.9, states: [{name: x, initial: 0, rate: b}], events: [{at: 0.1, every: 0.1, until: 0.9, set: {x: "x + a"}}]}` + outputs("series(x, 3)"), 0.6, 0.5,
			func(a, b float64) []float64 { return []float64{3*a + 0.3*b, 6*a + 0.6*b, 9*a + 0.9*b} }},
		{"integrate and fire", `{duration: 10, states: [{name: v, initial: 0, rate: "1 - v"}, {name: n, initial: 0, rate: 0}, {name: last, initial: 0, rate: 0}],
		  events: [{when: "v > a", set: {v: b, n: "n + 1", last: t}}]}` + outputs("v", "n", "last", "peak(v)"), 0.8, 0.3,
			func(a, b float64) []float64 {
				last := -math.Log(1-a) + 6*math.Log((1-b)/(1-a))
				return []float64{1 - (1-b)*math.Exp(last-10), 7, last, a}
			}},
		{"a ball that bounces", `{duration: 3.2, states: [{name: y, initial: b, rate: v}, {name: v, initial: 0, rate: -1}], events: [{when: "y <= 0", set: {v: "-a*v"}}]}` + outputs("y", "trough(y)"), 0.8, 0.5,
			func(a, b float64) []float64 {
				speed := math.Sqrt(2 * b)
				since := 3.2 - speed*(1+2*a)
				return []float64{a*a*speed*since - since*since/2, 0}
			}},
		{"one event sets off another", `{duration: 2, states: [{name: x, initial: 0, rate: 1}, {name: mode, initial: 0, rate: 0}, {name: z, initial: 0, rate: "mode > 1 ? b : 0"}],
		  events: [{when: "mode == 1", set: {mode: 2, x: 0}}, {when: "x > a", set: {mode: "mode + 1"}}]}` + outputs("z", "mode", "x"), 0.8, 0.5,
			func(a, b float64) []float64 { return []float64{b * (2 - a), 3, 2 - a} }},
		{"events at one time go in order, and each sets all its states at once", `{duration: 2, states: [{name: x, initial: a, rate: 0}, {name: y, initial: b, rate: 0}],
		  events: [{at: 1, set: {x: y, y: x}}, {at: 1, set: {x: "2*x"}}, {when: "x > 0", set: {y: 9}}]}` + outputs("x", "y"), 0.8, 0.5,
			func(a, b float64) []float64 { return []float64{2 * b, a} }},
		{"a condition that holds only briefly", `{duration: 1000, states: [{name: x, initial: 0, rate: 0}], events: [{when: "(t - 333)^2 < a/1e4", set: {x: "100*(333 - t)"}}]}` + outputs("x"), 0.8, 0.5,
			func(a, _ float64) []float64 { return []float64{math.Sqrt(a)} }},
		{"a stiff model", `{duration: 3, states: [{name: x, initial: 1, rate: "-x"}, {name: y, initial: 1, rate: "1e8*(x - y)"}], events: [{when: "y < a", set: {x: "x + b"}}]}` + outputs("y"), 0.2, 0.9,
			func(a, b float64) []float64 { return []float64{(a + b) * math.Exp(-3) / a} }},
		{"a reset of a state that slides", `{duration: 3, states: [{name: x, initial: b, rate: "-sign(x)"}], events: [{at: "1 + a", set: {x: 2}}]}` + outputs("x"), 0.5, 0.9,
			func(a, _ float64) []float64 { return []float64{a} }},
		{"a map", `{steps: 6, states: [{name: x, initial: 1, next: "a*x"}, {name: n, initial: 0, next: n}],
		  events: [{at: 0, every: 3, set: {x: "x + b"}}, {when: "x < 0.7", set: {n: "n + 1"}}]}` + outputs("x", "at(x, 3)", "n"), 0.5, 0.9,
			func(a, b float64) []float64 {
				third := (1+b)*a*a*a + b
				return []float64{third*a*a*a + b, third, 2}
			}},
		{"an SDE", `{duration: 2, states: [{name: x, initial: 1, rate: "-a*x"}, {name: w, initial: 0, rate: 0, noise: 1}], events: [{at: 0.5, set: {x: "x + b"}}]}` + outputs("x"), 0.5, 0.9,
			func(a, b float64) []float64 { return []float64{math.Exp(-2*a) + b*math.Exp(-1.5*a)} }},
	})
}

func TestADoseAtAFixedTime(t *testing.T) {
	m := compile(t, `{duration: 3, states: [{name: x, initial: 1, rate: "-x"}], events: [{at: 0.5, set: {x: "x + 100*a"}}]}`+outputs("x"), "a")
	near(t, "x", m.values(t, 1)[0], 8.2583, 1e-5)
}
