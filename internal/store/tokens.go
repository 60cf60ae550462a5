package store

import (
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

// LocalOwner owns what is submitted to a service that has no tokens.
const LocalOwner = "local"

// ownerName is compiled on demand, as that would slow the start of every command.
var ownerName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN][\pL\pN._@-]{0,63}$`) })

// Token describes an access token. Only a hash of its secret is stored.
type Token struct {
	ID        string     `json:"id"`
	Owner     string     `json:"owner"`
	CreatedAt time.Time  `json:"created_at"`
	RevokedAt *time.Time `json:"revoked_at,omitempty"`
}

const tokenColumns = `id, owner, created_at, revoked_at`

// CreateToken returns a new token and its secret, which cannot be read again.
func (s *Store) CreateToken(ctx context.Context, owner string) (token Token, secret string, err error) {
	if !ownerName().MatchString(owner) {
		return token, "", fmt.Errorf("the owner %q must be 1 to 64 letters, digits or any of . _ @ -", owner)
	}
	// With 130 random bits, a secret needs no salt and no slow hash.
	secret = "gamut_" + rand.Text()
	token, err = s.one(ctx, pgx.RowToStructByPos[Token],
		`INSERT INTO tokens (id, owner, hash) VALUES ($1, $2, $3) RETURNING `+tokenColumns, newID(), owner, hash(secret))
	return token, secret, err
}

// Tokens lists all tokens, the oldest first.
func (s *Store) Tokens(ctx context.Context) ([]Token, error) {
	return s.collect(ctx, pgx.RowToStructByPos[Token], `SELECT `+tokenColumns+` FROM tokens ORDER BY created_at`)
}

// RevokeToken ends a token. Its owner's jobs and datasets stay.
func (s *Store) RevokeToken(ctx context.Context, id string) error {
	_, err := s.one(ctx, pgx.RowTo[string], `UPDATE tokens SET revoked_at = coalesce(revoked_at, now()) WHERE id = $1 RETURNING id`, text(id))
	return err
}

// Owner returns whom a secret stands for, or [ErrNotFound]. The empty secret
// stands for [LocalOwner] until the first token is made: revoking the last one
// does not open the service again.
func (s *Store) Owner(ctx context.Context, secret string) (string, error) {
	if secret == "" {
		return s.one(ctx, pgx.RowTo[string], `SELECT $1::text WHERE NOT EXISTS (SELECT FROM tokens)`, LocalOwner)
	}
	return s.one(ctx, pgx.RowTo[string], `SELECT owner FROM tokens WHERE hash = $1 AND revoked_at IS NULL`, hash(secret))
}
