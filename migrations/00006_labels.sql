-- +goose Up

-- What tells one job from another in a list; the title is the name in its spec.
-- Earlier jobs have none of it.
ALTER TABLE jobs
    ADD COLUMN title text NOT NULL DEFAULT '',
    ADD COLUMN model text NOT NULL DEFAULT '',
    ADD COLUMN summary text NOT NULL DEFAULT '';
