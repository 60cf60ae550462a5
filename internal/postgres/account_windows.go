package postgres

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// account is the user that the server runs as, which on Windows is ours.
type account struct{ home string }

func newAccount(home string) (*account, error) { return &account{home}, nil }

func (a *account) path(name string) string { return filepath.Join(a.home, name) }

// socketFolder makes a folder within the user's profile, which is private.
func (a *account) socketFolder() (string, error) { return os.MkdirTemp("", "gamut-") }

// adopt keeps Ctrl-C from stopping the database before the workers have saved
// their jobs.
func (a *account) adopt(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func (a *account) close() error { return nil }
