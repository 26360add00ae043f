.PHONY: test-report-browser

# Needs Chromium on the PATH.
test-report-browser:
	TEST_BROWSER=1 go test -count=1 -run Browser ./internal/present/report
