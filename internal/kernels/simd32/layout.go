package simd32

// Lanes is the number of points in a tile.
const Lanes = 64

// Row is one feature of a tile of points.
type Row [Lanes]float32

// Affine holds the shift and the raw scale of an affine map.
type Affine [2]Row

// Bin describes, for each point, the bin of a spline in which it lies.
type Bin [9]Row

// Product is a matrix product with the steps that follow one in a network
// fused into it. For each output row o,
//
//	v = Bias[o] + Σ_i Weights[o·OutStride + i·InStride] · In[i]
//	v = 0 in the lanes where Gate[o] is not positive
//	v += Add[o]
//	Out[o], Rectified[o] = v, max(v, 0)
//
// A step whose slice is nil is left out. Out or Rectified, or both, must be
// set; Add may be the same rows as Out.
type Product struct {
	Weights             []float32
	OutStride, InStride int
	Bias                []float32
	In, Gate, Add       []Row
	Out, Rectified      []Row
}
