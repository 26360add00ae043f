-- Practice staging tables for PostgreSQL: psql -f staging.sql
--
-- In a real project the Migration Cockpit creates these on HANA. Their names, columns
-- and types here are assumed, and sapmigrate reads the real ones.
CREATE SCHEMA IF NOT EXISTS staging;

CREATE TABLE IF NOT EXISTS staging."/1LT/DS_MAPPING" (
  "SYS_ID" varchar(8), "MT_ID" varchar(3), "COBJ_IDENT" varchar(40), "STRUCT_IDENT" varchar(40), "STAGING_TAB" varchar(30)
);
INSERT INTO staging."/1LT/DS_MAPPING" VALUES
  ('S4H', 'M01', 'Z_GL_ACCOUNT_M01', 'S_SKA1', '/1LT/DSS4H000090'),
  ('S4H', 'M01', 'Z_GL_ACCOUNT_M01', 'S_SKB1', '/1LT/DSS4H000091'),
  ('S4H', 'M01', 'Z_GL_ACCOUNT_M01', 'S_CSKB', '/1LT/DSS4H000092');

CREATE TABLE staging."/1LT/DSS4H000090" (
  "KTOPL" varchar(4),
  "SAKNR" varchar(10),
  "GLACCOUNT_TYPE" varchar(1) NOT NULL,
  "KTOKS" varchar(4) NOT NULL,
  "TXT50" varchar(50),
  "ERDAT" date,
  PRIMARY KEY ("KTOPL", "SAKNR")
);

CREATE TABLE staging."/1LT/DSS4H000091" (
  "KTOPL" varchar(4),
  "SAKNR" varchar(10),
  "BUKRS" varchar(4),
  "WAERS" varchar(5) NOT NULL,
  "MITKZ" varchar(1),
  "XOPVW" varchar(1),
  "ZUAWA" varchar(3),
  "FSTAG" varchar(4),
  PRIMARY KEY ("KTOPL", "SAKNR", "BUKRS")
);

CREATE TABLE staging."/1LT/DSS4H000092" (
  "KTOPL" varchar(4),
  "SAKNR" varchar(10),
  "KOKRS" varchar(4),
  "DATBI" date,
  "DATAB" date NOT NULL,
  "KATYP" varchar(2) NOT NULL,
  PRIMARY KEY ("KTOPL", "SAKNR", "KOKRS", "DATBI")
);
