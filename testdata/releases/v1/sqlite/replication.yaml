# Keeps a copy of the material master in a lake: a folder, a bucket or BigQuery.
# The first run loads all of it. Later ones read what change documents name.
#
#   sapmigrate run replication.yaml
#   sapmigrate read lake MARA
kind: replication
name: materials
source_system: ecc
source_table: MARA
target_system: lake
incremental:
  mode: change_documents
  object_class: MATERIAL
  header: true
  object_id: MATNR # a new material has a header, and may have no item for MARA
run_time_column: REPLICATED_AT
