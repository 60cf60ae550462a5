package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gamut-sim/gamut/internal/store"
)

// access says who may call a route.
type access int

const (
	// owner routes act for the token's owner, or for the local user of a
	// service without tokens.
	owner access = iota
	// anyone may read what is the same for all, such as the docs.
	anyone
	// probe routes also answer under any Host, as a load balancer sends.
	probe
)

var (
	errNoToken     = problem(http.StatusUnauthorized, "send a token as Authorization: Bearer TOKEN; gamut token create makes one")
	errBadToken    = problem(http.StatusUnauthorized, "the token is unknown or has been revoked")
	errForeignHost = problem(http.StatusForbidden, "without tokens the service answers only under the name localhost or a loopback address")
	errProxied     = problem(http.StatusForbidden, "the request came through a proxy, and the service has no tokens; gamut token create makes one")
	errCrossSite   = problem(http.StatusForbidden, "a page of another site may not change anything here")
)

// admit refuses a request that may not call a route, and sets its owner.
func (s *server) admit(need access, c *call) (err error) {
	if need == probe {
		return nil
	}
	if s.crossOrigin.Check(c.Request) != nil {
		return errCrossSite
	}
	if refusal := fromElsewhere(c.Request); refusal != nil {
		if open, err := s.isOpen(c.Context()); err != nil {
			return err
		} else if open {
			return refusal
		}
	}
	if need == owner {
		c.owner, err = s.identify(c)
	}
	return err
}

func (s *server) identify(c *call) (string, error) {
	scheme, secret, _ := strings.Cut(c.Header.Get("Authorization"), " ")
	if secret = strings.TrimSpace(secret); !strings.EqualFold(scheme, "Bearer") || secret == "" {
		if open, err := s.isOpen(c.Context()); err != nil || open {
			return store.LocalOwner, err
		}
		return "", errNoToken
	}
	name, err := s.owners.find(c.Context(), s.Store, secret)
	if errors.Is(err, store.ErrNotFound) {
		err = errBadToken
	}
	return name, err
}

// isOpen reports whether the service takes requests without a token.
func (s *server) isOpen(ctx context.Context) (bool, error) {
	if !s.Loopback {
		return false, nil
	}
	_, err := s.owners.find(ctx, s.Store, "")
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

// proxyHeaders start the names of the headers that proxies and tunnels add.
var proxyHeaders = []string{"Forwarded", "X-Forwarded-", "X-Original-", "X-Real-Ip", "Via", "True-Client-Ip", "X-Client-Ip", "Cf-Connecting-Ip", "X-Envoy-"}

// fromElsewhere refuses a request that shows it did not begin on this machine.
func fromElsewhere(r *http.Request) error {
	// A web page can reach a loopback port under its own name, by rebinding that.
	if !isLoopback(r.Host) {
		return errForeignHost
	}
	for name := range r.Header {
		if slices.ContainsFunc(proxyHeaders, func(start string) bool { return strings.HasPrefix(name, start) }) {
			return errProxied
		}
	}
	// Unless told otherwise nginx adds no header, but speaks HTTP/1.0.
	if !r.ProtoAtLeast(1, 1) {
		return errProxied
	}
	// A browser that takes us for a page of another name has come by that name.
	page, err := url.Parse(cmp.Or(r.Header.Get("Origin"), r.Referer()))
	if err == nil && page.Host != "" && !isLoopback(page.Host) && r.Header.Get("Sec-Fetch-Site") == "same-origin" {
		return errProxied
	}
	return nil
}

func isLoopback(hostAndPort string) bool {
	host := strings.ToLower((&url.URL{Host: hostAndPort}).Hostname())
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

// trustFor is how long a token is taken on trust, and so how long one that has
// been revoked goes on working.
const trustFor = time.Second

// owners remembers whom valid secrets stand for, to spare each poll a query.
type owners struct{ bySecret sync.Map }

type trust struct {
	owner string
	until time.Time
}

func (o *owners) find(ctx context.Context, s *store.Store, secret string) (string, error) {
	now := time.Now()
	if known, ok := o.bySecret.Load(secret); ok && now.Before(known.(trust).until) {
		return known.(trust).owner, nil
	}
	name, err := s.Owner(ctx, secret)
	if err == nil {
		o.bySecret.Store(secret, trust{name, now.Add(trustFor)})
	} else if errors.Is(err, store.ErrNotFound) {
		o.bySecret.Delete(secret)
	}
	return name, err
}

// wasOpen reports whether the service had no tokens when the database last said.
func (o *owners) wasOpen() bool {
	_, known := o.bySecret.Load("")
	return known
}
