# The long runs of the fault suite and the model test, and the proof that both can fail. docs/explanation/fault-tests.md describes them.

SOAK_SEED      ?= 1
SOAK_DOCUMENTS ?= 50000
SOAK_FAULTS    ?= 500
SOAK_RUNS      ?= 10000
FAULT_SUITE    := go test ./cmd/sapmigrate -count=1 -run TestFaultsNeitherLoseNorDuplicate
MODEL_TEST     := go test ./internal/testkit/modeltest -count=1

.PHONY: soak soak-faults soak-model test-sabotage

soak: soak-faults soak-model

soak-faults:
	TEST_BACKENDS=postgres,s3 $(FAULT_SUITE) -v -timeout 3h \
		-faults.seed $(SOAK_SEED) -faults.documents $(SOAK_DOCUMENTS) -faults.count $(SOAK_FAULTS)

soak-model:
	$(MODEL_TEST) -v -timeout 3h -model.seed $(SOAK_SEED) -model.runs $(SOAK_RUNS)

# $(call sabotage,SAFEGUARD,COMMAND,WORDS) passes only if the test reports these words. Any other failure, such as one to compile, must not count.
define sabotage
	@said=$$(TEST_SABOTAGE=$(1) $(2) -tags sabotage 2>&1); \
	if echo "$$said" | grep -B2 '$(3)'; then echo "ok: with the $(1) switched off, the test reports $(3)"; \
	else echo "$$said"; echo "FAIL: with the $(1) switched off, the test has not reported $(3)"; exit 1; fi
endef

test-sabotage:
	$(call sabotage,comparison,$(MODEL_TEST),FALSE GREEN)
	$(call sabotage,search,$(MODEL_TEST),LOADED TWICE)
	$(call sabotage,settling,$(FAULT_SUITE)/^no-reference,LOADED TWICE)
