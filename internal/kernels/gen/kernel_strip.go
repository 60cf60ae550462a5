package main

// stripKernels work on a linalg.strip, a tile of C at a time.
var stripKernels = []kernel{{
	name: "multiplyStrip", parameters: "s *strip, alpha, beta float64", body: multiplyStrip,
	doc: "sets C = α·A·B + β·C. With β = 0, C is not read.",
}, {
	name: "substituteStrip", parameters: "s *strip", body: substituteStrip,
	doc: `is a step of forward substitution. C lies just below B, which
is solved already, and A goes on to the diagonal: C becomes T⁻¹·(C − A·B),
where T is the triangle that follows A.`,
}, {
	name: "factorStrip", parameters: "s *strip", body: factorStrip,
	doc: `replaces the square C, which lies just below B = Aᵀ, by the upper
Cholesky factor of C − A·B, with rubbish below the diagonal. A pivot that is
not positive is left on the diagonal.`,
}}

// tile is a piece of C held in registers.
type tile struct {
	sums  [][]*register
	spans []span
	b, c  address
}

func corner(matrix string) address {
	return pointer("s." + matrix + ".data").plus(integer("s." + matrix + ".at"))
}

// eachTileOfStrip runs body on each tile of so many columns.
func eachTileOfStrip(cols int, body func(tile)) {
	rows, _ := fn.level.Tile()
	b, c := corner("b"), corner("c")
	eachTile(integer("s.cols"), cols/fn.lanes, func(spans []span) {
		body(tile{make([][]*register, rows), spans, b, c})
	}, func() {
		c.advance(cols)
		b.advance(integer("s.bPanel"))
	})
}

// rowsOf calls body with each of a tile's rows of A or C, from the first. A
// short strip repeats its last row, so that nothing beyond it is read.
func (t tile) rowsOf(matrix string, row address, body func(i int, row address)) {
	rows, down := integer("s.rows"), integer("s."+matrix+".down")
	for i := range t.sums {
		if i > 0 {
			next := row.plus(down)
			setIf(next.base, row.base, rows, "<=", i)
			row = next
		}
		body(i, row)
	}
}

// start gives each sum its first value, from its place in C.
func (t tile) start(from func(address) value) {
	t.rowsOf("c", t.c, func(i int, row address) {
		for _, s := range t.spans {
			t.sums[i] = append(t.sums[i], variable(from(s.of(row))))
		}
	})
}

func fromMemory(at address) value { return at }

// accumulate takes A·B into the sums. It returns each row of A at the column where it stopped.
func (t tile) accumulate(take func(sum *register, a, b value)) (a []address) {
	offset := counter(0)
	t.rowsOf("a", corner("a"), func(_ int, row address) { a = append(a, row.by(offset)) })
	across, b, down := integer("s.a.across"), t.b.cursor(), integer("s.b.down")
	repeat(integer("s.depth"), func() {
		right := loadSpans(t.spans, b)
		for i, sums := range t.sums {
			left := a[i].broadcast()
			for v, sum := range sums {
				take(sum, left, right[v])
			}
		}
		step(offset, across)
		b.advance(down)
	})
	return a
}

// finish calls body on each row of C that the strip really has.
func (t tile) finish(body func(i int, row address)) {
	done := newLabel()
	row, down, rows := t.c.cursor(), integer("s.c.down"), integer("s.rows")
	for i := range t.sums {
		jumpIf(rows, "<=", i, done)
		body(i, row)
		row.advance(down)
	}
	mark(done)
}

func multiplyStrip() {
	_, cols := fn.level.Tile()
	eachTileOfStrip(cols, func(t tile) {
		t.start(func(at address) value {
			at.within(nil).at(fn.lanes - 1).prefetch()
			return 0
		})
		t.accumulate(addProduct)

		conclude := func(formula func(sum *register, c address) value) {
			t.finish(func(i int, row address) {
				for v, s := range t.spans {
					store(s.of(row), formula(t.sums[i][v], s.of(row)))
				}
			})
		}
		alpha, beta, done := variable(number("alpha")), variable(number("beta")), newLabel()
		when(maskBits(compare(beta, "==", 0)), "==", 0, func() {
			conclude(func(sum *register, c address) value { return mulAdd(alpha, sum, mul(beta, c)) })
			jump(done)
		})
		conclude(func(sum *register, _ address) value { return mul(alpha, sum) })
		mark(done)
	})
}

func substituteStrip() {
	_, cols := fn.level.Tile()
	eachTileOfStrip(cols, func(t tile) {
		t.start(fromMemory)
		a := t.accumulate(subProduct)
		t.finish(func(i int, row address) {
			inverse := div(1, a[i].broadcast())
			for v, sum := range t.sums[i] {
				set(sum, mul(sum, inverse))
				store(t.spans[v].of(row), sum)
			}
			for below := i + 1; below < len(t.sums); below++ {
				left := a[below].broadcast()
				for v, solved := range t.sums[i] {
					subProduct(t.sums[below][v], left, solved)
				}
			}
			step(a[i].index, integer("s.a.across"))
		})
	})
}

func factorStrip() {
	rows, _ := fn.level.Tile()
	column := func(row []*register, j int) *register { return lane(row[j/fn.lanes], j%fn.lanes) }
	eachTileOfStrip(rows, func(t tile) {
		t.sums = t.sums[:len(t.spans)*fn.lanes]
		t.start(fromMemory)
		t.accumulate(subProduct)
		t.finish(func(i int, row address) {
			pivot := column(t.sums[i], i)
			root := sqrt(pivot)
			inverse := div(1, root)
			var solved []*register
			for v, s := range t.spans {
				solved = append(solved, mul(t.sums[i][v], inverse))
				store(s.of(row), solved[v])
			}
			store(row.at(i).firstElements(1), ifLess(0, pivot, root, pivot))
			for below := i + 1; below < len(t.sums); below++ {
				left := column(solved, below)
				for v, sum := range t.sums[below] {
					subProduct(sum, left, solved[v])
				}
			}
		})
	})
}
