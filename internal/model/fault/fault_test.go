package fault_test

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
)

func TestOnlyMarkedErrorsArePermanent(t *testing.T) {
	marked := fault.Permanent(io.EOF)
	assert.True(t, fault.IsPermanent(marked))
	assert.True(t, fault.IsPermanent(fmt.Errorf("read MARA: %w", marked)))
	assert.True(t, fault.IsPermanent(errors.Join(io.ErrClosedPipe, marked)))
	assert.False(t, fault.IsPermanent(io.EOF))
	assert.False(t, fault.IsPermanent(nil))
}

func TestMarkingKeepsTextAndCause(t *testing.T) {
	err := fault.Permanentf("table %s: %w", "MARA", io.EOF)
	require.EqualError(t, err, "table MARA: EOF")
	require.ErrorIs(t, err, io.EOF)
	assert.True(t, fault.IsPermanent(err))
	assert.NoError(t, fault.Permanent(nil))
}
