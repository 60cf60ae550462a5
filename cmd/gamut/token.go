package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"github.com/gamut-sim/gamut/internal/postgres"
	"github.com/gamut-sim/gamut/internal/store"
)

type tokenOptions struct {
	database databaseFlags
	data     string
	json     bool
}

func tokenCommand() *cobra.Command {
	var o tokenOptions
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Create, list and revoke access tokens",
		Long: "Manage tokens in the service's database: the one in DATABASE_URL, or else the private one.\n" +
			"A token sees only its owner's jobs and datasets. Once the first is made, every request\n" +
			"needs one; what was submitted before belongs to the owner " + store.LocalOwner + ".",
	}
	o.database.register(cmd.PersistentFlags())
	dataFlag(cmd.PersistentFlags(), &o.data)
	list := o.command("list", "List the tokens, without their secrets", 0, o.list)
	list.Flags().BoolVar(&o.json, "json", false, "print JSON")
	cmd.AddCommand(
		o.command("create OWNER", "Make a token, and print it this once", 1, createToken),
		list,
		o.command("revoke ID", "End a token; its owner's jobs stay", 1, revokeToken),
	)
	return cmd
}

// command makes a subcommand that works on the store.
func (o *tokenOptions) command(use, short string, arguments int, do func(*cobra.Command, *store.Store, []string) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: cobra.ExactArgs(arguments), PreRunE: flagsFromEnvironment,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			url, stop, err := o.locate(cmd.Context())
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, stop()) }()
			ctx, cancel := context.WithTimeout(cmd.Context(), 30*time.Second)
			defer cancel()
			db, err := o.database.open(ctx, url, slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)), func() {})
			if err != nil {
				return err
			}
			defer db.Close()
			return do(cmd, db, args)
		},
	}
}

// locate finds the database, and starts the private one if no service has.
func (o *tokenOptions) locate(ctx context.Context) (url string, stop func() error, err error) {
	leave := func() error { return nil }
	if url, err = o.database.url(); err != nil || url != "" {
		return url, leave, err
	}
	private, err := postgres.Start(ctx, o.data)
	if errors.Is(err, postgres.ErrInUse) {
		url, err = postgres.URL(o.data)
		return url, leave, err
	} else if err != nil {
		return "", nil, err
	}
	return private.URL, private.Stop, nil
}

func createToken(cmd *cobra.Command, db *store.Store, args []string) error {
	token, secret, err := db.CreateToken(cmd.Context(), args[0])
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Made token %s for %s. Its secret cannot be shown again.\n", token.ID, token.Owner)
	_, err = fmt.Fprintln(cmd.OutOrStdout(), secret)
	return err
}

func (o *tokenOptions) list(cmd *cobra.Command, db *store.Store, _ []string) error {
	tokens, err := db.Tokens(cmd.Context())
	if err != nil {
		return err
	}
	if o.json {
		return printJSON(cmd, tokens)
	}
	lines := [][]string{{"ID", "OWNER", "CREATED", "REVOKED"}}
	for _, token := range tokens {
		revoked := "-"
		if token.RevokedAt != nil {
			revoked = token.RevokedAt.Format(time.DateTime)
		}
		lines = append(lines, []string{token.ID, token.Owner, token.CreatedAt.Format(time.DateTime), revoked})
	}
	return printTable(cmd, lines)
}

func revokeToken(cmd *cobra.Command, db *store.Store, args []string) error {
	err := db.RevokeToken(cmd.Context(), args[0])
	if errors.Is(err, store.ErrNotFound) {
		// The argument is not repeated, since it may be a secret given by mistake.
		return errors.New("no token has that id; gamut token list shows the ids")
	}
	return err
}
