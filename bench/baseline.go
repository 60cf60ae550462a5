//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/gamut-sim/gamut/bench/internal/shell"
)

// installBaselines builds the environments that the rows need and that were not
// named. Without micromamba their baselines are skipped.
func (b *bench) installBaselines(ctx context.Context, chosen []row) error {
	_, noInstaller := exec.LookPath("micromamba")
	for _, r := range chosen {
		if r.peer == nil || *b.pythons[r.peer.env] != "" || r.peer.long && !b.long || b.lacksData(r) {
			continue
		}
		folder := filepath.Join(".tools", string(r.peer.env))
		if noInstaller == nil {
			install := exec.CommandContext(ctx, "make", "--silent", filepath.Join(folder, "installed"))
			install.Stdout, install.Stderr = os.Stderr, os.Stderr
			if err := install.Run(); err != nil {
				return fmt.Errorf("installing %s: %w", folder, err)
			}
		}
		if python := filepath.Join(folder, "bin", "python"); exists(python) {
			*b.pythons[r.peer.env] = python
		}
	}
	return nil
}

// baseline runs a row's peer, and compares what both sides found.
func (b *bench) baseline(ctx context.Context, sh shell.Shell, r row, found *result) error {
	p := r.peer
	python, err := filepath.Abs(*b.pythons[p.env])
	switch {
	case err != nil:
		return err
	case p.long && !b.long:
		found.note("baseline skipped without -long")
		return nil
	case *b.pythons[p.env] == "":
		found.note("baseline skipped: no micromamba, and no -%s-python", p.env)
		return nil
	}
	sh = sh.With("PYTHON=" + python).With(fmt.Sprint("TWICE=", 2*found.oneCore.CPU.Seconds()))
	output, took, err := sh.OneCore().Run(ctx, `"$PYTHON" peers/`+p.args)
	if err != nil {
		return err
	}
	var (
		fields map[string]any
		theirs design
	)
	if err := errors.Join(json.Unmarshal(output, &fields), json.Unmarshal(output, &theirs)); err != nil {
		return err
	}
	if p.seconds != "" {
		seconds, ok := fields[p.seconds].(float64)
		if !ok {
			return fmt.Errorf("the baseline printed no %s", p.seconds)
		}
		if p.runs > 0 {
			seconds = float64(p.runs) / seconds
		}
		found.peerWork = time.Duration(seconds * float64(time.Second))
	}
	if p.once {
		found.peerProcess = took.CPU
	}
	switch {
	case r.matched != "":
		return match(ctx, sh, r.matched, found)
	case r.compare != nil:
		comparison, err := r.compare(sh.Dir, output)
		found.note("%s", comparison)
		return err
	}
	return compareDesigns(*p, theirs, found)
}

// compareDesigns checks that Gamut's design is as good as a baseline's.
func compareDesigns(p peer, theirs design, found *result) error {
	ours := found.design
	if ours.LogDet == nil || theirs.LogDet == nil {
		return nil
	}
	if p.seconds == "" {
		found.note("logdet %.4f; baseline %.4f in twice the time", *ours.LogDet, *theirs.LogDet)
	} else if difference := *ours.LogDet - *theirs.LogDet; max(difference, -difference) > 1e-5 {
		found.note("logdet %.4f; baseline %.4f", *ours.LogDet, *theirs.LogDet)
	}
	if theirs.Proved && !ours.Proved {
		return errors.New("only the baseline proved its design")
	}
	return nil
}

// match has bench/cvodes repeat the runs that the baseline has saved.
func match(ctx context.Context, sh shell.Shell, args string, found *result) error {
	if output, err := exec.CommandContext(ctx, "go", "build", "-o", sh.Dir, "./bench/cvodes").CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	output, took, err := sh.OneCore().Run(ctx, "./cvodes "+args)
	if err != nil {
		return err
	}
	var timings struct {
		BaselineError    float64
		Matched, Default struct {
			Tolerance, Error float64
			CPU              time.Duration
		}
	}
	err = json.Unmarshal(output, &timings)
	found.oneCore = shell.Usage{CPU: timings.Matched.CPU, Peak: took.Peak}
	found.note("error %.0e at a tolerance of %.0e; baseline %.0e; at the default %.0e, %s", timings.Matched.Error, timings.Matched.Tolerance,
		timings.BaselineError, timings.Default.Error, ratio(found.peerWork, timings.Default.CPU))
	return err
}
