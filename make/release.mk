VERSION ?= $(shell git describe --tags --always --dirty)
RELEASE  = sapmigrate-$(VERSION)-$(shell go env GOOS)-$(shell go env GOARCH)

.PHONY: release bench

# For this machine's platform, since DuckDB needs cgo. SAP's library may not be passed on, so there is no native RFC.
release:
	rm -rf bin/$(RELEASE)
	go build -ldflags "-s -w -X main.version=$(VERSION)" -o bin/$(RELEASE)/sapmigrate ./cmd/sapmigrate
	cp -R LICENSE README.md docs bin/$(RELEASE)/
	tar -C bin -czf bin/$(RELEASE).tar.gz $(RELEASE)
	rm -rf bin/$(RELEASE)

# It needs initdb and postgres on the PATH. BENCH="-only merge -shrink 10" makes it brief.
bench: build
	go run ./bench -binary bin/sapmigrate $(BENCH)
