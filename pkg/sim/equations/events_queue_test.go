package equations_test

import (
	"math"
	"strings"
	"testing"
)

func TestDelayedEventsHaveDerivatives(t *testing.T) {
	// x reaches a at the time a, and y takes on a value from then, b later.
	m := compile(t, `{duration: 2, states: [{name: x, initial: 0, rate: 1}, {name: y, initial: 0, rate: "-y"}],
		events: [{when: "x > a", delay: b, set: {y: "at_trigger(x^2) + x"}}]}`+outputs("y"), "a", "b")
	m.agrees(t, func(p []float64) []float64 {
		return []float64{(p[0]*p[0] + p[0] + p[1]) * math.Exp(p[0]+p[1]-2)}
	}, []float64{0.4, 0.7}, 1e-6, 1e-7, 1e-6)
}

func TestOrderOfEvents(t *testing.T) {
	for events, want := range map[string]float64{
		// Seven firings wait at once, and those set off at 0.5, 1.5 and 2.5 happen.
		`{when: "t % 1 > 0.5", delay: 7, set: {x: "10*x + at_trigger(floor(t) + 1)"}}`:                       123,
		`{when: "t % 1 > 0.5 && t < 3", delay: "9 - 2*t", set: {x: "10*x + at_trigger(floor(t) + 1)"}}`:      321,
		`{when: "t % 1 > 0.5", delay: 0.6, lapses: true, set: {x: 1}}`:                                       0,
		`{when: "t < 1", at_start: true, set: {x: 1}}`:                                                       1,
		`{when: "t > 1", priority: 1, set: {x: "2*x"}}, {at: 1, priority: 2, set: {x: "x + 1"}}`:             2,
		`{when: "t > 1", priority: 1, set: {x: "2*x"}}, {when: "t > 1", priority: "t + 1", set: {x: "x+1"}}`: 2,
	} {
		m := compile(t, "{duration: 10, states: [{name: x, initial: 0, rate: 0}], events: ["+events+"]}"+outputs("x"), "a")
		near(t, events, m.values(t, 0)[0], want, 0)
	}
}

func TestEventsThatCannotBeOrderedFailTheRun(t *testing.T) {
	for events, want := range map[string]string{
		`{at: 1, priority: a, set: {x: "2*x"}}, {at: 1, priority: 0.5, set: {x: "x + 1"}}`: "equal priority",
		`{when: "t % 0.01 > 0.005", delay: 9, set: {x: 1}}`:                                "more than 256 times",
		`{when: "t > 1", delay: "a - 1", set: {x: 1}}`:                                     "delay or at is below 0",
		`{when: "x < 1", at_start: true, set: {x: 1}}, {when: "x >= 1", set: {x: 0}}`:      "no time passing",
	} {
		m := compile(t, "{duration: 10, states: [{name: x, initial: 0, rate: 0}], events: ["+events+"]}"+outputs("x"), "a")
		if got := m.repeat(t, 1, 0.5).Failures[0]; !strings.Contains(got, want) {
			t.Errorf("%s\nfailure %q, want %q", events, got, want)
		}
	}
}

func TestFactorial(t *testing.T) {
	m := compile(t, "{define: {}}"+outputs("factorial(10*a - 0.5)"), "a")
	m.agrees(t, func(p []float64) []float64 { return []float64{math.Gamma(10*p[0] + 0.5)} }, []float64{0.03}, 1e-6, 1e-13, 1e-7)
}
