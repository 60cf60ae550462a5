//go:build unix && !linux

package external

import "syscall"

// dieWithParent can do nothing here: the program ends when it next uses a pipe.
func dieWithParent(*syscall.SysProcAttr) {}
