//go:build linux

package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// usage is what a piece of work took. The zero value is work not done.
type usage struct {
	cpu, wall time.Duration
	// peak is the most resident bytes of any one process.
	peak int64
}

// shell runs commands in one folder.
type shell struct {
	dir string
	env []string
	// pinned keeps them to one core.
	pinned bool
}

func (s shell) with(variable string) shell {
	s.env = append(slices.Clip(s.env), variable)
	return s
}

func (s shell) oneCore() shell {
	s.pinned = true
	return s
}

// run returns a command's standard output, and what it and its children took.
func (s shell) run(ctx context.Context, command string) ([]byte, usage, error) {
	args := []string{"sh", "-c", command}
	if s.pinned {
		args = append([]string{"taskset", "--cpu-list", strconv.Itoa(lastCore())}, args...)
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.dir, s.env, &stdout, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	// A child's peak starts from its parent's, so ours must be low.
	debug.FreeOSMemory()
	if err := resetPeak(os.Getpid()); err != nil {
		return nil, usage{}, err
	}
	began := time.Now()
	if err := cmd.Run(); err != nil {
		return nil, usage{}, fmt.Errorf("%s: %w\n%s%s", command, err, &stdout, &stderr)
	}
	state := cmd.ProcessState
	return stdout.Bytes(), usage{state.UserTime() + state.SystemTime(), time.Since(began), state.SysUsage().(*syscall.Rusage).Maxrss << 10}, nil
}

func lastCore() int {
	var allowed unix.CPUSet
	_ = unix.SchedGetaffinity(0, &allowed) // it cannot fail for this process
	last := 0
	for core, left := 0, allowed.Count(); left > 0; core++ {
		if allowed.IsSet(core) {
			last, left = core, left-1
		}
	}
	return last
}

func resetPeak(pid int) error {
	return os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", pid), []byte("5"), 0)
}

func peakOf(pid int) (int64, error) {
	p, err := procfs.NewProc(pid)
	if err != nil {
		return 0, err
	}
	status, err := p.NewStatus()
	return int64(status.VmHWM), err
}

// descendantsCPU returns the CPU time so far of the processes that still run
// under this one: the service and PostgreSQL.
func descendantsCPU() (time.Duration, error) {
	all, err := procfs.AllProcs()
	children := map[int][]procfs.ProcStat{}
	for _, p := range all {
		if stat, err := p.Stat(); err == nil { // or else it has just ended
			children[stat.PPID] = append(children[stat.PPID], stat)
		}
	}
	var total time.Duration
	for queue := children[os.Getpid()]; len(queue) > 0; queue = append(queue[1:], children[queue[0].PID]...) {
		// This is clock_getcpuclockid's clock, which is finer than the ticks in /proc.
		var own unix.Timespec
		if unix.ClockGettime(int32(^queue[0].PID<<3|2), &own) == nil {
			total += time.Duration(own.Nano()) + time.Duration(queue[0].CUTime+queue[0].CSTime)*10*time.Millisecond
		}
	}
	return total, err
}

// cleanEnvironment is ours, less the settings that would change what is timed
// or where it is sent.
func cleanEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "OPENBLAS_") || strings.HasPrefix(variable, "GAMUT_")
	})
}
