package summary

import (
	"math"

	"github.com/gamut-sim/gamut/pkg/autodiff"
)

// leastSwing is the share of a path's range by which it must rise to a peak and
// fall from it. Smaller turns are ripples or noise.
const leastSwing = 1. / 3

// Cycles measures a period in one pass: the mean time between the peaks of a
// path, or 0 if it has fewer than two.
//
// It looks for troughs and peaks in turn. The range is known only so far, so when
// that outgrows the swings that were counted, the count starts again.
type Cycles struct {
	variables
	// sign is 1 while a peak is sought and −1 while a trough is.
	sign *Variable
	// high and low bound the path, and turn is its value at the last turn.
	high, low, turn *Variable
	// count cycles lie between the peaks at the times first and last.
	count, first, last *Variable
	// least is the smallest swing since the rise to first, and recent since that to last.
	least, recent *Variable
}

// NewCycles returns the variables of a path that has not begun.
func NewCycles(g *autodiff.Graph) *Cycles {
	c, infinity := &Cycles{g: g}, math.Inf(1)
	c.sign, c.high, c.low, c.turn = c.add(-1, false), c.add(-infinity, false), c.add(infinity, false), c.add(infinity, false)
	c.count, c.first, c.last = c.add(0, false), c.add(0, true), c.add(0, true)
	c.least, c.recent = c.add(0, false), c.add(0, false)
	return c
}

// Sign returns what the path is multiplied by, so that a peak is always sought.
func (c *Cycles) Sign() node { return c.sign.Node }

// Variables returns all of them. [Cycles.Advance] sets their next values.
func (c *Cycles) Variables() []*Variable { return c.all }

// Advance takes the highest point of the signed path since the last turn, its
// time, and the signed value now. Moves within noise are none. Where the path
// turns, the caller starts a new search from −now.
func (c *Cycles) Advance(extreme, time, now, noise node) (turns, period node) {
	g, sign := c.g, c.Sign()
	reached, value := g.Mul(sign, extreme), g.Mul(sign, now)
	c.high.Next, c.low.Next = g.Max(c.high.Node, g.Max(reached, value)), g.Min(c.low.Node, g.Min(reached, value))
	enough := g.Scale(leastSwing, g.Sub(c.high.Next, c.low.Next))
	rounding := g.AddProduct(noise, g.Const(1e-12), g.Abs(extreme))
	turns = g.Less(g.Max(enough, rounding), g.Sub(extreme, now))
	peaks, swing := g.And(turns, g.Less(zero, sign)), g.Abs(g.Sub(reached, c.turn.Node))

	least, recent := g.Min(c.least.Node, swing), g.Min(c.recent.Node, swing)
	goesOn, resumes := g.LessEqual(enough, least), g.LessEqual(enough, recent)
	atPeak := func(v *Variable, ifGoesOn, ifResumes, otherwise, atTrough node) {
		v.Next = g.If(peaks, g.If(goesOn, ifGoesOn, g.If(resumes, ifResumes, otherwise)), g.If(turns, atTrough, v.Node))
	}
	atPeak(c.count, g.Add(c.count.Node, one), one, zero, c.count.Node)
	atPeak(c.first, c.first.Node, c.last.Node, time, c.first.Node)
	atPeak(c.last, time, time, time, c.last.Node)
	atPeak(c.least, least, recent, swing, least)
	atPeak(c.recent, swing, swing, swing, recent)
	c.sign.Next, c.turn.Next = g.If(turns, g.Neg(sign), sign), g.If(turns, reached, c.turn.Node)

	cycling := g.And(g.Less(zero, c.count.Next), g.LessEqual(enough, c.recent.Next))
	period = g.If(cycling, g.Div(g.Sub(c.last.Next, c.first.Next), c.count.Next), zero)
	return turns, g.If(g.Equal(enough, enough), period, enough)
}
