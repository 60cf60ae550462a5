//go:build unix

package postgres

import (
	"errors"
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"syscall"
)

// account is the user that the server runs as: ours, or, as PostgreSQL refuses
// to run as root, an unprivileged one.
type account struct {
	home       *os.File
	credential *syscall.Credential // nil for our own user
}

// newAccount picks the user and gives it the folder home.
func newAccount(home string) (*account, error) {
	folder, err := os.Open(home)
	if err != nil {
		return nil, err
	}
	a := &account{home: folder}
	if os.Geteuid() != 0 {
		return a, nil
	}
	if a.credential, err = unprivileged(folder); err == nil {
		err = a.give(home)
	}
	return a, err
}

// unprivileged returns the folder's owner, unless that is still root.
func unprivileged(folder *os.File) (*syscall.Credential, error) {
	info, err := folder.Stat()
	if err != nil {
		return nil, err
	}
	if owner := info.Sys().(*syscall.Stat_t); owner.Uid != 0 {
		return &syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}, nil
	}
	for _, name := range []string{"postgres", "nobody"} {
		if u, err := user.Lookup(name); err == nil {
			uid, uidErr := strconv.Atoi(u.Uid)
			gid, gidErr := strconv.Atoi(u.Gid)
			return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr)
		}
	}
	return nil, errors.New("PostgreSQL will not run as root, and there is no user postgres or nobody to run it as")
}

func (a *account) give(path string) error {
	if a.credential == nil {
		return nil
	}
	return os.Chown(path, int(a.credential.Uid), int(a.credential.Gid))
}

// socketParent is short, as a socket's path is limited to about 100 bytes.
var socketParent = "/tmp"

// socketFolder makes a private folder.
func (a *account) socketFolder() (string, error) {
	folder, err := os.MkdirTemp(socketParent, "gamut-")
	if err != nil {
		return "", err
	}
	return folder, a.give(folder)
}

// adopt makes cmd run as the account, outside our process group: Ctrl-C must
// not stop the database before the workers have saved their jobs.
func (a *account) adopt(cmd *exec.Cmd) {
	cmd.Dir = "/"
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: a.credential, Setpgid: true}
	a.tie(cmd)
}

func (a *account) close() error {
	if a == nil {
		return nil
	}
	return a.home.Close()
}
