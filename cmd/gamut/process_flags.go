package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/gamut-sim/gamut/internal/clock"
	"github.com/gamut-sim/gamut/internal/store"
)

// flagsFromEnvironment gives each flag that was not set the value of its
// variable: GAMUT_MAX_BODY for --max-body.
func flagsFromEnvironment(cmd *cobra.Command, _ []string) (err error) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		name := "GAMUT_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if value := os.Getenv(name); value != "" && !flag.Changed {
			if refusal := flag.Value.Set(value); refusal != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", name, refusal))
			}
		}
	})
	return err
}

const environmentHelp = "Every flag can also be set by a variable: GAMUT_LOG_LEVEL for --log-level."

// databaseFlags say where the database is. The URL is no flag, as other users
// of a machine can read a process's arguments.
type databaseFlags struct{ urlFile, passwordFile string }

func (d *databaseFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&d.urlFile, "database-url-file", "", "a `file` that holds the database's URL, in place of DATABASE_URL")
	flags.StringVar(&d.passwordFile, "database-password-file", "", "a `file` that holds the database's password")
}

// url is empty if no database was named.
func (d *databaseFlags) url() (string, error) {
	url, err := readSecret(d.urlFile)
	return cmp.Or(url, os.Getenv("DATABASE_URL")), err
}

// open waits for the database, which may be starting at the same time. It calls
// waiting after each attempt that fails.
func (d *databaseFlags) open(ctx context.Context, url string, log *slog.Logger, waiting func()) (*store.Store, error) {
	password, err := readSecret(d.passwordFile)
	if err != nil {
		return nil, err
	}
	for {
		s, err := store.Open(ctx, url, password, log)
		if !store.Unavailable(err) || store.Misconfigured(err) {
			return s, err
		}
		log.Warn("waiting for the database", "error", err)
		waiting()
		if !clock.Pause(ctx, time.Second) {
			return nil, err
		}
	}
}

func readSecret(file string) (string, error) {
	if file == "" {
		return "", nil
	}
	data, err := os.ReadFile(file)
	secret := strings.TrimRight(strings.TrimPrefix(string(data), "\uFEFF"), "\r\n")
	if err == nil && secret == "" {
		err = fmt.Errorf("%s is empty", file)
	}
	return secret, err
}

// dataFlag names the folder of the private PostgreSQL.
func dataFlag(flags *pflag.FlagSet, dir *string) {
	base, _ := os.UserConfigDir() // with no home, the folder is in the working one
	if runtime.GOOS == "linux" {
		home, _ := os.UserHomeDir()
		base = cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share"))
	}
	flags.StringVar(dir, "data", filepath.Join(base, "gamut"), "the `folder` of the private PostgreSQL, used when no database is named")
}

type logFlags struct{ level, format string }

func (l *logFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&l.level, "log-level", "info", "debug (with every request), info, warn or error")
	flags.StringVar(&l.format, "log-format", "auto", "text or json; auto is text on a terminal")
}

func (l *logFlags) logger() (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(l.level)) != nil {
		return nil, errors.New("--log-level must be debug, info, warn or error")
	}
	options := &slog.HandlerOptions{Level: level}
	switch {
	case l.format == "text", l.format == "auto" && term.IsTerminal(int(os.Stderr.Fd())):
		return slog.New(slog.NewTextHandler(os.Stderr, options)), nil
	case l.format == "json", l.format == "auto":
		return slog.New(slog.NewJSONHandler(os.Stderr, options)), nil
	}
	return nil, errors.New("--log-format must be auto, text or json")
}
