package system_test

import (
	"context"
	"errors"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/filter"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

var companies = system.Schema{Table: "T001", Fields: []spec.Field{
	{Name: "MANDT", Type: spec.Clnt, Length: 3, Key: true},
	{Name: "BUKRS", Type: spec.Char, Length: 4, Key: true},
	{Name: "WAERS", Type: spec.Cuky, Length: 5},
}}

// twoPartitions is a source, and the directory that holds it, whose rows are its partitions' names.
type twoPartitions struct {
	system.Catalog
	system.Directory
	readErr error
}

func (s twoPartitions) Source(string) (system.Source, error) { return s, nil }

func (twoPartitions) Describe(context.Context, string) (system.Schema, error) { return companies, nil }

func (twoPartitions) HasRows(context.Context, system.Query) (bool, error) { return true, nil }

func (twoPartitions) Partitions(context.Context, system.Query, int) ([]system.Partition, error) {
	return []system.Partition{system.Partition("1000"), system.Partition("2000")}, nil
}

func (s twoPartitions) Read(_ context.Context, _ system.Query, partition system.Partition, visit func([]system.Row) error) error {
	return errors.Join(visit([]system.Row{{string(partition)}}), s.readErr)
}

func table(filters ...string) spec.Source {
	return spec.Source{System: "ecc", Table: "T001", Filters: filters}
}

func TestKeyLeavesOutTheClient(t *testing.T) {
	assert.Equal(t, []string{"BUKRS"}, system.Names(companies.Key()))
}

func TestNewQueryDefaultsToAllFields(t *testing.T) {
	query, err := system.NewQuery(t.Context(), twoPartitions{}, table("BUKRS='1000'"), nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"MANDT", "BUKRS", "WAERS"}, query.Fields)
	assert.Equal(t, filter.Compare("BUKRS", filter.Equal, "1000"), query.Where)
}

func TestAValueTooLongForItsFieldIsNotRetried(t *testing.T) {
	_, err := system.NewQuery(t.Context(), twoPartitions{}, table("BUKRS = '10000'"), nil)
	require.ErrorContains(t, err, `system ecc, table T001: filter "BUKRS = '10000'": field BUKRS is CHAR 4`)
	assert.True(t, fault.IsPermanent(err))
}

func TestAnUnknownFieldIsNotRetried(t *testing.T) {
	_, err := system.NewQuery(t.Context(), twoPartitions{}, table(), []string{"BUKRS", "WERKS"})
	require.EqualError(t, err, "system ecc, table T001: there is no field WERKS. `sapmigrate describe ecc T001` lists the fields")
	assert.True(t, fault.IsPermanent(err))
}

func TestReadAllJoinsPartitionsInOrder(t *testing.T) {
	rows, err := system.ReadAll(t.Context(), twoPartitions{}, table(), "BUKRS")
	require.NoError(t, err)
	assert.Equal(t, []system.Row{{"1000"}, {"2000"}}, rows)
}

func TestAFailedReadStaysRetryable(t *testing.T) {
	_, err := system.ReadAll(t.Context(), twoPartitions{readErr: io.ErrUnexpectedEOF}, table(), "BUKRS")
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	assert.False(t, fault.IsPermanent(err))
}
