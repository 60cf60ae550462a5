//go:build !amd64

package linalg

func (s *strip) multiply(alpha, beta float64) { s.multiplyGo(alpha, beta) }

func (s *strip) substitute() { s.substituteGo() }

func (s *strip) factor() { s.factorGo() }

func (s *sweep) run(a Matrix) { s.runGo(a) }

func distances(dst []float64, a Matrix, x, weights []float64) { distancesGo(dst, a, x, weights) }

func decay(dst, x []float64, scale float64) { decayGo(dst, x, scale) }

func rotate(a Matrix, cos, sin []float64) { rotateGo(a, cos, sin) }

func move(dst, a Matrix) { moveGo(dst, a) }

func transpose(dst, a Matrix) { transposeGo(dst, a) }
