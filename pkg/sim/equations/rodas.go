package equations

import (
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
)

// The coefficients of Rodas5P, an L-stable Rosenbrock method of orders 5 and 4
// (Steinebach, BIT Numerical Mathematics 63, 2023).
const rodasGamma = 0.21193756319429014

var (
	rodasTimes   = []float64{0, 0.6358126895828704, 0.4095798393397535, 0.9769306725060716, 0.4288403609558664, 1, 1, 1}
	rodasForcing = []float64{rodasGamma, -0.42387512638858027, -0.3384627126235924, 1.8046452872882734, 2.325825639765069, 0, 0, 0}
	// Each stage after these, and then the solution, adds the last u to the stage before.
	rodasA = [][]float64{
		{},
		{3},
		{2.849394379747939, 0.45842242204463923},
		{-6.954028509809101, 2.489845061869568, -10.358996098473584},
		{2.8029986275628964, 0.5072464736228206, -0.3988312541770524, -0.04721187230404641},
		{-7.502846399306121, 2.561846144803919, -11.627539656261098, -0.18268767659942256, 0.030198172008377946},
	}
	rodasC = [][]float64{
		{},
		{-14.155112264123755},
		{-17.97296035885952, -2.859693295451294},
		{147.12150275711716, -1.41221402718213, 71.68940251302358},
		{165.43517024871676, -0.4592823456491126, 42.90938336958603, -5.961986721573306},
		{24.854864614690072, -3.0009227002832186, 47.4931110020768, 5.5814197821558125, -0.6610691825249471},
		{30.91273214028599, -3.1208243349937974, 77.79954646070892, 34.28646028294783, -19.097331116725623, -28.087943162872662},
		{37.80277123390563, -3.2571969029072276, 112.26918849496327, 66.9347231244047, -40.06618937091002, -54.66780262877968, -9.48861652309627},
	}
	// With a, b and c the sums of the stages by these weights, the interpolant is
	// the chord plus θ(1−θ)(a + θb + θ²c).
	rodasDense = [3][]float64{
		{25.948786856663858, -2.5579724845846235, 10.433815404888879, -2.3679251022685204, 0.524948541321073, 1.1241088310450404, 0.4272876194431874, -0.17202221070155493},
		{-9.91568850695171, -0.9689944594115154, 3.0438037242978453, -24.495224566215796, 20.176138334709044, 15.98066361424651, -6.789040303419874, -6.710236069923372},
		{11.419903575922262, 2.8879645146136994, 72.92137995996029, 80.12511834622643, -52.072871366152654, -59.78993625266729, -0.15582684282751913, 4.883087185713722},
	}
)

// rodas is the scheme for stiff runs. With J = ∂f/∂x, stage i solves
//
//	(I/γ − hJ) uᵢ = h f(t + cᵢh, x + Σ aᵢⱼuⱼ) + Σ cᵢⱼuⱼ + dᵢh² ∂f/∂t = bᵢ.
//
// It needs no iteration, so every lane does the same work. The last u is both
// the final correction and the estimate of the error.
func rodas(o *solver, h node) (trial, error) {
	g, n := o.g, len(o.states)
	if o.ordering().pivots == nil {
		return trial{}, errTooDense
	}
	w, forcing := o.linearise(h)
	// No rate reads the integrals, which come after the model's own states.
	pivots := o.ordering().pivots
	lu, err := w.factorise(g, slices.Concat(pivots, count(len(pivots), n)))
	if err != nil {
		return trial{}, err
	}
	var x []node
	var u, b [][]node
	f, rates := o.slopes(), o.stageRates()
	for stage, row := range rodasC {
		if stage < len(rodasA) {
			x = combine(g, o.xs(), scaled(g, one, rodasA[stage]), u)
		} else {
			x = combine(g, x, []node{one}, u[stage-1:])
		}
		if stage > 0 {
			f = o.at(o.timeAt(rodasTimes[stage], h), x, rates...)
		}
		weights := slices.Concat([]node{h}, scaled(g, g.Mul(h, h), rodasForcing[stage:stage+1]), scaled(g, one, row))
		terms, right := append([][]node{f, forcing}, u...), make([]node, n)
		u, b = append(u, lu.solve(g, func(i int) node {
			for j, weight := range weights {
				right[i] = g.AddProduct(right[i], weight, terms[j][i])
			}
			return right[i]
		})), append(b, right)
	}
	errors := u[len(u)-1]
	x = combine(g, x, []node{one}, [][]node{errors})
	in := o.rodasInterpolant(x, u)
	for _, d := range o.directions {
		// A stage's derivative solves (I/γ − hJ) u′ = b′ + hJ′u with the same factors.
		// One direction is finished before the next, which keeps its stages in the cache.
		moved := w.with(g.Tangents(d, w.values()...))
		for stage := range u {
			right := g.Tangents(d, b[stage]...)
			for i, derivative := range lu.solve(g, func(i int) node { return addProduct(g, right[i], moved[i], u[stage]) }) {
				d[u[stage][i]] = derivative
			}
		}
		g.Tangents(d, x...)
	}
	return trial{x: x, errors: errors, errorUnit: one, interpolant: in, isStiff: true}, nil
}

// linearise returns hJ − I/γ, and ∂f/∂t.
func (o *solver) linearise(h node) (w matrix, forcing []node) {
	g, n := o.g, len(o.states)
	// An infinite slope, as of sqrt at 0, is left to the control of the error.
	polynomial, jacobian := map[node]bool{}, matrix(g.Jacobian(o.rates(), append(o.xs(), o.t)))
	for _, part := range g.Reach(jacobian.values()...) {
		polynomial[part] = o.switches.dependence(part) != autodiff.Nonlinear ||
			g.Op(part) != autodiff.Div && g.Op(part) < autodiff.Pow && !slices.ContainsFunc(g.Args(part), func(arg node) bool { return !polynomial[arg] })
	}
	w, forcing = make(matrix, n), make([]node, n)
	for i, row := range jacobian {
		w[i] = []entry{{Column: i, Value: g.Const(-1 / rodasGamma)}}
		for _, e := range row {
			if !polynomial[e.Value] {
				e.Value = g.If(g.IsFinite(e.Value), e.Value, zero)
			}
			switch e.Column {
			case n:
				forcing[i] = e.Value
			case i:
				w[i][0].Value = g.AddProduct(w[i][0].Value, h, e.Value)
			default:
				w[i] = append(w[i], entry{Column: e.Column, Value: g.Mul(h, e.Value)})
			}
		}
	}
	return w, forcing
}

// rodasInterpolant takes its tangents from the stages, as the rates at the ends
// would magnify a stiff state's error.
func (o *solver) rodasInterpolant(x []node, u [][]node) interpolant {
	g, chord := o.g, combine(o.g, x, []node{o.g.Const(-1)}, [][]node{o.xs()})
	bend := each(count(0, len(u)), func(j int) node { return g.Const(-rodasDense[0][j] - rodasDense[1][j] - rodasDense[2][j]) })
	return interpolant{
		leaving: combine(g, chord, scaled(g, one, rodasDense[0]), u), arriving: combine(g, chord, bend, u),
		bulge: combine(g, make([]node, len(x)), scaled(g, g.Const(-1), rodasDense[2]), u),
	}
}
