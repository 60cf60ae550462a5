-- +goose Up

CREATE TABLE jobs (
    id               text COLLATE "C" PRIMARY KEY,
    owner            text COLLATE "C" NOT NULL,
    kind             text COLLATE "C" NOT NULL,
    state            text COLLATE "C" NOT NULL DEFAULT 'queued'
        CHECK (state IN ('queued', 'running', 'waiting', 'succeeded', 'failed', 'cancelled')),
    -- Users' text may hold NUL, which text and jsonb refuse.
    spec             bytea NOT NULL,
    progress         json NOT NULL DEFAULT '{}',
    error            text NOT NULL DEFAULT '',
    created_at       timestamptz NOT NULL DEFAULT now(),
    started_at       timestamptz,
    finished_at      timestamptz,

    -- Hashes of the Idempotency-Key and of the request that came with it.
    idempotency_key  bytea,
    request          bytea,

    -- Scheduling. Priority 1 is the highest, and memory is in bytes.
    priority         smallint NOT NULL,
    lane             text NOT NULL CHECK (lane IN ('short', 'trial', 'long')),
    memory           bigint NOT NULL,
    queued_at        timestamptz NOT NULL DEFAULT now(),
    cancelling       boolean NOT NULL DEFAULT false,
    -- Set when a running job is woken, so that it does not then go on to wait.
    woken            boolean NOT NULL DEFAULT false,

    -- The lease. Each claim raises epoch, and each write by a worker names it.
    epoch            integer NOT NULL DEFAULT 0,
    lease_until      timestamptz,
    -- Leases that ran out since the last checkpoint, less those whose worker lived.
    lapses           integer NOT NULL DEFAULT 0,
    -- The River job that led to the lease.
    ticket           bigint,
    -- The serial number of the last whole checkpoint, or 0.
    checkpoint       bigint NOT NULL DEFAULT 0
);

-- A listing merges one range of this index for each state and kind it asks for.
CREATE INDEX jobs_listing ON jobs (owner, state, kind, created_at, id);
CREATE INDEX jobs_unfinished ON jobs (state, lane, priority, queued_at) WHERE finished_at IS NULL;
CREATE INDEX jobs_finished ON jobs (finished_at) WHERE finished_at IS NOT NULL;
CREATE UNIQUE INDEX jobs_idempotency ON jobs (owner, idempotency_key) WHERE idempotency_key IS NOT NULL;

-- Files and checkpoints are cut into parts, which are written first and count
-- only once the job's row names their epoch or serial.
CREATE TABLE files (
    job_id text COLLATE "C" NOT NULL REFERENCES jobs ON DELETE CASCADE,
    epoch  integer NOT NULL,
    name   text COLLATE "C" NOT NULL,
    part   integer NOT NULL,
    data   bytea NOT NULL,
    PRIMARY KEY (job_id, epoch, name, part)
);

CREATE TABLE checkpoints (
    job_id text COLLATE "C" NOT NULL REFERENCES jobs ON DELETE CASCADE,
    serial bigint NOT NULL,
    part   integer NOT NULL,
    data   bytea NOT NULL,
    PRIMARY KEY (job_id, serial, part)
);

CREATE TABLE datasets (
    owner       text COLLATE "C" NOT NULL,
    id          text COLLATE "C" NOT NULL,
    -- Its bytes as uploaded, and once any gzip is undone.
    size        bigint NOT NULL,
    unzipped    bigint NOT NULL,
    uploaded_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (owner, id)
);

CREATE TABLE dataset_parts (
    owner      text COLLATE "C" NOT NULL,
    dataset_id text COLLATE "C" NOT NULL,
    part       integer NOT NULL,
    data       bytea NOT NULL,
    PRIMARY KEY (owner, dataset_id, part),
    FOREIGN KEY (owner, dataset_id) REFERENCES datasets ON DELETE CASCADE
);

-- PostgreSQL's default compression is slow, and gains little on digits.
ALTER TABLE files ALTER data SET STORAGE EXTERNAL;
ALTER TABLE checkpoints ALTER data SET STORAGE EXTERNAL;
ALTER TABLE dataset_parts ALTER data SET STORAGE EXTERNAL;

-- What unfinished jobs refer to. The foreign keys keep it from being deleted.
CREATE TABLE needs (
    job_id     text COLLATE "C" NOT NULL REFERENCES jobs ON DELETE CASCADE,
    owner      text COLLATE "C" NOT NULL,
    dataset_id text COLLATE "C",
    earlier_id text COLLATE "C" REFERENCES jobs,
    FOREIGN KEY (owner, dataset_id) REFERENCES datasets
);
CREATE INDEX needs_job ON needs (job_id);
CREATE INDEX needs_dataset ON needs (owner, dataset_id);
CREATE INDEX needs_earlier ON needs (earlier_id);

CREATE TABLE tokens (
    id         text PRIMARY KEY,
    owner      text NOT NULL,
    hash       bytea NOT NULL UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
);

-- However a job ends, it lets go of what only an unfinished job needs.
-- +goose StatementBegin
CREATE FUNCTION tidy_job() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM needs WHERE job_id = NEW.id;
    DELETE FROM checkpoints WHERE job_id = NEW.id;
    DELETE FROM files WHERE job_id = NEW.id AND epoch < NEW.epoch;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER tidy AFTER UPDATE OF finished_at ON jobs FOR EACH ROW
    WHEN (OLD.finished_at IS NULL AND NEW.finished_at IS NOT NULL)
    EXECUTE FUNCTION tidy_job();

-- Notifying commits queue behind one lock, so only the changes that someone
-- waits for are announced.
-- +goose StatementBegin
CREATE FUNCTION announce_job() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify('gamut_jobs', OLD.id);
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER announce_change AFTER UPDATE OF state, cancelling ON jobs FOR EACH ROW
    WHEN (NEW.state NOT IN ('queued', 'running') OR NEW.cancelling <> OLD.cancelling)
    EXECUTE FUNCTION announce_job();

CREATE TRIGGER announce_deletion AFTER DELETE ON jobs FOR EACH ROW
    WHEN (OLD.finished_at IS NULL)
    EXECUTE FUNCTION announce_job();
