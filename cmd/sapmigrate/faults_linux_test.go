package main

import (
	"flag"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/testkit/faulttest"
)

var (
	faultSeed      = flag.Uint64("faults.seed", 1, "decides which fault waits for which document")
	faultDocuments = flag.Int("faults.documents", 480, "the least number of documents to load")
	faultCount     = flag.Int("faults.count", 0, "the least number of faults; 0 is each kind once")
)

func TestFaultsNeitherLoseNorDuplicate(t *testing.T) {
	t.Parallel()
	self, err := os.Executable()
	require.NoError(t, err)
	faulttest.Run(t, faulttest.Options{
		Program: self, Variables: []string{asCommand + "=1"}, Seed: *faultSeed, Documents: *faultDocuments, Faults: *faultCount,
	})
}
