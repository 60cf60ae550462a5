package main

// A rational-quadratic spline (Gregory and Delbourgo 1982; Durkan and others
// 2019) maps [−bound, bound] onto itself, and goes on straight beyond. In a bin
// with corner (left, bottom), mean slope s = height/width and end slopes d₀
// and d₁, at ξ = (u − left)/width, with ζ = 1 − ξ:
//
//	x     = bottom + height·N/D
//	dx/du = s² M/D²
//	N = s ξ² + d₀ ξζ
//	D = s (ξ² + ζ²) + (d₀ + d₁) ξζ
//	M = d₁ ξ² + 2 s ξζ + d₀ ζ²
//
// Its knots are the raw slope at −bound and then, for each bin, the raw width,
// height and upper slope.
const bound = 4

// The rows of a Bin. Its first six have derivatives.
const (
	binLeft = iota
	binBottom
	binWidth
	binHeight
	binLowSlope
	binHighSlope
	binIndex
	binWidthUnit // the width of a bin of size 1
	binHeightUnit
)

// axis is the u or the x axis of a spline: the rows that describe it.
type axis struct{ knot, start, size, unit int }

var (
	uAxis = axis{1, binLeft, binWidth, binWidthUnit}
	xAxis = axis{2, binBottom, binHeight, binHeightUnit}

	argBin, argBinGrad, argKnots = arg("bin"), arg("binGrad"), arg("knots")
)

const (
	knotStride = 3
	knotSlope  = 3

	splineGradParameters = "grad *Row, binGrad, bin *Bin, u, volumeGrad *Row"
)

var splineFormulas = []formula{{
	"FindBinOfU", "bin *Bin, knots, sizes []Row, u *Row",
	"finds the bin of a spline that holds u. sizes is scratch.",
	func() { findBin(argU, uAxis, xAxis) },
}, {
	"FindBinOfX", "bin *Bin, knots, sizes []Row, x *Row",
	"finds the bin of a spline that holds x. sizes is scratch.",
	func() { findBin(argX, xAxis, uAxis) },
}, {
	"SplinePush", "x, volume *Row, bin *Bin, u *Row",
	"maps u to x within its bin, and adds ln dx/du to volume.",
	func() {
		xi, beyond := position(argU, uAxis)
		c := curveAt(xi)
		inside := mulAdd(argBin.at(binHeight), mul(c.n, c.overD), argBin.at(binBottom))
		store(argX, mulAdd(beyond, c.slope, inside))
		increase(argVolume, ln(c.slope))
	},
}, {
	"SplinePull", "u, volume *Row, bin *Bin, x *Row",
	"inverts [SplinePush], and adds the same to volume.",
	func() {
		eta, beyond := position(argX, xAxis)
		xi := solveRatio(eta)
		slope := curveAt(xi).slope
		store(argU, add(mulAdd(argBin.at(binWidth), xi, argBin.at(binLeft)), div(beyond, slope)))
		increase(argVolume, ln(slope))
	},
}, {
	"SplinePushGrad", splineGradParameters,
	"turns grad from a loss's derivative by x into that by u,\nand sets its derivatives by the bin.",
	func() { splineGrad(false) },
}, {
	"SplinePullGrad", splineGradParameters,
	"turns grad from a loss's derivative by u into that by x,\nand sets its derivatives by the bin.",
	func() { splineGrad(true) },
}, {
	"KnotsGrad", "knotsGrad, knots []Row, binGrad, bin *Bin",
	"turns derivatives by a bin into those by all the knots.",
	knotsGrad,
}}

// findBin searches along one axis, and notes the bin's extent across the other.
func findBin(v place, along, across axis) {
	axes, sizes := [2]axis{along, across}, arg("sizes")
	totals := variables(2, 0)
	forRows(knotStride, func() {
		for i, a := range axes {
			size := positive(argKnots.next(a.knot))
			store(sizes.next(a.knot), size)
			set(totals[i], add(totals[i], size))
		}
	})
	for i, a := range axes {
		store(argBin.at(a.unit), div(2*bound, totals[i]))
	}
	goal := mul(larger(0, mulAdd(v, 0.5/bound, 0.5)), totals[0])

	// The last bin that starts at or below the goal wins.
	edges := variables(2, 0)
	found := variables(binIndex+1, 0)
	forRows(knotStride, func() {
		note := func(row int, v value) { set(found[row], ifLess(goal, edges[0], found[row], v)) }
		note(binIndex, add(found[binIndex], 1))
		note(binLowSlope, argKnots.next(0))
		note(binHighSlope, argKnots.next(knotSlope))
		for i, a := range axes {
			note(a.start, edges[i])
			note(a.size, sizes.next(a.knot))
		}
		for i, a := range axes {
			set(edges[i], add(edges[i], sizes.next(a.knot)))
		}
	})
	store(argBin.at(binIndex), sub(found[binIndex], 1))
	for _, a := range axes {
		store(argBin.at(a.start), mulAdd(found[a.start], argBin.at(a.unit), -bound))
		store(argBin.at(a.size), mul(found[a.size], argBin.at(a.unit)))
	}
	store(argBin.at(binLowSlope), positive(found[binLowSlope]))
	store(argBin.at(binHighSlope), positive(found[binHighSlope]))
}

// position returns how far through its bin v lies, from 0 to 1, and by how
// much it is beyond the bounds.
func position(v place, a axis) (share, beyond value) {
	share = clamp(0, 1, div(sub(v, argBin.at(a.start)), argBin.at(a.size)))
	return share, sub(v, clamp(-bound, bound, v))
}

var d0, d1 = argBin.at(binLowSlope), argBin.at(binHighSlope)

func meanSlope() *register { return div(argBin.at(binHeight), argBin.at(binWidth)) }

// curve holds the terms of the formula above at one point.
type curve struct{ zeta, s, n, m, overD, slope *register }

func curveAt(xi value) (c curve) {
	c.zeta, c.s = sub(1, xi), meanSlope()
	low, high := mulAdd(c.s, xi, mul(d0, c.zeta)), mulAdd(c.s, c.zeta, mul(d1, xi))
	c.n = mul(xi, low)
	c.overD = div(1, mulAdd(c.zeta, high, c.n))
	c.m = mulAdd(c.zeta, low, mul(xi, high))
	c.slope = mul(c.m, square(mul(c.s, c.overD)))
	return c
}

// solveRatio returns the ξ at which N/D = η. The odds ρ = ξ/ζ solve
// s(1 − η)ρ² + bρ − sη = 0 with b = d₀(1 − η) − d₁η. Of the two ways to write
// the root, it takes the one in which nothing cancels.
func solveRatio(eta value) value {
	rest, twiceS := sub(1, eta), mul(2, meanSlope())
	b := sub(mul(d0, rest), mul(d1, eta))
	below, above := mul(twiceS, eta), mul(twiceS, rest)
	root := add(abs(b), sqrt(mulAdd(b, b, mul(below, above))))
	return div(ifLess(b, 0, root, below), add(root, ifLess(b, 0, above, below)))
}

// splineGrad differentiates byX·x + volumeGrad·ln dx/du. For the inverse,
// holding x fixed while the bin moves makes byX minus the derivative by x.
func splineGrad(inverse bool) {
	xi, beyond := position(argU, uAxis)
	c := curveAt(xi)
	ratio, overM := mul(c.n, c.overD), div(1, c.m)

	// d ln(dx/du)/du = (M′/M − 2D′/D)/width, and 0 on the straight parts.
	skew := sub(c.zeta, xi)
	halfM := mulAdd(c.s, skew, sub(mul(d1, xi), mul(d0, c.zeta)))
	wholeD := mul(skew, mulAdd(c.s, -2, add(d0, d1)))
	bend := div(mul(2, sub(mul(halfM, overM), mul(wholeD, c.overD))), argBin.at(binWidth))
	viaVolume := ifLess(0, abs(beyond), 0, mul(argVolumeGrad, bend))

	var byX, byU value
	if inverse {
		byU = sub(0, argGrad)
		byX = div(sub(byU, viaVolume), c.slope)
		store(argGrad, sub(0, byX))
	} else {
		byX = variable(argGrad)
		byU = mulAdd(byX, c.slope, viaVolume)
		store(argGrad, byU)
	}
	store(argBinGrad.at(binLeft), sub(0, byU))
	store(argBinGrad.at(binBottom), byX)

	byLog := mulAdd(mul(byX, beyond), c.slope, argVolumeGrad)
	byN := mul(mul(byX, argBin.at(binHeight)), c.overD)
	byD := sub(mul(mul(-2, byLog), c.overD), mul(byN, ratio))
	byM := mul(byLog, overM)
	byBoth := add(byN, byD) // D contains N
	store(argBinGrad.at(binLowSlope), mul(c.zeta, mulAdd(byBoth, xi, mul(byM, c.zeta))))
	store(argBinGrad.at(binHighSlope), mul(xi, mulAdd(byD, c.zeta, mul(byM, xi))))

	byS := mulAdd(byD, square(c.zeta), mul(xi, mulAdd(byBoth, xi, mul(mul(2, byM), c.zeta))))
	byLogS := mulAdd(byS, c.s, mul(2, byLog))
	store(argBinGrad.at(binHeight), mulAdd(argBinGrad.at(binBottom), ratio, div(byLogS, argBin.at(binHeight))))
	store(argBinGrad.at(binWidth), sub(mul(argBinGrad.at(binLeft), xi), div(byLogS, argBin.at(binWidth))))
}

// knotsGrad spreads the bin's derivatives. A size moves the bin's start if it
// comes earlier, and shrinks every bin through the total.
func knotsGrad() {
	grads, axes := arg("knotsGrad"), [2]axis{uAxis, xAxis}
	var viaTotal [2]value
	for i, a := range axes {
		viaStart := mul(argBinGrad.at(a.start), add(argBin.at(a.start), bound))
		viaTotal[i] = mul(-0.5/bound, mulAdd(argBinGrad.at(a.size), argBin.at(a.size), viaStart))
	}
	ahead := variable(argBin.at(binIndex)) // of the loop's bin
	byLowSlope := func() value { return ifLess(abs(ahead), 0.5, argBinGrad.at(binLowSlope), 0) }
	store(grads.at(0), mul(byLowSlope(), positiveSlope(argKnots.at(0))))
	forRows(knotStride, func() {
		distance := abs(ahead)
		for i, a := range axes {
			direct := ifLess(distance, 0.5, argBinGrad.at(a.size), ifLess(0, ahead, argBinGrad.at(a.start), 0))
			bySize := mul(add(direct, viaTotal[i]), argBin.at(a.unit))
			store(grads.next(a.knot), mul(bySize, positiveSlope(argKnots.next(a.knot))))
		}
		set(ahead, sub(ahead, 1))
		bySlope := ifLess(distance, 0.5, argBinGrad.at(binHighSlope), byLowSlope())
		store(grads.next(knotSlope), mul(bySlope, positiveSlope(argKnots.next(knotSlope))))
	})
}
