package equations

import "slices"

// The coefficients of RODAS, an L-stable Rosenbrock method of orders 4 and 3
// (Hairer and Wanner, Solving Ordinary Differential Equations II, VI.4).
const rodasGamma = 0.25

var (
	rodasTimes   = []float64{0, 0.386, 0.21, 0.63, 1, 1}
	rodasForcing = []float64{0.25, -0.1043, 0.1035, -0.03620000000000023, 0, 0}
	rodasA       = [][]float64{
		{},
		{1.544},
		{0.9466785280815826, 0.2557011698983284},
		{3.314825187068521, 2.896124015972201, 0.9986419139977817},
		{1.221224509226641, 6.019134481288629, 12.53708332932087, -0.687886036105895},
		{1.221224509226641, 6.019134481288629, 12.53708332932087, -0.687886036105895, 1},
	}
	rodasC = [][]float64{
		{},
		{-5.6688},
		{-2.430093356833875, -0.2063599157091915},
		{-0.1073529058151375, -9.594562251023355, -20.47028614809616},
		{7.496443313967647, -10.24680431464352, -33.99990352819905, 11.7089089320616},
		{8.083246795921522, -7.981132988064893, -31.52159432874371, 16.31930543123136, -6.058818238834054},
	}
	// With a and b the sums of the stages by these weights, the interpolant is the
	// chord plus θ(1−θ)(a + θb).
	rodasDense = [2][]float64{
		{10.12623508344586, -7.487995877610167, -34.80091861555747, -7.992771707568823, 1.025137723295662},
		{-0.6762803392801253, 6.087714651680015, 16.43084320892478, 24.76722511418386, -6.594389125716872},
	}
)

// rodas is the scheme for stiff runs. With J = ∂f/∂x, stage i solves
//
//	(I/γ − hJ) uᵢ = h f(t + cᵢh, x + Σ aᵢⱼuⱼ) + Σ cᵢⱼuⱼ + dᵢh² ∂f/∂t.
//
// It needs no iteration, so every lane does the same work. The last u is both
// the final correction and the estimate of the error.
func rodas(o *solver, h node) (trial, error) {
	g := o.g
	// An infinite slope, as of sqrt at 0, is left to the control of the error.
	partials := func(by node) []node {
		return each(g.Derive(by, o.rates()...), func(d node) node { return g.If(g.IsFinite(d), d, zero) })
	}
	w := make(matrix, len(o.states))
	for j, st := range o.states {
		for i, d := range partials(st.x) {
			w[i] = append(w[i], g.AddProduct(zero, g.Neg(h), d))
		}
		w[j][j] = g.Add(w[j][j], g.Const(1/rodasGamma))
	}
	if err := w.factorise(g); err != nil {
		return trial{}, err
	}
	var x []node
	var u [][]node
	forcing, f, rates := partials(o.t), o.slopes(), o.stageRates()
	for stage := range rodasA {
		if x = combine(g, o.xs(), scaled(g, one, rodasA[stage]), u); stage > 0 {
			f = o.at(o.timeAt(rodasTimes[stage], h), x, rates...)
		}
		weights := slices.Concat([]node{h}, scaled(g, g.Mul(h, h), rodasForcing[stage:stage+1]), scaled(g, one, rodasC[stage]))
		u = append(u, w.solve(g, combine(g, make([]node, len(x)), weights, append([][]node{f, forcing}, u...))))
	}
	errors := u[len(u)-1]
	x = combine(g, x, []node{one}, [][]node{errors})
	// The rates at the ends would magnify a stiff state's error, so the stages give the tangents.
	minusOne := g.Const(-1)
	chord := combine(g, x, []node{minusOne}, [][]node{o.xs()})
	arriving := combine(g, combine(g, chord, scaled(g, minusOne, rodasDense[0]), u), scaled(g, minusOne, rodasDense[1]), u)
	return trial{x, errors, one, interpolant{combine(g, chord, scaled(g, one, rodasDense[0]), u), arriving, make([]node, len(x))}}, nil
}
