package embedded

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"go.temporal.io/server/common/log/tag"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// serverLogger passes on the server's warnings and errors while it serves.
// During a start or stop, its services report that they cannot reach each other, so
// these entries get the level debug. Its entries at level info always get the level debug.
type serverLogger struct {
	zap     *zap.Logger
	serving *atomic.Bool
}

func newServerLogger(logger *zap.Logger) serverLogger {
	return serverLogger{zap: logger.Named("temporal"), serving: new(atomic.Bool)}
}

// Debug drops the entry, since the server may put whole requests into it.
func (l serverLogger) Debug(string, ...tag.Tag) {}

func (l serverLogger) Info(msg string, tags ...tag.Tag)   { l.write(zap.DebugLevel, msg, tags) }
func (l serverLogger) Warn(msg string, tags ...tag.Tag)   { l.write(zap.WarnLevel, msg, tags) }
func (l serverLogger) Error(msg string, tags ...tag.Tag)  { l.write(zap.ErrorLevel, msg, tags) }
func (l serverLogger) DPanic(msg string, tags ...tag.Tag) { l.write(zap.ErrorLevel, msg, tags) }
func (l serverLogger) Panic(msg string, tags ...tag.Tag)  { l.Fatal(msg, tags...) }

// Fatal must not return. It panics, so that a failed start can become an error.
func (l serverLogger) Fatal(msg string, tags ...tag.Tag) {
	for _, t := range tags {
		msg += fmt.Sprintf(", %s: %v", t.Key(), t.Value())
	}
	panic(fatalError{errors.New(msg)})
}

func (l serverLogger) write(level zapcore.Level, msg string, tags []tag.Tag) {
	if !l.serving.Load() || clientDisconnected(tags) {
		level = zap.DebugLevel
	}
	entry := l.zap.Check(level, msg)
	if entry == nil {
		return
	}
	fields := make([]zap.Field, len(tags))
	for i, t := range tags {
		if native, ok := t.(tag.ZapTag); ok {
			fields[i] = native.Field()
		} else {
			fields[i] = zap.Any(t.Key(), t.Value())
		}
	}
	entry.Write(fields...)
}

// clientDisconnected recognises the errors that follow when a client disconnects, as every
// worker does when it stops. The server's layers pass them on as text.
func clientDisconnected(tags []tag.Tag) bool {
	for _, t := range tags {
		if t.Key() == "error" && strings.Contains(fmt.Sprint(t.Value()), context.Canceled.Error()) {
			return true
		}
	}
	return false
}

type fatalError struct{ error }

// recoverFatal, when deferred, turns a Fatal entry into *err.
func recoverFatal(err *error) {
	switch cause := recover().(type) {
	case nil:
	case fatalError:
		*err = cause
	default:
		panic(cause)
	}
}
