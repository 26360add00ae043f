-- Practice staging tables for PostgreSQL: psql -f staging.sql
--
-- In a real project the Migration Cockpit creates these on HANA. The names of structures and
-- columns are the cockpit's; the types and keys are assumed, and sapmigrate reads the real ones.
CREATE SCHEMA IF NOT EXISTS staging;

CREATE TABLE IF NOT EXISTS staging."/1LT/DS_MAPPING" (
  "SYS_ID" varchar(8), "MT_ID" varchar(3), "COBJ_IDENT" varchar(40), "STRUCT_IDENT" varchar(40), "STAGING_TAB" varchar(30)
);
INSERT INTO staging."/1LT/DS_MAPPING" VALUES
  ('S4H', 'M01', 'Z_PRCTR_MSTR2_M01', 'S_CEPC', '/1LT/DSS4H000080'),
  ('S4H', 'M01', 'Z_PRCTR_MSTR2_M01', 'S_CEPC_BUKRS', '/1LT/DSS4H000081');

CREATE TABLE staging."/1LT/DSS4H000080" (
  "KOKRS" varchar(4),
  "PRCTR" varchar(10),
  "DATBI" date,
  "DATAB" date NOT NULL,
  "VERAK" varchar(20),
  "VERAK_USER" varchar(12),
  "KHINR" varchar(12),
  "ABTEI" varchar(12),
  "SEGMENT" varchar(10),
  "LOCK_IND" varchar(1),
  "PCA_TEMPLATE" varchar(10),
  "ANRED" varchar(15),
  "NAME1" varchar(35),
  "NAME2" varchar(35),
  "NAME3" varchar(35),
  "NAME4" varchar(35),
  "STRAS" varchar(35),
  "ORT01" varchar(35),
  "ORT02" varchar(35),
  "LAND1" varchar(3),
  "REGIO" varchar(3),
  "PFACH" varchar(10),
  "PSTLZ" varchar(10),
  "PSTL2" varchar(10),
  "TXJCD" varchar(15),
  "TELBX" varchar(15),
  "TELF1" varchar(16),
  "TELF2" varchar(16),
  "TELFX" varchar(31),
  "TELTX" varchar(30),
  "TELX1" varchar(30),
  "DATLT" varchar(14),
  "DRNAM" varchar(4),
  "LANGU" varchar(2),
  "KTEXT" varchar(20),
  "LTEXT" varchar(40),
  PRIMARY KEY ("KOKRS", "PRCTR", "DATBI")
);

CREATE TABLE staging."/1LT/DSS4H000081" (
  "KOKRS" varchar(4),
  "PRCTR" varchar(10),
  "DATBI" date,
  "BUKRS" varchar(4),
  PRIMARY KEY ("KOKRS", "PRCTR", "DATBI", "BUKRS")
);
