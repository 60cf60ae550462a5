package numeric

// BarzilaiBorwein returns the length of the next step up a gradient,
//
//	Σ metric·move² / Σ move·(before − after),
//
// from the last move and the gradients before and after it. A nil metric is all
// ones. ok is false if the function was not concave along the move.
func BarzilaiBorwein(move, before, after, metric []float64) (step float64, ok bool) {
	var length, curvature float64
	for j, m := range move {
		if metric == nil {
			length += m * m
		} else {
			length += m * m * metric[j]
		}
		curvature += m * (before[j] - after[j])
	}
	return length / curvature, curvature > 0
}
