package main

// The row at the current step of a loop, in the arguments most often named.
var eachDst, eachSrc = arg("dst").next(0), arg("src").next(0)

var mixtureFormulas = []formula{{
	"LogGaussian", "dst *Row, src []Row, peak float32",
	"sets dst = peak − ½ Σ src².",
	func() {
		sum := variable(0)
		forRows(1, func() { addProduct(sum, eachSrc, eachSrc) })
		store(arg("dst"), mulAdd(sum, -0.5, arg("peak")))
	},
}, {
	"Softmax", "dst []Row, logTotal, total *Row",
	"sets logTotal = ln Σ exp(dst), and replaces dst by shares of\ntotal in proportion to exp(dst).",
	func() {
		const negligible = -40 // smaller shares would soon be subnormal, and slow
		peak, sum := variable(arg("dst").at(0)), variable(0)
		forRows(1, func() { set(peak, larger(peak, eachDst)) })
		forRows(1, func() {
			share := exp(larger(negligible, sub(eachDst, peak)))
			store(eachDst, share)
			set(sum, add(sum, share))
		})
		store(arg("logTotal"), add(peak, ln(sum)))
		unit := div(arg("total"), sum)
		forRows(1, func() { store(eachDst, mul(eachDst, unit)) })
	},
}, {
	"Centre", "dst, weighted, src []Row, centre []float32, weight *Row",
	"sets dst[i] = src[i] − centre[i], and weighted[i] = weight·dst[i].",
	func() {
		forRows(1, func() {
			centred := sub(eachSrc, arg("centre").next(0))
			store(eachDst, centred)
			store(arg("weighted").next(0), mul(centred, arg("weight")))
		})
	},
}, {
	"Standardise", "dst, src []Row, centre, factor []float32",
	"sets dst[i] = (src[i] − centre[i])·factor[i].",
	func() {
		forRows(1, func() { store(eachDst, mul(sub(eachSrc, arg("centre").next(0)), arg("factor").next(0))) })
	},
}, {
	"Scale", "dst []Row, factor *Row",
	"multiplies every row of dst by factor.",
	func() { forRows(1, func() { store(eachDst, mul(eachDst, arg("factor"))) }) },
}}

var optimiserFormulas = []formula{{
	"Drain", "dst, src []Row",
	"adds src to dst, and clears src.",
	func() {
		forRows(1, func() {
			increase(eachDst, eachSrc)
			store(eachSrc, 0)
		})
	},
}, {
	"Mask", "dst, src []Row, squares *Row",
	"multiplies dst by src, and sets squares to Σ dst².",
	func() {
		sum := variable(0)
		forRows(1, func() {
			masked := mul(eachDst, eachSrc)
			store(eachDst, masked)
			addProduct(sum, masked, masked)
		})
		store(arg("squares"), sum)
	},
}, {
	"AdamW", "weights, first, second, grad []Row, gradScale, beta1, beta2, keep, rate, epsilon float32",
	`takes one step, with g = gradScale·grad:

	first   += (1 − beta1)(g − first)
	second  += (1 − beta2)(g² − second)
	weights  = keep·weights − rate·first/(√second + epsilon)`,
	func() {
		const tiny = 1e-30 // a dead unit's moments must not decay into slow subnormals
		forRows(1, func() {
			weights, first, second := arg("weights").next(0), arg("first").next(0), arg("second").next(0)
			g := mul(arg("grad").next(0), arg("gradScale"))
			m := mulAdd(sub(first, g), arg("beta1"), g)
			v := larger(tiny, mulAdd(second, arg("beta2"), mul(square(g), sub(1, arg("beta2")))))
			store(first, ifLess(abs(m), tiny, 0, m))
			store(second, v)
			store(weights, sub(mul(weights, arg("keep")), div(mul(m, arg("rate")), add(sqrt(v), arg("epsilon")))))
		})
	},
}}
