# Keeps a copy of the material master in a lake: a folder, a bucket or BigQuery.
# The first run loads the whole table. Later runs read only the materials that have change documents.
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
  object_id: MATNR # the change document of a new material has a header, but may have no item for MARA
run_time_column: REPLICATED_AT
