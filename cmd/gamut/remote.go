package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gamut-sim/gamut/pkg/client"
	"github.com/gamut-sim/gamut/pkg/job"
)

const (
	// briefPatience rides out a dropped connection, yet soon tells of a service
	// that is not there.
	briefPatience = time.Second
	// longPatience rides out a restart of the service that has the job.
	longPatience = 5 * time.Minute
)

const remoteHelp = "The service is at GAMUT_URL or --url, and GAMUT_TOKEN holds the token if it needs one."

// remoteRun is the work of a command that may call the service.
type remoteRun func(cmd *cobra.Command, c *client.Client, args []string) error

// remote completes a command that calls the service. The token is no flag, as
// other users of a machine can read a process's arguments.
func remote(cmd *cobra.Command, run remoteRun) *cobra.Command {
	cmd.Flags().String("url", "", "the service's `address` (default GAMUT_URL, or "+client.DefaultURL+")")
	cmd.Long = cmp.Or(cmd.Long, cmd.Short+".") + "\n\n" + remoteHelp
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, address, err := connect(cmd)
		if err != nil {
			return err
		}
		if err = run(cmd, c, args); cmd.Context().Err() != nil {
			return err
		}
		return advise(err, address)
	}
	return cmd
}

func connect(cmd *cobra.Command) (*client.Client, *url.URL, error) {
	text := cmp.Or(cmd.Flag("url").Value.String(), strings.TrimSpace(os.Getenv("GAMUT_URL")), client.DefaultURL)
	address, err := url.Parse(text)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" {
		return nil, nil, exitf(exitRefused, "the service's address, in --url or GAMUT_URL, must look like %s", client.DefaultURL)
	}
	c := client.New(text, strings.TrimSpace(os.Getenv("GAMUT_TOKEN")))
	c.Patience = briefPatience
	return c, address, nil
}

// advise adds what to do about a service that is away, or that wants a token.
func advise(err error, address *url.URL) error {
	if failure, ok := errors.AsType[*url.Error](err); ok && strings.Contains(failure.URL, address.Host) {
		return exitf(exitUnavailable, "%s\n"+
			"Start a service with gamut serve, or set GAMUT_URL to where one runs. gamut run needs none.",
			strings.Replace(err.Error(), failure.Error(), fmt.Sprintf("no answer from %s: %v", address.Redacted(), failure.Err), 1))
	}
	if client.Status(err) == http.StatusUnauthorized {
		return fmt.Errorf("%w\nSet GAMUT_TOKEN to a token from gamut token create", err)
	}
	return err
}

// completeJob offers the newest jobs in any of the states, or all if none is given.
func completeJob(states ...job.State) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) (ids []string, _ cobra.ShellCompDirective) {
		c, _, err := connect(cmd)
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		c.Patience = 0
		ctx, cancel := context.WithTimeout(cmd.Context(), time.Second)
		defer cancel()
		page, _ := c.Jobs(ctx, job.Filter{States: states}) // a failure just offers nothing
		for _, status := range page.Jobs {
			ids = append(ids, cobra.CompletionWithDesc(status.ID, fmt.Sprintf("%s, %s", status.Kind, status.State)))
		}
		return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}
