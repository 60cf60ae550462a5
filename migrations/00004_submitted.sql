-- +goose Up

-- The spec as it was sent, byte for byte. Earlier jobs have none.
ALTER TABLE jobs ADD COLUMN submitted bytea;
