# What users have stored with each release. testdata/releases/README.md describes the recordings.

# Runs keep the paths of their ledger and store, so they are recorded in a folder with a neutral name. It must not exist.
RECORD_IN ?= /srv/migration
RECORDING  = RECORD_IN="$(RECORD_IN)" RECORD_RELEASE="$(CURDIR)/testdata/releases/$(RELEASE_NAME)" go test -count=1 -run '^TestRecordRelease$$' ./cmd/sapmigrate

.PHONY: test-releases record-release

# `make test` has the recordings on SQLite. This needs initdb and postgres on the PATH.
test-releases:
	TEST_BACKENDS=postgres go test -count=1 -run 'ARelease' ./cmd/sapmigrate

# Run it once, on the commit that is released. It also needs pg_dump.
record-release:
	@test -n "$(RELEASE_NAME)" || { echo "name the release, as in: make record-release RELEASE_NAME=v2"; exit 1; }
	$(RECORDING)
	TEST_BACKENDS=postgres $(RECORDING)
