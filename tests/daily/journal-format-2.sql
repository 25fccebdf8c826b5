-- A journal of format 2, which every release must open and continue. Never regenerate it.
BEGIN TRANSACTION;
CREATE TABLE batches (id INTEGER PRIMARY KEY, record INTEGER NOT NULL REFERENCES records, price_scale REAL,
        volume_scale REAL, columns TEXT NOT NULL, bars BLOB NOT NULL);
INSERT INTO "batches" VALUES(1,1,NULL,NULL,'["open", "close", "volume"]',X'7801636060606808BAEC00A4180E40698660089FE14304589CC12012426F80F219A07C07287D002AEED00F518744030011B40F01');
INSERT INTO "batches" VALUES(2,1,1.0,1.0,'["open", "close", "volume"]',X'7801636060607008BEEC00A418180A2220F40328EDD0EF00004FBD0536');
INSERT INTO "batches" VALUES(3,1,1.0,1.0,'["open", "close", "volume"]',X'7801636060607008BEEC00A418180A222074039476E87700004B9D04D6');
INSERT INTO "batches" VALUES(4,1,1.0,1.0,'["open", "close", "volume"]',X'7801636060606808BEEC00A418180A222174039476E877000052B90518');
INSERT INTO "batches" VALUES(5,1,0.5,2.0,'["open", "close", "volume"]',X'7801636060607008B9EC00A41818367842E80350DA61BE030051B40549');
CREATE TABLE calls (id INTEGER PRIMARY KEY, record INTEGER NOT NULL REFERENCES records, as_of TEXT NOT NULL,
        action TEXT NOT NULL, p_up REAL NOT NULL, p_down REAL, position REAL NOT NULL, close REAL NOT NULL,
        data_hash TEXT NOT NULL, had_later_bars INTEGER NOT NULL, version TEXT NOT NULL, recorded_at TEXT NOT NULL);
INSERT INTO "calls" VALUES(1,1,'2024-03-06','SELL',0.0,NULL,-1.0,99.0,'16a7b1e33f13f46b',0,'0.1.0','2024-03-06T20:00:00+00:00');
INSERT INTO "calls" VALUES(2,1,'2024-03-07','BUY',1.0,NULL,1.0,99.5,'3eae91c1e116ea26',0,'0.1.0','2024-03-07T12:00:00+00:00');
INSERT INTO "calls" VALUES(3,1,'2024-03-07','SELL',0.0,NULL,-1.0,98.0,'3ee78d513eb869d3',0,'0.1.0','2024-03-07T20:00:00+00:00');
INSERT INTO "calls" VALUES(4,1,'2024-03-08','BUY',1.0,NULL,1.0,102.0,'6f9a300e2d84ab5f',0,'0.1.0','2024-03-08T20:00:00+00:00');
INSERT INTO "calls" VALUES(5,1,'2024-03-11','BUY',1.0,NULL,1.0,51.5,'ceded2b195746a38',0,'0.1.0','2024-03-11T20:00:00+00:00');
CREATE TABLE digests (byte_digest TEXT PRIMARY KEY, digest TEXT NOT NULL);
CREATE TABLE outcomes (id INTEGER PRIMARY KEY, record INTEGER NOT NULL REFERENCES records, as_of TEXT NOT NULL,
        date TEXT NOT NULL, move REAL NOT NULL, direction INTEGER NOT NULL, late INTEGER NOT NULL,
        recorded_at TEXT NOT NULL);
INSERT INTO "outcomes" VALUES(1,1,'2024-03-06','2024-03-07',5.05050505050497200443e-03,1,0,'2024-03-07T12:00:00+00:00');
INSERT INTO "outcomes" VALUES(2,1,'2024-03-06','2024-03-07',-1.01010101010100550311e-02,-1,0,'2024-03-07T20:00:00+00:00');
INSERT INTO "outcomes" VALUES(3,1,'2024-03-07','2024-03-08',4.08163265306122902131e-02,1,0,'2024-03-08T20:00:00+00:00');
INSERT INTO "outcomes" VALUES(4,1,'2024-03-08','2024-03-11',9.80392156862741614986e-03,1,0,'2024-03-11T20:00:00+00:00');
CREATE TABLE records (id INTEGER PRIMARY KEY, symbol TEXT NOT NULL, source TEXT NOT NULL, settings TEXT NOT NULL,
        pool TEXT NOT NULL, code TEXT NOT NULL, columns TEXT NOT NULL, method INTEGER NOT NULL,
        first_bar TEXT NOT NULL, start TEXT NOT NULL, recorded_at TEXT NOT NULL);
INSERT INTO "records" VALUES(1,'A','A.csv','{"cost_bps": 5.0, "draw": "lazy", "fill": "auto", "learner": "rwma", "long_only": false, "objective": "hits", "prior": "equal", "raw_close": false, "seed": 0, "short_bps": 0.0, "sleeping": false, "start": null}','["mine:days=3"]','65c1b77f756e89ca','["close", "open", "volume"]',0,'2024-03-04','2024-03-05','2024-03-06T20:00:00+00:00');
CREATE TABLE revisions (id INTEGER PRIMARY KEY, record INTEGER REFERENCES records, symbol TEXT NOT NULL,
        source TEXT NOT NULL, text TEXT NOT NULL, recorded_at TEXT NOT NULL);
CREATE TRIGGER no_update_of_records BEFORE update ON records BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE TRIGGER no_delete_of_records BEFORE delete ON records BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE TRIGGER no_update_of_calls BEFORE update ON calls BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE TRIGGER no_delete_of_calls BEFORE delete ON calls BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE TRIGGER no_update_of_outcomes BEFORE update ON outcomes BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE TRIGGER no_delete_of_outcomes BEFORE delete ON outcomes BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE TRIGGER no_update_of_revisions BEFORE update ON revisions BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE TRIGGER no_delete_of_revisions BEFORE delete ON revisions BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE TRIGGER no_update_of_batches BEFORE update ON batches BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE TRIGGER no_delete_of_batches BEFORE delete ON batches BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE TRIGGER no_update_of_digests BEFORE update ON digests BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE TRIGGER no_delete_of_digests BEFORE delete ON digests BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END;
CREATE INDEX index_of_records ON records (symbol, source);
CREATE INDEX index_of_calls ON calls (record);
CREATE INDEX index_of_outcomes ON outcomes (record);
CREATE INDEX index_of_batches ON batches (record);
COMMIT;
PRAGMA user_version = 2;
