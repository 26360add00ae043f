package sim_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/sim/simtest"
)

// browser speaks OData by hand. Its headers go with each request.
type browser struct {
	t          testing.TB
	client     *http.Client
	host, root string
	header     http.Header
}

// reply is an answer with its body.
type reply struct {
	status int
	header http.Header
	body   string
}

// at follows a path of names and positions through the JSON. A * stands for each entry of a list.
func (r reply) at(path string) string {
	var value any
	if json.Unmarshal([]byte(r.body), &value) != nil {
		return r.body
	}
	return follow(value, strings.Split(path, "/"))
}

func follow(value any, path []string) string {
	if len(path) == 0 {
		return fmt.Sprint(value)
	}
	switch value := value.(type) {
	case map[string]any:
		if inner, found := value[path[0]]; found {
			return follow(inner, path[1:])
		}
	case []any:
		var found []string
		for i, entry := range value {
			if path[0] == "*" || path[0] == strconv.Itoa(i) {
				found = append(found, follow(entry, path[1:]))
			}
		}
		return strings.Join(found, " ")
	}
	return "<absent>"
}

func (r reply) codes() string { return r.at("error/innererror/errordetails/*/code") }

// browse logs on to a service and fetches its CSRF token.
func browse(t testing.TB, system *simtest.System, root string) *browser {
	t.Helper()
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	host, _, _ := strings.Cut(system.URL, "?")
	b := &browser{t: t, client: &http.Client{Jar: jar}, host: host, root: root, header: http.Header{
		"Accept": {"application/json"}, "Content-Type": {"application/json"}, "Authorization": {"Basic ZGVtbzpkZW1v"},
	}}
	b.fetchToken()
	return b
}

func (b *browser) fetchToken() {
	b.header.Set("X-CSRF-Token", b.send(http.MethodHead, "", "", "X-CSRF-Token", "Fetch").header.Get("X-CSRF-Token"))
}

// try takes further headers as names and values in turn.
func (b *browser) try(method, path, body string, headers ...string) (reply, error) {
	request, err := http.NewRequestWithContext(b.t.Context(), method, b.host+b.root+"/"+strings.ReplaceAll(path, " ", "%20"), strings.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	request.Header = b.header.Clone()
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := b.client.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header, string(text)}, err
}

func (b *browser) send(method, path, body string, headers ...string) reply {
	b.t.Helper()
	r, err := b.try(method, path, body, headers...)
	require.NoError(b.t, err)
	return r
}

func (b *browser) must(status int, method, path, body string, headers ...string) reply {
	b.t.Helper()
	r := b.send(method, path, body, headers...)
	require.Equal(b.t, status, r.status, "%s %s: %s", method, path, r.body)
	return r
}

func (b *browser) get(path string) reply {
	b.t.Helper()
	return b.must(http.StatusOK, http.MethodGet, path, "")
}

func (b *browser) create(path, body string) reply {
	b.t.Helper()
	return b.must(http.StatusCreated, http.MethodPost, path, body)
}

func openService(t testing.TB, options sim.Options, root string) (*simtest.System, *browser) {
	t.Helper()
	system := simtest.Start(t, options)
	return system, browse(t, system, root)
}

// edited returns a text with one part replaced, which must be there.
func edited(t testing.TB, text, part, with string) string {
	t.Helper()
	require.Contains(t, text, part)
	return strings.Replace(text, part, with, 1)
}

func batchRequest(id, method, path, body string, headers ...string) string {
	return "Content-Type: application/http\r\nContent-Transfer-Encoding: binary\r\nContent-ID: " + id + "\r\n\r\n" + method + " " + path +
		" HTTP/1.1\r\n" + strings.Join(append(headers, "Accept: application/json", "Content-Type: application/json"), "\r\n") + "\r\n\r\n" + body
}

func multipart(boundary string, parts ...string) string {
	return "--" + boundary + "\r\n" + strings.Join(parts, "\r\n--"+boundary+"\r\n") + "\r\n--" + boundary + "--\r\n"
}

func changeSet(requests ...string) string {
	return "Content-Type: multipart/mixed; boundary=changes\r\n\r\n" + multipart("changes", requests...)
}

func (b *browser) batch(body string) reply {
	b.t.Helper()
	return b.send(http.MethodPost, "$batch", body, "Content-Type", "multipart/mixed; boundary=batch")
}

// statuses lists those of a batch's parts.
func (r reply) statuses() string {
	var found []string
	for _, rest := range strings.Split(r.body, "\r\nHTTP/1.1 ")[1:] {
		found = append(found, rest[:3])
	}
	return strings.Join(found, " ")
}
