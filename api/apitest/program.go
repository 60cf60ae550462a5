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
	stop := t.Skipf
	if os.Getenv("GAMUT_TEST_TOOLS") == "required" {
		stop = t.Fatalf
	}
	stop("%s is not on PATH", names[0])
	return ""
}
