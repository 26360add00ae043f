# Holds today's code to each release in testdata/releases. A release's folder names its commit
# in the file `commit`, and lists its commands, flags, variables, names and keys in `interface.txt`.

.PHONY: check-api check-interface pin-release

# Compares the public Go packages with those of each release. It needs the releases' commits, so a full clone.
check-api: $(APIDIFF)
	sh .ci/check-api $(APIDIFF)

# `make test` includes these tests. The target runs them alone.
check-interface:
	go test -run '^TestInterface' ./cmd/sapmigrate

# `make pin-release RELEASE_NAME=v2` pins the commit that is checked out.
pin-release:
	@case "$(RELEASE_NAME)" in v?*) ;; *) echo "name the release, as in: make pin-release RELEASE_NAME=v2"; exit 1;; esac
	@test ! -e testdata/releases/$(RELEASE_NAME)/interface.txt || { echo "release $(RELEASE_NAME) is pinned already, and is never pinned again: choose another RELEASE_NAME"; exit 1; }
	@git diff --quiet HEAD || { echo "some changes are not committed, and a release is a commit: commit them first"; exit 1; }
	mkdir -p testdata/releases/$(RELEASE_NAME)
	go test -count=1 -run '^TestInterface' ./cmd/sapmigrate -interface.write "$(CURDIR)/testdata/releases/$(RELEASE_NAME)/interface.txt" \
		|| { rm -f testdata/releases/$(RELEASE_NAME)/interface.txt; rmdir testdata/releases/$(RELEASE_NAME); exit 1; }
	git rev-parse HEAD > testdata/releases/$(RELEASE_NAME)/commit
