-- +goose Up

-- What tells one job from another in a list. Earlier jobs have none of it.
ALTER TABLE jobs
    ADD COLUMN name text NOT NULL DEFAULT '',
    ADD COLUMN model text NOT NULL DEFAULT '',
    ADD COLUMN summary text NOT NULL DEFAULT '';
