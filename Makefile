GOLANGCI_LINT_VERSION := v2.12.2
WORKFLOWCHECK_VERSION := v0.6.0

# A tool's folder carries its version, so that raising one installs it again.
TOOLS         := $(CURDIR)/bin/tools
GOLANGCI_LINT := $(TOOLS)/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
WORKFLOWCHECK := $(TOOLS)/workflowcheck-$(WORKFLOWCHECK_VERSION)/workflowcheck

# Callers import these without cgo, DuckDB or the Temporal server.
PURE := ./spec/... ./transform/... ./workflows/... ./starter/...

# Instrumenting the Temporal server would double the cold build, so the race
# detector leaves out each package that links it, in its code or in its tests.
LINKS_SERVER = go list -test -f '{{range .Deps}}{{if eq . "go.temporal.io/server/temporal"}}{{$$.ImportPath}}{{end}}{{end}}' ./... | sed -e 's/ .*//' -e 's/[._]test$$//'
RACE         = $(filter-out $(shell $(LINKS_SERVER)),$(shell go list ./...))

.PHONY: build test race vet lint workflowcheck pure fmt tools ci clean

build:
	go build -o bin/sapmigrate ./cmd/sapmigrate

test:
	go test ./...

race:
	go test -race $(RACE)

vet:
	go vet ./...

lint: $(GOLANGCI_LINT)
	$(GOLANGCI_LINT) run ./...

workflowcheck: $(WORKFLOWCHECK)
	$(WORKFLOWCHECK) ./workflows/...

pure:
	CGO_ENABLED=0 go build $(PURE)

fmt:
	go fmt ./...

tools: $(GOLANGCI_LINT) $(WORKFLOWCHECK)

ci: test vet lint workflowcheck pure race

clean:
	rm -rf bin

$(GOLANGCI_LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

$(WORKFLOWCHECK):
	GOBIN=$(@D) go install go.temporal.io/sdk/contrib/tools/workflowcheck@$(WORKFLOWCHECK_VERSION)
