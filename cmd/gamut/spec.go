package main

import (
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gamut-sim/gamut/internal/folder"
	"github.com/gamut-sim/gamut/internal/terminal"
	"github.com/gamut-sim/gamut/pkg/fault"
)

// stdinName stands for standard input where a file is named.
const stdinName = "-"

// readInput reads a file that an argument names.
func readInput(cmd *cobra.Command, path string) ([]byte, error) {
	if path != stdinName {
		return folder.ReadFile(path)
	}
	// A read cannot be cancelled, so it is left behind on Ctrl-C.
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = io.ReadAll(cmd.InOrStdin())
		done <- err
	}()
	select {
	case err := <-done:
		return data, err
	case <-cmd.Context().Done():
		return nil, cmd.Context().Err()
	}
}

// specFile is the SPEC argument of a command.
type specFile struct {
	folder.Source
	path string
}

func readSpec(cmd *cobra.Command, path string) (specFile, error) {
	text, err := readInput(cmd, path)
	return specFile{folder.Source{Text: text, Base: filepath.Dir(path)}, path}, err
}

func (s specFile) name() string {
	if s.path == stdinName {
		return "the spec"
	}
	return s.path
}

// stem is the file's name without its extension.
func (s specFile) stem() string {
	base := filepath.Base(s.path)
	if stem := strings.TrimSuffix(base, filepath.Ext(base)); s.path != stdinName && strings.Trim(stem, ".") != "" {
		return stem
	}
	return "job"
}

// blame puts the spec's name above its faults, which take a line each.
func (s specFile) blame(err error) error {
	faults, ok := errors.AsType[fault.List](err)
	if !ok {
		return err
	}
	return exitf(exitRefused, "%s has %s:\n%w", s.name(), terminal.Count(len(faults), "fault"), faults)
}

func completeSpec(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return []string{"yaml", "yml", "json"}, cobra.ShellCompDirectiveFilterFileExt
}
