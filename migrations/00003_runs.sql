-- +goose Up

-- The batch of runs that an external job waits for, or last waited for.
CREATE TABLE batches (
    job_id  text COLLATE "C" PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    -- The spec's parameters and model, without its tables.
    spec    bytea NOT NULL,
    -- The runs that the whole job plans, for its progress.
    planned bigint NOT NULL,
    -- The ids of its runs go from first up to next.
    first   bigint NOT NULL,
    next    bigint NOT NULL,
    untold  bigint NOT NULL,
    -- The calls that the budget has left beyond one for each run.
    spare   bigint NOT NULL,
    -- The parameters whose derivatives are wanted.
    wanted  integer[]
);

-- Numbers are little-endian float64. Earlier batches are in the checkpoint.
CREATE TABLE runs (
    job_id       text COLLATE "C" NOT NULL REFERENCES jobs ON DELETE CASCADE,
    id           bigint NOT NULL,
    seed         integer,
    point        bytea,

    -- How often the run has been handed out, in all and to its last client.
    calls        integer NOT NULL DEFAULT 0,
    client       text NOT NULL DEFAULT '',
    client_calls integer NOT NULL DEFAULT 0,
    lease_until  timestamptz NOT NULL DEFAULT '-infinity',

    told         boolean NOT NULL DEFAULT false,
    outputs      bytea,
    jacobian     bytea,
    error        text NOT NULL DEFAULT '',
    PRIMARY KEY (job_id, id)
);

-- In the order of offering: new runs, and then those whose lease has run out.
CREATE INDEX runs_untold ON runs (job_id, lease_until, id) WHERE NOT told;

-- +goose StatementBegin
CREATE FUNCTION tidy_runs() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM runs WHERE job_id = NEW.id;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER tidy_runs AFTER UPDATE OF finished_at ON jobs FOR EACH ROW
    WHEN (OLD.finished_at IS NULL AND NEW.finished_at IS NOT NULL)
    EXECUTE FUNCTION tidy_runs();
