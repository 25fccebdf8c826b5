-- A journal that release 0.1.0 wrote, with a plugin, a revision and a last bar mistyped as 2032. Never regenerate it.
BEGIN TRANSACTION;
CREATE TABLE calls (record INTEGER NOT NULL REFERENCES records, as_of TEXT NOT NULL, action TEXT NOT NULL,
        p_up REAL NOT NULL, position REAL NOT NULL, close REAL NOT NULL, data_hash TEXT NOT NULL,
        had_later_bars INTEGER NOT NULL, version TEXT NOT NULL, recorded_at TEXT NOT NULL,
        PRIMARY KEY (record, as_of));
INSERT INTO "calls" VALUES(1,'2024-03-06','SELL',0.0,-1.0,99.0,'685ef045900865ba',0,'0.1.0','2024-03-06T20:00:00+00:00');
INSERT INTO "calls" VALUES(1,'2024-03-07','SELL',0.0,-1.0,98.0,'3ee78d513eb869d3',0,'0.1.0','2024-03-07T20:00:00+00:00');
INSERT INTO "calls" VALUES(1,'2032-03-08','BUY',1.0,1.0,102.0,'e3c92a8460616a09',0,'0.1.0','2024-03-08T20:00:00+00:00');
CREATE TABLE outcomes (id INTEGER PRIMARY KEY, record INTEGER NOT NULL REFERENCES records, as_of TEXT NOT NULL,
        date TEXT NOT NULL, move REAL NOT NULL, direction INTEGER NOT NULL, late INTEGER NOT NULL,
        recorded_at TEXT NOT NULL);
INSERT INTO "outcomes" VALUES(1,1,'2024-03-06','2024-03-07',-1.01010101010100550311e-02,-1,0,'2024-03-07T20:00:00+00:00');
INSERT INTO "outcomes" VALUES(2,1,'2024-03-07','2032-03-08',4.08163265306122902131e-02,1,0,'2024-03-08T20:00:00+00:00');
CREATE TABLE records (id INTEGER PRIMARY KEY, symbol TEXT NOT NULL, source TEXT NOT NULL, fingerprint TEXT NOT NULL,
        settings TEXT NOT NULL, pool TEXT NOT NULL, code TEXT NOT NULL, first_bar TEXT NOT NULL,
        start TEXT NOT NULL, recorded_at TEXT NOT NULL);
INSERT INTO "records" VALUES(1,'A','A.csv','25650287dd1a79e4','{"cost_bps": 5.0, "draw": "lazy", "fill": "auto", "learner": "rwma", "long_only": false, "objective": "hits", "prior": "equal", "seed": 0, "short_bps": 0.0, "sleeping": false, "start": null}','["mine:days=3"]','7ae0625d4a5d6031','2024-03-04','2024-03-05','2024-03-06T20:00:00+00:00');
CREATE TABLE revisions (id INTEGER PRIMARY KEY, symbol TEXT NOT NULL, source TEXT NOT NULL, text TEXT NOT NULL,
        recorded_at TEXT NOT NULL);
INSERT INTO "revisions" VALUES(1,'A','A.csv','Prices were revised: the move differs, or the bar came or went, on 1 day (2024-03-05). The recorded calls stand.','2024-03-07T20:00:00+00:00');
CREATE TABLE seen (symbol TEXT, source TEXT, dates BLOB, closes BLOB, PRIMARY KEY (symbol, source));
INSERT INTO "seen" VALUES('A','A.csv',X'4A4D0000000000004B4D0000000000004C4D0000000000004D4D000000000000B858000000000000',X'000000000000594000000000004059400000000000C0584000000000008058400000000000805940');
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
