# The packages of SAP's CAP server. They are kept out of the source tree, which Go's tools walk.
CAP_SOURCE  := internal/testkit/captest/testdata/server
CAP_MODULES := $(TOOLS)/cap/node_modules

.PHONY: test-cap has-node

# Go's test cache cannot see a change to the server, hence -count=1.
test-cap: has-node $(CAP_MODULES)/.package-lock.json
	TEST_CAP=1 NODE_PATH="$(CAP_MODULES)" go test -count=1 ./internal/testkit/captest

has-node:
	@node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' 2>/dev/null && command -v npm >/dev/null || \
		{ echo "make test-cap needs Node.js 20 or later, and npm. Put both on the PATH, or run .ci/install-services"; exit 1; }

# No package's script runs. The only one would build a native SQLite, which the server does not use.
$(CAP_MODULES)/.package-lock.json: $(CAP_SOURCE)/package.json $(CAP_SOURCE)/package-lock.json | has-node
	mkdir -p $(TOOLS)/cap
	cp $^ $(TOOLS)/cap
	cd $(TOOLS)/cap && npm ci --ignore-scripts --no-audit --no-fund
