package ahead_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/migrate/ahead"
)

// run has six pieces of work, of which the earlier take longer.
func run(t *testing.T, failing int) (used []int, took time.Duration, err error) {
	began := time.Now()
	err = ahead.Run(t.Context(), 3, func(q *ahead.Queue[int]) (err error) {
		for i := 0; i < 6 && err == nil; i++ {
			err = q.Add(func(context.Context) (int, error) {
				time.Sleep(time.Duration(6-i) * time.Second)
				if i == failing {
					return 0, assert.AnError
				}
				return i, nil
			})
		}
		return err
	}, func(i int) error {
		used = append(used, i)
		return nil
	})
	return used, time.Since(began), err
}

func TestResultsComeInOrderFromWorkSideBySide(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		used, took, err := run(t, -1)
		require.NoError(t, err)
		assert.Equal(t, []int{0, 1, 2, 3, 4, 5}, used)
		assert.Equal(t, (6+3)*time.Second, took)
	})
}

func TestNothingIsUsedAfterAnErrorAndNoWorkOutlivesIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		used, took, err := run(t, 1)
		require.ErrorIs(t, err, assert.AnError)
		assert.Equal(t, []int{0}, used)
		assert.Equal(t, (6+3)*time.Second, took)
	})
}
