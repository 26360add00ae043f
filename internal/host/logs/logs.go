// Package logs makes the process's logger and adapts it for Temporal's SDK.
// Logs hold no secrets and no row values.
package logs

import (
	"fmt"
	"io"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// New returns a logger that writes a line of text to w for each entry at or
// above level: debug, info, warn or error. An empty level is info.
func New(level string, w io.Writer) (*zap.Logger, error) {
	threshold, err := zapcore.ParseLevel(level)
	if err != nil || threshold > zapcore.ErrorLevel {
		return nil, fmt.Errorf("the log level %q is unknown. Use debug, info, warn or error", level)
	}
	encoder := zapcore.NewConsoleEncoder(zap.NewDevelopmentEncoderConfig())
	out := zapcore.Lock(zapcore.AddSync(w))
	return zap.New(zapcore.NewCore(encoder, out, threshold), zap.ErrorOutput(out)), nil
}
