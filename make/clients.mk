# Temporal's command line, from conda-forge. Name another with TEMPORAL_CLI=PATH.
TEMPORAL_CLI_PREFIX := $(CURDIR)/bin/tools/temporal-cli
TEMPORAL_CLI        ?= $(TEMPORAL_CLI_PREFIX)/bin/temporal

.PHONY: test-clients

# Runs the commands of docs/how-to/integration.md with curl and with that command line.
# Go's test cache cannot see a change to either, hence -count=1.
test-clients: $(TEMPORAL_CLI)
	TEST_CLIENTS=1 PATH="$(abspath $(dir $(TEMPORAL_CLI))):$$PATH" go test -count=1 -run Manual ./starter/integration

$(TEMPORAL_CLI_PREFIX)/bin/temporal:
	@command -v micromamba >/dev/null || { echo "install micromamba, or name Temporal's command line with TEMPORAL_CLI=PATH"; exit 1; }
	micromamba create --yes --quiet --prefix $(TEMPORAL_CLI_PREFIX) --override-channels --channel conda-forge temporalio-cli
