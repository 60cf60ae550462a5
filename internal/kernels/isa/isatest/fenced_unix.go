//go:build unix

package isatest

import (
	"os"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Fenced returns a copy of x that ends at a protected page, so that a kernel
// which reads or writes past the end crashes. T must hold no pointers.
//
// QEMU 7 faults there on the lanes that an AVX2 load masks out, as no processor does.
func Fenced[T any](t testing.TB, x []T) []T {
	page, size := os.Getpagesize(), len(x)*int(unsafe.Sizeof(x[0]))
	end := (size + page - 1) / page * page
	memory, err := unix.Mmap(-1, 0, end+page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(memory) }) // the process ends soon anyway
	if err := unix.Mprotect(memory[end:], unix.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	return append(unsafe.Slice((*T)(unsafe.Pointer(&memory[end-size])), len(x))[:0], x...)
}
