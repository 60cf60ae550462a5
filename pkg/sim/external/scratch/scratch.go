// Package scratch notices the files that programs work with: those that are
// written and then read back, and the folders that are made.
package scratch

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Monitor follows some folders. It cannot tell which process uses a file.
type Monitor interface {
	// Used returns the paths that have been used since it was last called.
	Used() []string
	// Exact reports whether Used is cheap, and leaves out files that are only
	// written, such as logs.
	Exact() bool
	Close()
}

// Area is where a monitor looks. Its paths are absolute.
type Area struct {
	// Tree is followed with the folders within it, and Folders without.
	Tree    string
	Folders []string
	// Skip lists the folders that are left out.
	Skip []string
}

// mostFolders bounds the search of a tree, which may be a whole home folder.
const mostFolders = 1000

// Follow starts a monitor.
func Follow(a Area) Monitor {
	if m := newInotify(a); m != nil {
		return m
	}
	return newPoller(a)
}

// skips reports whether a folder is a tool's own, or was asked to be left out.
func (a Area) skips(folder string) bool {
	name := filepath.Base(folder)
	return strings.HasPrefix(name, ".") || name == "__pycache__" || slices.Contains(a.Skip, folder)
}

// list returns the area's folders, of the tree those nearest its top.
func (a Area) list() []string {
	folders := []string{a.Tree}
	for i := 0; i < len(folders); i++ {
		entries, _ := os.ReadDir(folders[i]) // what we cannot read, the program cannot either
		for _, entry := range entries {
			if path := filepath.Join(folders[i], entry.Name()); entry.IsDir() && !a.skips(path) && len(folders) < mostFolders {
				folders = append(folders, path)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(append(folders, a.Folders...))))
}
