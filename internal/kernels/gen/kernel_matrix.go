package main

import "github.com/gamut-sim/gamut/internal/kernels/isa"

// matrixKernels pass once over a linalg.Matrix.
// They take its address, as a copy would cost small ones a tenth of their time.
var matrixKernels = []kernel{
	{name: "runSweep", parameters: "s *sweep, a *Matrix, alpha, beta float64", doc: "makes the pass s over A.", body: runSweep},
	{name: "distances", parameters: "dst []float64, a *Matrix, x, weights []float64", doc: "is [SquaredDistances].", body: distances},
	elementwise("Decay", "dst, x []float64, scale float64", "sets dst = scale·exp(−x).", long,
		func(in reader) value { return mul(exp(neg(in("x"))), in("scale")) }),
	{name: "rotate", parameters: "a *Matrix, cos, sin []float64", body: rotate, doc: "turns rows i and i+1 of A through the i-th angle, for each i in turn."},
	{name: "moveRows", parameters: "dst, a *Matrix", doc: "copies A, and spares short rows a call each to the runtime.", body: moveRows},
	// Memory limits this one, not the width of the registers.
	{name: "transposeBlocks", parameters: "dst, a *Matrix", body: transposeBlocks, lacks: []isa.Level{isa.AVX512},
		doc: "sets dst = Aᵀ. The vector forms need four rows and four columns."},
}

// runSweep has a loop for each combination of parts that its callers use.
func runSweep() {
	done := newLabel()
	form := func(rank int, project bool) {
		row, first, left := pointer("a.Data"), counter(0), integer("a.Rows")
		for height := either(rank == 0, 8, fn.registers()/8); height > 0; height /= 2 {
			countDown(left, height, func() {
				sweepRows(row, first, height, rank, project)
				step(first, height)
			})
		}
		jump(done)
	}
	when(length("s.sum"), "==", 0, func() { form(1, false) })
	when(length("s.first.x"), "==", 0, func() { form(0, true) })
	when(length("s.second.x"), "==", 0, func() { form(1, true) })
	form(2, true)
	mark(done)
}

// sweepRows takes a group of rows together, so that they share each load of y and sum.
func sweepRows(row address, first *register, height, rank int, project bool) {
	coefficients := func(name, scale string) []*register {
		from := pointer(name).by(first)
		return collect(height, func(i int) *register { return mul(number(scale), from.at(i).broadcast()) })
	}
	var (
		x       [][]*register
		y, rows []address
	)
	for _, outer := range []string{"s.first", "s.second"}[:rank] {
		x, y = append(x, coefficients(outer+".x", "alpha")), append(y, pointer(outer+".y"))
	}
	weights := coefficients("s.weights", "beta")
	down := integer("a.Stride")
	for range height {
		rows = append(rows, row.cursor())
		row.advance(down)
	}
	sums := pointer("s.sum")
	eachVector(integer("a.Cols"), either(fn.isX86(), 1, 4), func(spans []span) {
		for _, s := range spans {
			sum := load(s.of(sums))
			right := collect(rank, func(r int) *register { return load(s.of(y[r])) })
			for i, row := range rows {
				a := load(s.of(row))
				for r := range rank {
					a = mulAdd(x[r][i], right[r], a)
				}
				if rank > 0 {
					store(s.of(row), a)
				}
				sum = mulAdd(weights[i], a, sum)
			}
			if project { // or else nothing reads the sum, and all that leads to it is dropped
				store(s.of(sums), sum)
			}
		}
	})
}

// distances keeps a tile of sums in registers while it goes down the rows.
func distances() {
	const widest = 6
	dst, top, x, weights := pointer("dst"), pointer("a.Data"), pointer("x"), pointer("weights")
	rows, down := integer("a.Rows"), integer("a.Stride")
	eachTile(integer("a.Cols"), widest, func(spans []span) {
		row, sums := top.cursor(), variables(len(spans), 0)
		countUp(rows, 1, func(i *register) {
			from, weight := x.by(i).broadcast(), weights.by(i).broadcast()
			for v, s := range spans {
				gap := sub(s.of(row), from)
				addProduct(sums[v], mul(weight, gap), gap)
			}
			row.advance(down)
		})
		for v, s := range spans {
			store(s.of(dst), sums[v])
		}
	}, func() {
		top.advance(widest * fn.lanes)
		dst.advance(widest * fn.lanes)
	})
}

// rotate carries the second row of each rotation to the next in registers.
func rotate() {
	const widest = 4
	top, down, cosines, sines, count := pointer("a.Data"), integer("a.Stride"), pointer("cos"), pointer("sin"), length("cos")
	eachTile(integer("a.Cols"), widest, func(spans []span) {
		row := top.cursor()
		carried := loadSpans(spans, row)
		countUp(count, 1, func(i *register) {
			c, s, below := cosines.by(i).broadcast(), sines.by(i).broadcast(), row.plus(down)
			for v, upper := range carried {
				lower := load(spans[v].of(below))
				store(spans[v].of(row), mulAdd(c, upper, mul(s, lower)))
				set(upper, mulSub(s, upper, mul(c, lower)))
			}
			set(row.base, below.base)
		})
		for v, s := range spans {
			store(s.of(row), carried[v])
		}
	}, func() { top.advance(widest * fn.lanes) })
}

func moveRows() {
	dst, a, cols := pointer("dst.Data"), pointer("a.Data"), integer("a.Cols")
	dstDown, aDown := integer("dst.Stride"), integer("a.Stride")
	repeat(integer("a.Rows"), func() {
		eachVector(cols, either(fn.isX86(), 1, 6), func(spans []span) {
			for _, s := range spans {
				store(s.of(dst), s.of(a))
			}
		})
		dst.advance(dstDown)
		a.advance(aDown)
	})
}

func transposeBlocks() {
	side := either(fn.lanes == 1, 1, 4)
	dstDown, aDown := integer("dst.Stride"), integer("a.Stride")
	eachSide(integer("a.Rows"), side, func(i *register) {
		rows := []address{pointer("a.Data").plus(mul(i, aDown))}
		for len(rows) < side {
			rows = append(rows, rows[len(rows)-1].plus(aDown))
		}
		column := pointer("dst.Data").plus(i)
		eachSide(integer("a.Cols"), side, func(j *register) {
			to := column.plus(mul(j, dstDown))
			if side == 1 {
				store(to, rows[0].by(j))
			}
			for pair := range side / 2 {
				// A vector of two columns, from every other row.
				gather := func(r int) *register {
					v := load(rows[r].by(j).at(2 * pair).firstElements(2))
					if fn.lanes == 2 {
						return v
					}
					return emit(instruction{op: "loadUpper", result: &register{class: vectors}, operands: []*register{v}, at: rows[r+2].by(j).at(2 * pair)})
				}
				for r := 0; r < side; r += fn.lanes {
					low, high := zip(gather(r), gather(r+1), 8)
					store(to.at(r), low)
					store(to.by(dstDown).at(r), high)
				}
				to = to.plus(dstDown).plus(dstDown)
			}
		})
	})
}

// eachSide steps through a length of at least one side. The last step is moved
// back to end on the edge, and does a little of the work again.
func eachSide(n *register, side int, body func(i *register)) {
	last := add(n, -side)
	countUp(n, side, func(i *register) {
		if side > 1 {
			setIf(i, last, i, ">", last)
		}
		body(i)
	})
}
