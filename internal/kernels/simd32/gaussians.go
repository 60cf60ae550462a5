package simd32

// Gaussians lists some Gaussians in d dimensions, each of whose terms is
// exp(peak − ½ |W·z + offsets|²). For each it has d rows of an offset and then d
// numbers of W, and last the peak. W is full, so this suits a small d.
type Gaussians []float32

// GaussianLength returns how many numbers each of some [Gaussians] has.
func GaussianLength(dim int) int { return dim*(1+dim) + 1 }

// LogTerms sets each row of dst to the logarithm of one Gaussian's term.
func (g Gaussians) LogTerms(dst, z []Row) {
	_ = g[len(dst)*GaussianLength(len(z)):]
	logGaussians(dst, z, g)
}

// AddGradient adds to grad the sum over the Gaussians of share·Wᵀ(W·z + offsets).
func (g Gaussians) AddGradient(grad, shares, z []Row) {
	_, _ = g[len(shares)*GaussianLength(len(z)):], grad[len(z):]
	addGaussianGradients(grad, shares, z, g)
}
