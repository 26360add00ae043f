// Package captest_test loads into an OData server that this project did not write: SAP's CAP, in V4 and, through
// its adapter, in V2. The tests judge by requests of their own. They run with `make test-cap`.
package captest_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/testkit/backendtest"
)

// server is the address of the one server that all tests share. It is nil without TEST_CAP.
var server *url.URL

func TestMain(m *testing.M) { os.Exit(runWithServer(m)) }

func runWithServer(m *testing.M) int {
	if os.Getenv("TEST_CAP") != "1" {
		return m.Run()
	}
	node := exec.Command("node", "server.js")
	node.Dir, node.Stderr = "testdata/server", os.Stderr
	err := start(node)
	if node.Process != nil {
		defer func() {
			_ = node.Process.Kill() // it may have ended by itself
			_ = node.Wait()
		}()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "The CAP server has not started. Run these tests with `make test-cap`:", err)
		return 1
	}
	return backendtest.Run(m)
}

func start(node *exec.Cmd) error {
	// The server ends when this pipe is closed.
	if _, err := node.StdinPipe(); err != nil {
		return err
	}
	output, err := node.StdoutPipe()
	if err != nil {
		return err
	}
	if err := node.Start(); err != nil {
		return err
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if address, found := strings.CutPrefix(lines.Text(), "listening on "); found {
			go io.Copy(io.Discard, output) //nolint:errcheck // it only keeps the pipe from filling
			server, err = url.Parse(address)
			return err
		}
	}
	return errors.New("it has ended without an address")
}

// ask sends a request of the test's own, always in V4, and requires success.
func ask(t require.TestingT, method, resource, body string) []byte {
	request, err := http.NewRequest(method, server.String()+"/odata/v4/shop/"+strings.ReplaceAll(resource, " ", "%20"), strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json;IEEE754Compatible=true")
	if method != http.MethodGet {
		request.Header.Set("If-Match", "*")
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Less(t, response.StatusCode, http.StatusMultipleChoices, "%s %s: %s", method, resource, answer)
	return answer
}

// readAll returns the entities of all pages.
func readAll[T any](t require.TestingT, resource string) (all []T) {
	for resource != "" {
		var page struct {
			Value []T
			Next  string `json:"@odata.nextLink"`
		}
		require.NoError(t, json.Unmarshal(ask(t, http.MethodGet, resource, ""), &page))
		all, resource = append(all, page.Value...), page.Next
	}
	return all
}
