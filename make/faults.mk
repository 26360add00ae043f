# The long run of the fault suite, and the proof that it can fail. docs/explanation/fault-tests.md describes both.

SOAK_SEED      ?= 1
SOAK_DOCUMENTS ?= 50000
SOAK_FAULTS    ?= 500
FAULT_SUITE    := go test ./cmd/sapmigrate -count=1 -run TestFaultsNeitherLoseNorDuplicate

.PHONY: soak test-sabotage

soak:
	TEST_BACKENDS=postgres,s3 $(FAULT_SUITE) -v -timeout 3h \
		-faults.seed $(SOAK_SEED) -faults.documents $(SOAK_DOCUMENTS) -faults.count $(SOAK_FAULTS)

# Any other failure, such as one to compile, must not count as a duplicate found.
test-sabotage:
	@said=$$($(FAULT_SUITE)/^no-reference -tags sabotage 2>&1); \
	if echo "$$said" | grep -B2 'LOADED TWICE'; then echo "ok: without settling, the suite finds duplicates"; \
	else echo "$$said"; echo "FAIL: without settling, the suite has found no duplicate"; exit 1; fi
