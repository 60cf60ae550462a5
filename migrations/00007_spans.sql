-- +goose Up

-- An external model's runs are stored many to a row, so a row costs little for
-- each. The table runs keeps only those that a job shares.

-- The calls that have been counted for the batch.
ALTER TABLE batches ADD COLUMN calls bigint NOT NULL DEFAULT 0;

-- Runs with ids from first on. Numbers are little-endian float64, a point after a point.
CREATE TABLE run_points (
    job_id text COLLATE "C" NOT NULL REFERENCES jobs ON DELETE CASCADE,
    first  bigint NOT NULL,
    seeds  integer[] NOT NULL,
    points bytea,
    PRIMARY KEY (job_id, first)
);

-- Untold runs, from first up to next, that have all been handed out alike.
CREATE TABLE run_leases (
    job_id       text COLLATE "C" NOT NULL REFERENCES jobs ON DELETE CASCADE,
    first        bigint NOT NULL,
    next         bigint NOT NULL,
    -- How often each has been handed out, in all and to its last client.
    calls        integer NOT NULL DEFAULT 0,
    client       text NOT NULL DEFAULT '',
    client_calls integer NOT NULL DEFAULT 0,
    lease_until  timestamptz NOT NULL DEFAULT '0001-01-01 00:00:00+00',
    PRIMARY KEY (job_id, first)
);

-- In the order of offering: new runs, and then those whose lease has run out.
CREATE INDEX run_leases_free ON run_leases (job_id, lease_until, first);

-- Answers that were told together. Each list has an item for each, and first is ids[1].
CREATE TABLE run_answers (
    job_id             text COLLATE "C" NOT NULL REFERENCES jobs ON DELETE CASCADE,
    first              bigint NOT NULL,
    ids                bigint[] NOT NULL,
    outputs            bytea[] NOT NULL,
    jacobians          bytea[] NOT NULL,
    errors             text[] NOT NULL,
    derivatives_errors text[] NOT NULL,
    PRIMARY KEY (job_id, first)
);

ALTER TABLE run_points ALTER seeds SET STORAGE EXTERNAL, ALTER points SET STORAGE EXTERNAL;
ALTER TABLE run_answers ALTER ids SET STORAGE EXTERNAL, ALTER outputs SET STORAGE EXTERNAL, ALTER jacobians SET STORAGE EXTERNAL,
    ALTER errors SET STORAGE EXTERNAL, ALTER derivatives_errors SET STORAGE EXTERNAL;

-- Runs beyond a batch's end were being posted, and will be again.
WITH moved AS (
    SELECT runs.* FROM runs JOIN batches USING (job_id) WHERE terms IS NULL AND id >= first AND id < next
), points AS (
    INSERT INTO run_points SELECT job_id, id, ARRAY[seed], point FROM moved
), leases AS (
    INSERT INTO run_leases
    SELECT job_id, id, id + 1, calls, client, client_calls, greatest(lease_until, '0001-01-01 00:00:00+00') FROM moved WHERE NOT told
), answers AS (
    INSERT INTO run_answers SELECT job_id, id, ARRAY[id], ARRAY[outputs], ARRAY[jacobian], ARRAY[error], '{""}' FROM moved WHERE told
)
UPDATE batches SET calls = made.calls FROM (SELECT job_id, sum(calls) AS calls FROM moved GROUP BY job_id) AS made
WHERE batches.job_id = made.job_id;

DELETE FROM runs WHERE job_id NOT IN (SELECT job_id FROM batches WHERE terms IS NOT NULL);
DROP INDEX runs_untold;
ALTER TABLE runs DROP calls, DROP client, DROP client_calls, DROP outputs, DROP jacobian, DROP error;

-- +goose StatementBegin
CREATE OR REPLACE FUNCTION tidy_runs() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM runs WHERE job_id = NEW.id;
    DELETE FROM run_points WHERE job_id = NEW.id;
    DELETE FROM run_leases WHERE job_id = NEW.id;
    DELETE FROM run_answers WHERE job_id = NEW.id;
    RETURN NULL;
END $$;
-- +goose StatementEnd
