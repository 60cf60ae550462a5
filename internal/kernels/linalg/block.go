package linalg

import "math"

// CholeskyBlock replaces the lower triangle of a row-major block by its Cholesky
// factor, and returns its log-determinant: −∞ if it is not positive definite.
// Prefer it to [Cholesky] for a few rows, which do not repay the vector kernels.
func CholeskyBlock(block []float64, width int) float64 {
	logDet, product := 0.0, 1.0
	for i := range width {
		row := block[i*width:][:i+1]
		for j := range row {
			above := block[j*width:][:j+1]
			sum := row[j]
			for k, x := range above[:j] {
				sum -= x * row[k]
			}
			switch {
			case j < i:
				row[j] = sum / above[j]
			case sum > 0:
				row[j] = math.Sqrt(sum)
				product *= sum
			default:
				return math.Inf(-1)
			}
		}
		if product < 1e-100 || product > 1e100 {
			logDet, product = logDet+math.Log(product), 1
		}
	}
	return logDet + math.Log(product)
}
