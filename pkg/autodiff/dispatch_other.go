//go:build !amd64

package autodiff

func (m *Machine) interpret([]instruction, int) int { return 0 }
