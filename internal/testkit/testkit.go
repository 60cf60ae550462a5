// Package testkit holds what the tests of several packages share.
package testkit

import (
	"flag"
	"math"
	"os"
	"path/filepath"
	"testing"
)

var long = flag.Bool("long", false, "run the long studies too, and the full form of each test that has a quick one")

// Long reports whether the flag -long was given.
func Long() bool { return *long }

// Size returns the size of a test's quick form, or with -long that of its full one.
func Size[T any](quick, full T) T {
	if Long() {
		return full
	}
	return quick
}

// Study skips a test unless -long was given.
func Study(t testing.TB) {
	t.Helper()
	if !Long() {
		t.Skip("this is a long study: pass -long")
	}
}

// Must returns value, and panics on an error in what a test only sets up.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Near fails the test unless got is within tolerance of want. NaN is near nothing.
func Near(t testing.TB, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.10g, want %.10g ± %g", what, got, want, tolerance)
	}
}

// Data returns a published data set from the folder that GAMUT_TEST_DATA names,
// and skips the test if there is no such variable.
func Data(t testing.TB, name string) []byte {
	t.Helper()
	folder := os.Getenv("GAMUT_TEST_DATA")
	if folder == "" {
		t.Skip("GAMUT_TEST_DATA is not set")
	}
	data, err := os.ReadFile(filepath.Join(folder, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Check ends the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// SkipIfShort leaves a test out under -short, which is for processors that are emulated.
func SkipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow for -short")
	}
}
