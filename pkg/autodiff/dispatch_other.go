//go:build !amd64

package autodiff

func (m *Machine) runArithmetic(code []instruction, n int) { m.runEach(code, n) }
