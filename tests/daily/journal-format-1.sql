-- A journal of format 1, which every release must open and continue. Never regenerate it.
BEGIN TRANSACTION;
CREATE TABLE calls (record INTEGER NOT NULL REFERENCES records, as_of TEXT NOT NULL, action TEXT NOT NULL,
        p_up REAL NOT NULL, position REAL NOT NULL, close REAL NOT NULL, data_hash TEXT NOT NULL,
        had_later_bars INTEGER NOT NULL, version TEXT NOT NULL, recorded_at TEXT NOT NULL,
        PRIMARY KEY (record, as_of));
INSERT INTO "calls" VALUES(1,'2024-03-06','SELL',0.0,-1.0,99.0,'548c98d2ca53f553',0,'0.1.0','2027-01-04T12:40:04+00:00');
INSERT INTO "calls" VALUES(1,'2024-03-07','SELL',0.0,-1.0,98.0,'23d9c0f502346dda',0,'0.1.0','2027-01-04T12:40:05+00:00');
CREATE TABLE outcomes (id INTEGER PRIMARY KEY, record INTEGER NOT NULL REFERENCES records, as_of TEXT NOT NULL,
        date TEXT NOT NULL, move REAL NOT NULL, direction INTEGER NOT NULL, late INTEGER NOT NULL,
        recorded_at TEXT NOT NULL);
INSERT INTO "outcomes" VALUES(1,1,'2024-03-06','2024-03-07',-1.01010101010100550311e-02,-1,1,'2027-01-04T12:40:05+00:00');
CREATE TABLE records (id INTEGER PRIMARY KEY, symbol TEXT NOT NULL, source TEXT NOT NULL, fingerprint TEXT NOT NULL,
        settings TEXT NOT NULL, pool TEXT NOT NULL, code TEXT NOT NULL, first_bar TEXT NOT NULL,
        start TEXT NOT NULL, recorded_at TEXT NOT NULL);
INSERT INTO "records" VALUES(1,'A','A.csv','2e0e21adee743e89','{"cost_bps": 5.0, "draw": "lazy", "fill": "auto", "learner": "rwma", "long_only": false, "objective": "hits", "prior": "equal", "seed": 0, "short_bps": 0.0, "sleeping": false, "start": null}','["momentum:days=1"]','e3b0c44298fc1c14','2024-03-04','2024-03-05','2027-01-04T12:40:04+00:00');
CREATE TABLE revisions (id INTEGER PRIMARY KEY, symbol TEXT NOT NULL, source TEXT NOT NULL, text TEXT NOT NULL,
        recorded_at TEXT NOT NULL);
CREATE TABLE seen (symbol TEXT, source TEXT, dates BLOB, closes BLOB, PRIMARY KEY (symbol, source));
INSERT INTO "seen" VALUES('A','A.csv',X'4A4D0000000000004B4D0000000000004C4D0000000000004D4D000000000000',X'000000000000594000000000004059400000000000C058400000000000805840');
CREATE TRIGGER no_update_of_records BEFORE update ON records BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE TRIGGER no_delete_of_records BEFORE delete ON records BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE TRIGGER no_update_of_calls BEFORE update ON calls BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE TRIGGER no_delete_of_calls BEFORE delete ON calls BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE TRIGGER no_update_of_outcomes BEFORE update ON outcomes BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE TRIGGER no_delete_of_outcomes BEFORE delete ON outcomes BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE TRIGGER no_update_of_revisions BEFORE update ON revisions BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE TRIGGER no_delete_of_revisions BEFORE delete ON revisions BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE INDEX records_by_source ON records (symbol, source);
CREATE INDEX outcomes_by_call ON outcomes (record, as_of);
COMMIT;
PRAGMA user_version = 1;
