package main

// positive maps any number smoothly to (1/81, 81), and is close to eᵗ near 0:
//
//	positive(t) = ((q + t)/(q − t))²,  q = 4 + 1.25 |t|
//
// It bounds every scale, size and slope, at a third of the cost of exp.
func positive(t value) *register {
	above, below := positiveTerms(t)
	return square(div(above, below))
}

func positiveTerms(t value) (above, below value) {
	t = load(t)
	q := mulAdd(abs(t), 1.25, 4)
	return add(q, t), sub(q, t)
}

// positiveSlope is the derivative of [positive]: 16 (q + t)/(q − t)³.
func positiveSlope(t value) value {
	above, below := positiveTerms(t)
	return div(mul(16, above), mul(square(below), below))
}

// Arguments that the elementwise maps share. A map takes u, on the side of the
// base, to x. Its inverse adds the same ln dx/du to the volume.
var (
	argU, argX, argVolume  = arg("u"), arg("x"), arg("volume")
	argGrad, argVolumeGrad = arg("grad"), arg("volumeGrad")

	argShift, argRawScale         = arg("params").at(0), arg("params").at(1)
	argShiftGrad, argRawScaleGrad = arg("paramsGrad").at(0), arg("paramsGrad").at(1)
)

const affineGradParameters = "grad *Row, paramsGrad, params *Affine, u, volumeGrad *Row"

var affineFormulas = []formula{{
	"AffinePush", "x, volume *Row, params *Affine, u *Row",
	"sets x = shift + scale·u, and adds ln scale to volume.",
	func() {
		scale := positive(argRawScale)
		store(argX, mulAdd(scale, argU, argShift))
		increase(argVolume, ln(scale))
	},
}, {
	"AffinePull", "u, volume *Row, params *Affine, x *Row",
	"inverts [AffinePush], and adds the same to volume.",
	func() {
		scale := positive(argRawScale)
		store(argU, div(sub(argX, argShift), scale))
		increase(argVolume, ln(scale))
	},
}, {
	"AffinePushGrad", affineGradParameters,
	"turns grad from a loss's derivative by x into that by u,\nand sets its derivatives by the parameters.",
	func() {
		scale := positive(argRawScale)
		affineParamsGrad(argGrad, scale)
		store(argGrad, mul(argGrad, scale))
	},
}, {
	"AffinePullGrad", affineGradParameters,
	"turns grad from a loss's derivative by u into that by x,\nand sets its derivatives by the parameters.",
	func() {
		scale := positive(argRawScale)
		store(argGrad, div(argGrad, scale))
		affineParamsGrad(sub(0, argGrad), scale)
	},
}}

// affineParamsGrad stores the derivatives of byX·x + volumeGrad·ln scale.
func affineParamsGrad(byX, scale value) {
	store(argShiftGrad, byX)
	store(argRawScaleGrad, mul(mulAdd(byX, argU, div(argVolumeGrad, scale)), positiveSlope(argRawScale)))
}
