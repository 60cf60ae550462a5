package postgres

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// tie makes cmd shut down when we die, and hands it the open home folder.
func (a *account) tie(cmd *exec.Cmd) {
	cmd.SysProcAttr.Pdeathsig = syscall.SIGINT
	cmd.ExtraFiles = []*os.File{a.home}
}

// path names a file in the home folder as the server can reach it. Another
// user may be barred from the folders above, such as /root, and so goes through
// the descriptor that tie hands over.
func (a *account) path(name string) string {
	if a.credential == nil {
		return filepath.Join(a.home.Name(), name)
	}
	return "/proc/self/fd/3/" + name
}
