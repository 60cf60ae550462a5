package linalg

// UpdateGemv subtracts x₀·y₀ᵀ + x₁·y₁ᵀ from A, and then Aᵀ·weights from sum, in
// one pass over A.
func UpdateGemv(a Matrix, x, y [2][]float64, weights, sum []float64) {
	a.mustBe(NoTrans, len(weights), len(sum))
	for r := range x {
		a.mustBe(NoTrans, len(x[r]), len(y[r]))
	}
	s := sweep{-1, -1, outer{x[0], y[0]}, outer{x[1], y[1]}, weights, sum}
	s.over(a)
}
