package external

import "syscall"

// dieWithParent ends the program if Gamut is killed outright.
func dieWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }
