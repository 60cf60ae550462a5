-- +goose Up

-- Turns in a row that ended before the job had saved a checkpoint.
ALTER TABLE jobs ADD COLUMN stalls integer NOT NULL DEFAULT 0;

-- A worker chooses among the first queued jobs of each owner.
CREATE INDEX jobs_queued ON jobs (lane, owner, cancelling DESC, priority, queued_at) WHERE state = 'queued';
UPDATE jobs SET lane = 'short' WHERE cancelling AND finished_at IS NULL;

-- A running job may share the runs of its own model. Its batch then has terms,
-- which say how to make them, and each run that is told has its whole answer.
ALTER TABLE batches ADD COLUMN terms json;
ALTER TABLE runs ADD COLUMN answer bytea;
