//go:build linux

// Package shell runs the benchmarks' commands, and measures what they take.
package shell

import (
	"bytes"
	"context"
	"errors"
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

// Usage is what a piece of work took. The zero value is work not done.
type Usage struct {
	CPU, Wall time.Duration
	// Peak is the most resident bytes of any one process.
	Peak int64
}

// Shell runs commands in one folder.
type Shell struct {
	Dir string
	env []string
	// pinned keeps them to one core.
	pinned bool
}

// New returns a shell that finds programs in dir first. Its environment is ours,
// less the settings that would change what is timed or where it is sent.
func New(dir string) Shell {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "OPENBLAS_") || strings.HasPrefix(variable, "GAMUT_")
	})
	return Shell{Dir: dir, env: append(env, "PATH="+dir+":"+os.Getenv("PATH"))}
}

// With adds variables, each as NAME=VALUE.
func (s Shell) With(variables ...string) Shell {
	s.env = append(slices.Clip(s.env), variables...)
	return s
}

// OneCore keeps commands to one core.
func (s Shell) OneCore() Shell {
	s.pinned = true
	return s
}

// Run returns a command's standard output, and what it and its children took.
func (s Shell) Run(ctx context.Context, command string) ([]byte, Usage, error) {
	args := []string{"sh", "-c", command}
	if s.pinned {
		args = append([]string{"taskset", "--cpu-list", strconv.Itoa(lastCore())}, args...)
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.Dir, s.env, &stdout, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	// A child's peak starts from its parent's, so ours must be low.
	debug.FreeOSMemory()
	if err := resetPeak(os.Getpid()); err != nil {
		return nil, Usage{}, err
	}
	began := time.Now()
	if err := cmd.Run(); err != nil {
		return nil, Usage{}, fmt.Errorf("%s: %w\n%s%s", command, err, &stdout, &stderr)
	}
	state := cmd.ProcessState
	return stdout.Bytes(), Usage{state.UserTime() + state.SystemTime(), time.Since(began), state.SysUsage().(*syscall.Rusage).Maxrss << 10}, nil
}

// RunWith is [Shell.Run] for a client of the service with the process id server.
// The CPU time includes that of all our other descendants, which are the service
// and PostgreSQL, and the peak is the service's.
func (s Shell) RunWith(ctx context.Context, server int, command string) ([]byte, Usage, error) {
	before, err := descendantsCPU()
	if err = errors.Join(err, resetPeak(server)); err != nil {
		return nil, Usage{}, err
	}
	output, took, err := s.Run(ctx, command)
	if err != nil {
		return nil, Usage{}, err
	}
	after, cpuErr := descendantsCPU()
	took.CPU += after - before
	took.Peak, err = peakOf(server)
	return output, took, errors.Join(cpuErr, err)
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

// descendantsCPU returns the CPU time so far of the processes that still run under this one.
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
