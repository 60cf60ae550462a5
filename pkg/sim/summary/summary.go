// Package summary defines the summaries of a path, such as peak and period, for
// the models that have states. Agent models compute a shorter list of their own.
//
// [Calls] lowers what users write to a few kinds that a run can gather as it
// goes, and [Gather] gathers those from a path that is seen at samples.
package summary

import (
	"github.com/gamut-sim/gamut/pkg/autodiff"
)

type node = autodiff.Node

const (
	zero = autodiff.Zero
	one  = autodiff.One
)

// Kind is a number that is gathered along the path of an expression.
type Kind int

// The kinds.
const (
	Peak Kind = iota
	PeakTime
	Mean
	Variance
	Integral
	Count     // how often a condition turns from false to true
	FirstTime // at which a condition holds, or else the end
	Period    // see [Cycles]
	Total     // of all samples
)

// OfCondition reports whether the kind summarises a condition.
func (k Kind) OfCondition() bool { return k == Count || k == FirstTime }

// OfTurns reports whether the kind rests on the path's turning points.
func (k Kind) OfTurns() bool { return k == Peak || k == PeakTime || k == Period }

// Window is a stretch of time, with both its ends.
type Window struct{ From, To float64 }

// Length returns how long the window lasts.
func (w Window) Length() float64 { return w.To - w.From }

// Reader returns the node that holds a summary of an expression over a window.
type Reader func(kind Kind, of node, over Window) node

// Names lists the functions that summarise a path. Each takes one argument.
var Names = []string{"peak", "trough", "amplitude", "peak_time", "mean", "sd", "integral", "count", "first_time", "period", "settled"}

var plain = map[string]Kind{
	"peak": Peak, "peak_time": PeakTime, "mean": Mean, "integral": Integral, "count": Count, "first_time": FirstTime, "period": Period,
}

// TakesCondition reports whether a function's argument must be a condition.
func TakesCondition(name string) bool { return plain[name].OfCondition() }

// Calls holds the calls of summaries until their windows are known, since one
// definition may serve outputs with different windows.
type Calls struct {
	g     *autodiff.Graph
	calls map[node]call
}

type call struct {
	name string
	of   node
}

// NewCalls returns an empty set of calls.
func NewCalls(g *autodiff.Graph) *Calls { return &Calls{g, map[node]call{}} }

// Add returns an input that stands for a call of one of [Names].
func (c *Calls) Add(name string, of node) node {
	n := c.g.Input(name)
	c.calls[n] = call{name, of}
	return n
}

// Resolve returns an output's value with its calls replaced by what read gives.
// window is nil if the output has none.
func (c *Calls) Resolve(value node, window *Window, duration float64, read Reader) node {
	resolved := map[node]node{}
	for _, n := range c.g.Inputs(value) {
		if call, ok := c.calls[n]; ok {
			resolved[n] = c.lower(call, window, Window{0, duration}, read)
		}
	}
	return c.g.Substitute(resolved, value)[0]
}

// A path has settled if, over the last lastShare of the run, it moves by no more
// than settledShare of its whole range. Moves under roundoff of its size are none.
const lastShare, settledShare, roundoff = 0.1, 1e-3, 1e-7

func (c *Calls) lower(call call, window *Window, whole Window, read Reader) node {
	g, over := c.g, whole
	if window != nil {
		over = *window
	}
	amplitude := func(over Window) node { return g.Add(read(Peak, call.of, over), read(Peak, g.Neg(call.of), over)) }
	switch call.name {
	case "trough":
		return g.Sub(zero, read(Peak, g.Neg(call.of), over))
	case "amplitude":
		return amplitude(over)
	case "sd":
		return g.Apply(autodiff.Sqrt, g.Max(read(Variance, call.of, over), zero))
	case "settled":
		if window == nil {
			over.From = (1 - lastShare) * over.To
		}
		allowed := g.Add(g.Scale(settledShare, amplitude(whole)), g.Scale(roundoff, g.Abs(read(Peak, call.of, over))))
		// A path that has no value has not failed to settle: it fails the run.
		return g.If(g.Equal(allowed, allowed), g.LessEqual(amplitude(over), allowed), allowed)
	}
	return read(plain[call.name], call.of, over)
}
