package logs

import (
	"fmt"
	"reflect"
	"strings"
	"time"

	"go.temporal.io/sdk/log"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// Temporal adapts a logger for the SDK, which logs activities' errors and late
// results. Both can quote rows, so only their types are written; the text is in
// the workflow's history.
func Temporal(logger *zap.Logger) log.Logger { return sdkLogger{logger} }

type sdkLogger struct{ zap *zap.Logger }

var _ log.WithLogger = sdkLogger{}

func (l sdkLogger) Debug(msg string, keyvals ...any) { l.write(zap.DebugLevel, msg, keyvals) }
func (l sdkLogger) Info(msg string, keyvals ...any)  { l.write(zap.InfoLevel, msg, keyvals) }
func (l sdkLogger) Warn(msg string, keyvals ...any)  { l.write(zap.WarnLevel, msg, keyvals) }
func (l sdkLogger) Error(msg string, keyvals ...any) { l.write(zap.ErrorLevel, msg, keyvals) }

func (l sdkLogger) With(keyvals ...any) log.Logger {
	return sdkLogger{l.zap.WithLazy(fields(keyvals)...)}
}

func (l sdkLogger) write(level zapcore.Level, msg string, keyvals []any) {
	if entry := l.zap.Check(level, msg); entry != nil {
		entry.Write(fields(keyvals)...)
	}
}

// fields leaves out a value that has no name, since nothing says what it holds.
func fields(keyvals []any) []zap.Field {
	fields := make([]zap.Field, 0, len(keyvals)/2)
	for i := 0; i+1 < len(keyvals); i += 2 {
		key, named := keyvals[i].(string)
		if !named {
			continue
		}
		if value := keyvals[i+1]; mayHoldData(key, value) {
			fields = append(fields, zap.String(key, fmt.Sprintf("(%T withheld)", value)))
		} else {
			fields = append(fields, zap.Any(key, value))
		}
	}
	return fields
}

// mayHoldData lets only single, plain values pass, so that a key which a later
// SDK adds cannot bring a payload with it.
func mayHoldData(key string, value any) bool {
	switch value.(type) {
	case nil, time.Time:
		return false
	case error:
		return true
	}
	key = strings.ToLower(key)
	if strings.HasSuffix(key, "error") || strings.HasSuffix(key, "result") {
		return true
	}
	plain := reflect.ValueOf(value)
	return plain.Kind() != reflect.String && plain.Kind() != reflect.Bool && !plain.CanInt() && !plain.CanUint() && !plain.CanFloat()
}
