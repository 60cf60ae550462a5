package apitest

import (
	"os"
	"os/exec"
	"testing"
)

// Program returns the path of the first of the named programs that is on PATH.
// With none it skips the test, or fails it if GAMUT_TEST_TOOLS is "required".
func Program(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	lack(t, names[0]+" is not on PATH")
	return ""
}

// Library is [Program] for an interpreter that must have some libraries, which
// args make it load.
func Library(t testing.TB, name string, args ...string) string {
	t.Helper()
	path := Program(t, name)
	if output, err := exec.CommandContext(t.Context(), path, args...).CombinedOutput(); err != nil {
		lack(t, name+" lacks a library: "+string(output))
	}
	return path
}

func lack(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("GAMUT_TEST_TOOLS") == "required" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}
