// Package linalg is dense linear algebra on row-major matrices: products,
// Cholesky factors, triangular solves and symmetric eigenproblems.
//
// It serves two kinds of caller. Branch and bound makes millions of calls on
// matrices of a hundred rows or fewer, which go straight to the register
// kernels, on one core and without allocating. Gaussian processes bring
// thousands of rows, which are halved until nearly all the work is a product,
// cut to fit the caches and shared among the cores.
//
// Results go into the caller's storage, and have the same bits on every
// processor and any number of cores. Shapes that do not agree panic.
package linalg
