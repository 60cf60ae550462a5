package main

// denseKernels are the matrix products of the flow's networks.
var denseKernels = []kernel{
	{name: "product", parameters: "p *Product, outputs int", doc: "is [Product.Run].", body: product},
	{name: "addDots", parameters: "dst []float32, stride int, a, b []Row", doc: "is [AddDots].", body: addDots},
}

// product keeps the sums of up to four output rows in registers, a strip of a
// few vectors at a time. The sums then fill half of the registers.
func product() {
	first, left, width := counter(0), integer("outputs"), fn.registers()/8
	for rows := 4; rows > 0; rows-- {
		countDown(left, rows, func() {
			countUp(rowLength, width*fn.lanes, func(start *register) {
				concludeProduct(productSums(rows, width, first, start), add(shiftLeft(first, rowShift), start))
			})
			step(first, rows)
		})
	}
}

// productSums returns the bias plus every input times its weight, for a strip
// that starts at some output row and lane.
func productSums(rows, width int, first, start *register) (sums [][]*register) {
	down := integer("p.OutStride")
	weights := []address{pointer("p.Weights").plus(mul(first, down))}
	for o := range rows {
		sums, weights = append(sums, variables(width, 0)), append(weights, weights[o].plus(down))
	}
	when(length("p.Bias"), ">", 0, func() {
		bias := pointer("p.Bias").by(first)
		for o := range sums {
			for _, sum := range sums[o] {
				set(sum, bias.at(o).broadcast())
			}
		}
	})
	in, offset, across := pointer("p.In").plus(start), counter(0), integer("p.InStride")
	repeat(length("p.In"), func() {
		inputs := in.vectors(width)
		for o := range sums {
			weight := weights[o].by(offset).broadcast()
			for v, input := range inputs {
				addProduct(sums[o][v], weight, input)
			}
		}
		in.advance(rowLength)
		step(offset, across)
	})
	return sums
}

// concludeProduct takes the sums through the optional steps, and stores them.
func concludeProduct(sums [][]*register, offset *register) {
	optional := func(field string, use func(sum *register, at address)) {
		when(length("p."+field), ">", 0, func() {
			start := pointer("p." + field).plus(offset)
			for o := range sums {
				for v, sum := range sums[o] {
					use(sum, start.at(o*rowLength).vector(v))
				}
			}
		})
	}
	optional("Gate", func(sum *register, at address) { set(sum, ifLess(0, at, sum, 0)) })
	optional("Add", func(sum *register, at address) { set(sum, add(sum, at)) })
	optional("Out", func(sum *register, at address) { store(at, sum) })
	optional("Rectified", func(sum *register, at address) { store(at, larger(0, sum)) })
}

// addDots works in blocks of up to four rows of a by four of b.
func addDots() {
	a, top, stride, rowsLeft := pointer("a"), pointer("dst"), integer("stride"), length("a")
	sides := func(most int) []int { return either(fn.lanes == 1, []int{1}, []int{most, 1}) }
	for _, rows := range sides(fn.registers() / 8) {
		countDown(rowsLeft, rows, func() {
			b, dst, columnsLeft := pointer("b"), top.cursor(), length("b")
			for _, columns := range sides(4) {
				countDown(columnsLeft, columns, func() {
					dots{a, b, rows, columns}.addTo(dst.cursor(), stride)
					b.advance(columns * rowLength)
					dst.advance(columns)
				})
			}
			a.advance(rows * rowLength)
			for range rows {
				top.advance(stride)
			}
		})
	}
}

// dots is a block of dot products. Each has 16 partial sums, whatever the width of
// the registers. They are folded by halves in fours, and then the fours by halves.
type dots struct {
	a, b          address
	rows, columns int
}

func (d dots) addTo(dst address, stride *register) {
	for _, four := range d.fours(0, max(4, fn.lanes)) {
		totals := fold([]*register{four}, 4, add)
		if d.columns == 4 {
			increase(dst.firstElements(4), totals)
			dst.advance(stride)
			continue
		}
		for i := range d.rows {
			increase(dst.firstElements(1), lane(totals, i))
			dst.advance(stride)
		}
	}
}

// fours adds up the vectors of partial sums at start, start + gap, and so on. Each
// 16 bytes of a result hold the shares of four dot products.
func (d dots) fours(start, gap int) (all []*register) {
	if gap < 16 {
		all = d.fours(start, 2*gap)
		for i, other := range d.fours(start+gap, 2*gap) {
			all[i] = add(all[i], other)
		}
		return all
	}
	if fn.lanes == 1 {
		one := func(i int) *register { return d.partialSums(start + i)[0] }
		return []*register{add(add(one(0), one(2)), add(one(1), one(3)))}
	}
	sums := d.partialSums(start)
	halve := func(a, b *register, bytes int) *register { return add(zip(a, b, bytes)) }
	for i := 0; i < len(sums); i += 4 {
		sum := func(k int) *register { return sums[min(i+k, len(sums)-1)] }
		all = append(all, halve(halve(sum(0), sum(1), 4), halve(sum(2), sum(3), 4), 8))
	}
	return all
}

// partialSums multiplies a vector from every 16 lanes, from start on.
func (d dots) partialSums(start int) []*register {
	sums := make([]*register, d.rows*d.columns)
	for at := start; at < rowLength; at += 16 {
		left := collect(d.rows, func(i int) *register { return load(d.a.at(i*rowLength + at)) })
		for j := range d.columns {
			right := load(d.b.at(j*rowLength + at))
			for i := range left {
				if sum := &sums[i*d.columns+j]; at == start {
					*sum = mul(right, left[i])
				} else {
					*sum = mulAdd(right, left[i], *sum)
				}
			}
		}
	}
	return sums
}
