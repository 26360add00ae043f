package logs_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/log"

	"github.com/sapmigrate/sapmigrate/internal/host/logs"
)

func sdkLogger(t *testing.T, level string) (log.Logger, *strings.Builder) {
	t.Helper()
	var out strings.Builder
	logger, err := logs.New(level, &out)
	require.NoError(t, err)
	return logs.Temporal(logger), &out
}

func TestLevelSelectsEntries(t *testing.T) {
	for level, want := range map[string]int{"debug": 4, "info": 3, "": 3, "WARN": 2, "error": 1} {
		logger, out := sdkLogger(t, level)
		logger.Debug("one")
		logger.Info("two")
		logger.Warn("three")
		logger.Error("four")
		assert.Equal(t, want, strings.Count(out.String(), "\n"), "level %q", level)
	}
}

func TestUnknownLevelIsRefused(t *testing.T) {
	for _, level := range []string{"loud", "fatal"} {
		_, err := logs.New(level, new(strings.Builder))
		require.ErrorContains(t, err, "is unknown. Use debug, info, warn or error")
	}
}

func TestRowValuesAreWithheld(t *testing.T) {
	const secret = "DE89370400440532013000"
	for name, keyvals := range map[string][]any{
		"an error":                 {"Error", errors.New(secret)},
		"an error under any key":   {"Cause", errors.New(secret)},
		"an error's text":          {"error", secret},
		"a panic's value":          {"PanicError", secret},
		"a late result":            {"Result", secret},
		"a structure":              {"Input", &struct{ IBAN string }{secret}},
		"a list":                   {"Rows", []string{secret}},
		"a value without a key":    {secret},
		"an error in place of one": {errors.New(secret), "Attempt", 1},
	} {
		t.Run(name, func(t *testing.T) {
			logger, out := sdkLogger(t, "info")
			logger.Error("direct", keyvals...)
			log.With(logger, keyvals...).Error("inherited")
			assert.Contains(t, out.String(), "direct")
			assert.Contains(t, out.String(), "inherited")
			assert.NotContains(t, out.String(), secret)
		})
	}
}

func TestContextAndErrorTypeAreKept(t *testing.T) {
	logger, out := sdkLogger(t, "info")
	log.With(logger, "WorkflowID", "rates.default").Warn("Activity error.",
		"Attempt", int32(2), "Timeout", time.Minute, "Error", errors.New("row 7"))
	assert.Contains(t, out.String(),
		`{"WorkflowID": "rates.default", "Attempt": 2, "Timeout": "1m0s", "Error": "(*errors.errorString withheld)"}`)
}
