-- A joint account in a journal of format 3, which every release must open and continue. Never regenerate it.
BEGIN TRANSACTION;
CREATE TABLE backtest_days (id INTEGER PRIMARY KEY, record INTEGER NOT NULL REFERENCES records, as_of TEXT NOT NULL,
    position REAL NOT NULL, has_order INTEGER NOT NULL, equity REAL NOT NULL);
INSERT INTO "backtest_days" VALUES(1,1,'2015-01-06',0.5,1,1.02483042977543692408e+00);
INSERT INTO "backtest_days" VALUES(2,2,'2015-01-06',0.5,1,1.02483042977543692408e+00);
INSERT INTO "backtest_days" VALUES(3,1,'2015-01-07',0.5,1,1.02638878763727103837e+00);
INSERT INTO "backtest_days" VALUES(4,2,'2015-01-07',0.5,1,1.02638878763727103837e+00);
CREATE TABLE batches (id INTEGER PRIMARY KEY, record INTEGER NOT NULL REFERENCES records, price_scale REAL,
        volume_scale REAL, columns TEXT NOT NULL, bars BLOB NOT NULL, last_bar TEXT, digest TEXT);
INSERT INTO "batches" VALUES(1,1,NULL,NULL,'["close"]',X'7801014000BFFF00000000000DD04000000000400DD04000000000000ED04000000000400ED040000000000000594000000000004059400000000000C058400000000000805840119508D9','2015-01-06','bd52f5104d7b761a');
INSERT INTO "batches" VALUES(2,2,NULL,NULL,'["close"]',X'7801014000BFFF00000000000DD04000000000400DD04000000000000ED04000000000400ED040000000000000494000000000008048400000000000004A400000000000804A400A9B081C','2015-01-06','313542004cb7692c');
INSERT INTO "batches" VALUES(3,1,1.0,1.0,'["close"]',X'7801011000EFFF00000000800ED0400000000000805940137C02B8','2015-01-07','9210528ef5a652cb');
INSERT INTO "batches" VALUES(4,2,1.0,1.0,'["close"]',X'7801011000EFFF00000000800ED0400000000000804940135C02A8','2015-01-07','4cc3f65b5db4bd4c');
CREATE TABLE calls (id INTEGER PRIMARY KEY, record INTEGER NOT NULL REFERENCES records, as_of TEXT NOT NULL,
        action TEXT NOT NULL, p_up REAL NOT NULL, p_down REAL, position REAL NOT NULL, close REAL NOT NULL,
        data_hash TEXT NOT NULL, had_later_bars INTEGER NOT NULL, version TEXT NOT NULL, recorded_at TEXT NOT NULL, has_order INTEGER);
INSERT INTO "calls" VALUES(1,1,'2015-01-06','BUY',1.0,0.0,0.5,98.0,'3392cd4b090bb41d',0,'0.1.0','2015-01-06T20:00:00+00:00',1);
INSERT INTO "calls" VALUES(2,2,'2015-01-06','BUY',1.0,0.0,0.5,53.0,'3392cd4b090bb41d',0,'0.1.0','2015-01-06T20:00:00+00:00',1);
INSERT INTO "calls" VALUES(3,1,'2015-01-07','BUY',1.0,0.0,0.5,102.0,'8faa171de3f6dd83',0,'0.1.0','2015-01-07T20:00:00+00:00',1);
INSERT INTO "calls" VALUES(4,2,'2015-01-07','BUY',1.0,0.0,0.5,51.0,'8faa171de3f6dd83',0,'0.1.0','2015-01-07T20:00:00+00:00',1);
CREATE TABLE digests (byte_digest TEXT PRIMARY KEY, digest TEXT NOT NULL);
CREATE TABLE outcomes (id INTEGER PRIMARY KEY, record INTEGER NOT NULL REFERENCES records, as_of TEXT NOT NULL,
        date TEXT NOT NULL, move REAL NOT NULL, direction INTEGER NOT NULL, late INTEGER NOT NULL,
        recorded_at TEXT NOT NULL);
INSERT INTO "outcomes" VALUES(1,1,'2015-01-06','2015-01-07',4.08163265306122902131e-02,1,0,'2015-01-07T20:00:00+00:00');
INSERT INTO "outcomes" VALUES(2,2,'2015-01-06','2015-01-07',-3.77358490566037652058e-02,-1,0,'2015-01-07T20:00:00+00:00');
CREATE TABLE records (id INTEGER PRIMARY KEY, symbol TEXT NOT NULL, source TEXT NOT NULL, settings TEXT NOT NULL,
        pool TEXT NOT NULL, code TEXT NOT NULL, columns TEXT NOT NULL, method INTEGER NOT NULL,
        first_bar TEXT NOT NULL, start TEXT NOT NULL, recorded_at TEXT NOT NULL, universe TEXT, weight REAL, account INTEGER REFERENCES records);
INSERT INTO "records" VALUES(1,'A','A.csv','{"band": 0.0, "cost_bps": 5.0, "draw": "lazy", "fill": "auto", "interest_pct": 0.0, "learn_from": null, "learner": "rwma", "long_only": false, "objective": "hits", "others": {}, "prior": "holding", "raw_close": false, "seed": 0, "short_bps": 0.0, "sleeping": false, "start": null}','["fixed_mix:every=day"]','e3b0c44298fc1c14','["close"]',1,'2015-01-01','2015-01-01','2015-01-06T20:00:00+00:00','A, B (39e6d64c5df0)',0.5,NULL);
INSERT INTO "records" VALUES(2,'B','B.csv','{"band": 0.0, "cost_bps": 5.0, "draw": "lazy", "fill": "auto", "interest_pct": 0.0, "learn_from": null, "learner": "rwma", "long_only": false, "objective": "hits", "others": {}, "prior": "holding", "raw_close": false, "seed": 0, "short_bps": 0.0, "sleeping": false, "start": null}','["fixed_mix:every=day"]','e3b0c44298fc1c14','["close"]',1,'2015-01-01','2015-01-01','2015-01-06T20:00:00+00:00','A, B (39e6d64c5df0)',0.5,1);
CREATE TABLE revisions (id INTEGER PRIMARY KEY, record INTEGER REFERENCES records, symbol TEXT NOT NULL,
        source TEXT NOT NULL, text TEXT NOT NULL, recorded_at TEXT NOT NULL);
CREATE TRIGGER no_update_of_records BEFORE update ON records BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE TRIGGER no_delete_of_records BEFORE delete ON records BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE INDEX index_of_records ON records (symbol, source);
CREATE TRIGGER no_update_of_calls BEFORE update ON calls BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE TRIGGER no_delete_of_calls BEFORE delete ON calls BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE INDEX index_of_calls ON calls (record);
CREATE TRIGGER no_update_of_outcomes BEFORE update ON outcomes BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE TRIGGER no_delete_of_outcomes BEFORE delete ON outcomes BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE INDEX index_of_outcomes ON outcomes (record);
CREATE TRIGGER no_update_of_revisions BEFORE update ON revisions BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE TRIGGER no_delete_of_revisions BEFORE delete ON revisions BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE TRIGGER no_update_of_batches BEFORE update ON batches BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE TRIGGER no_delete_of_batches BEFORE delete ON batches BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE INDEX index_of_batches ON batches (record);
CREATE TRIGGER no_update_of_digests BEFORE update ON digests BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE TRIGGER no_delete_of_digests BEFORE delete ON digests BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE TRIGGER no_update_of_backtest_days BEFORE update ON backtest_days BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE TRIGGER no_delete_of_backtest_days BEFORE delete ON backtest_days BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE INDEX days_of_calls ON calls (record, as_of);
CREATE INDEX days_of_outcomes ON outcomes (record, as_of);
CREATE INDEX days_of_backtest_days ON backtest_days (record, as_of);
COMMIT;
PRAGMA user_version = 3;
