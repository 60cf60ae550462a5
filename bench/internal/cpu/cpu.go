// Package cpu is the clock of the benchmarks that time work in their own process.
package cpu

import "syscall"

// Seconds returns the CPU time that this process has used, in user and system mode.
func Seconds() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a wrong argument
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}
