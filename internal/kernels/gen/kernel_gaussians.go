package main

// gaussianKernels take all the Gaussians of a mixture in few dimensions at once.
var gaussianKernels = []kernel{
	{name: "logGaussians", parameters: "dst, z []Row, g []float32", doc: "is [Gaussians.LogTerms].", body: logGaussians},
	{name: "addGaussianGradients", parameters: "grad, shares, z []Row, g []float32", doc: "is [Gaussians.AddGradient].", body: addGaussianGradients},
}

// stretch is some vectors of every row, which a kernel holds in registers together.
type stretch struct {
	start *register
	width int
}

func (s stretch) of(name string) address { return pointer(name).plus(s.start) }

// eachGaussian calls body for each stretch of each row of an argument, with the
// place of that Gaussian's numbers, which body must go through.
func eachGaussian(rows string, body func(s stretch, row, numbers address)) {
	width := fn.registers() / 8
	countUp(rowLength, width*fn.lanes, func(start *register) {
		s := stretch{start, width}
		row, numbers := s.of(rows), pointer("g").cursor()
		repeat(length(rows), func() {
			body(s, row, numbers)
			row.advance(rowLength)
		})
	})
}

// eachWeight calls body for each row of an argument, with the next number.
func (s stretch) eachWeight(rows string, numbers address, body func(v int, weight *register, at address)) {
	row := s.of(rows)
	repeat(length("z"), func() {
		weight := numbers.broadcast()
		for v := range s.width {
			body(v, weight, row.vector(v))
		}
		row.advance(rowLength)
		numbers.advance(1)
	})
}

// whitened returns the next coordinate of W·z + offsets.
func (s stretch) whitened(numbers address) []*register {
	y := variables(s.width, numbers.broadcast())
	numbers.advance(1)
	s.eachWeight("z", numbers, func(v int, weight *register, z address) { addProduct(y[v], weight, z) })
	return y
}

func logGaussians() {
	eachGaussian("dst", func(s stretch, dst, numbers address) {
		squares := variables(s.width, 0)
		repeat(length("z"), func() {
			for v, y := range s.whitened(numbers) {
				addProduct(squares[v], y, y)
			}
		})
		peak := numbers.broadcast()
		numbers.advance(1)
		for v, sum := range squares {
			store(dst.vector(v), mulAdd(sum, -0.5, peak))
		}
	})
}

func addGaussianGradients() {
	eachGaussian("shares", func(s stretch, share, numbers address) {
		repeat(length("z"), func() {
			weights := numbers.at(1).cursor()
			y := s.whitened(numbers)
			for v := range y {
				y[v] = mul(y[v], share.vector(v))
			}
			s.eachWeight("grad", weights, func(v int, weight *register, grad address) { store(grad, mulAdd(weight, y[v], grad)) })
		})
		numbers.advance(1)
	})
}
