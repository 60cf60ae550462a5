package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

// The kernels' own packages test what they compute, at every level.
func TestTheGeneratedFilesAreCurrent(t *testing.T) {
	for _, l := range libraries {
		for name, want := range l.files() {
			if got, err := os.ReadFile(filepath.Join(l.folder, name)); !bytes.Equal(got, want) {
				t.Errorf("%s/%s is not what go generate writes (%v)", l.folder, name, err)
			}
		}
	}
}
