//go:build unix && !linux

package postgres

import (
	"os/exec"
	"path/filepath"
)

// tie has no means here to end cmd with us: the next start stops a leftover.
func (a *account) tie(*exec.Cmd) {}

func (a *account) path(name string) string { return filepath.Join(a.home.Name(), name) }
