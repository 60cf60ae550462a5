package equations

import (
	"iter"
	"math/big"
	"math/bits"
	"slices"
)

// maxFactorWork bounds the products in one factorisation. It allows a dense system
// of 180 states, and a square grid of 2,000.
const maxFactorWork = 2_000_000

// ordering is the symbolic analysis of a sparse matrix. It is made once for a model.
type ordering struct {
	// pivots lists the rows in the order of their elimination. It is nil if that
	// would take more than maxFactorWork.
	pivots []int
	// work counts the products of a factorisation, and entries those of a solve.
	work, entries int
}

// newOrdering chooses diagonal pivots by Markowitz's rule (1957): next comes the
// one that takes the fewest products. It overwrites the rows.
func newOrdering(rows []*big.Int) (o ordering) {
	n := len(rows)
	columns := make([]*big.Int, n)
	for j := range columns {
		columns[j] = new(big.Int)
	}
	for i, row := range rows {
		for j := range members(row.SetBit(row, i, 0)) {
			columns[j].SetBit(columns[j], i, 1)
		}
	}
	products, left := make([]int, n), count(0, n)
	recount := func(i int) { products[i] = size(rows[i]) * size(columns[i]) }
	for i := range n {
		recount(i)
	}
	for len(left) > 0 {
		k := slices.MinFunc(left, func(i, j int) int { return products[i] - products[j] })
		left = slices.DeleteFunc(left, func(i int) bool { return i == k })
		o.pivots, o.entries = append(o.pivots, k), o.entries+1+size(rows[k])+size(columns[k])
		if o.work += products[k]; o.work > maxFactorWork {
			return ordering{}
		}
		fill := func(sets []*big.Int, touched *big.Int) {
			for i := range members(touched) {
				set := sets[i].Or(sets[i], sets[k])
				set.SetBit(set, k, 0).SetBit(set, i, 0)
				recount(i)
			}
		}
		fill(rows, columns[k])
		fill(columns, rows[k])
	}
	return o
}

func members(set *big.Int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range set.Bits() {
			for ; word != 0; word &= word - 1 {
				if !yield(i*bits.UintSize + bits.TrailingZeros(uint(word))) {
					return
				}
			}
		}
	}
}

func size(set *big.Int) (n int) {
	for _, word := range set.Bits() {
		n += bits.OnesCount(uint(word))
	}
	return n
}
