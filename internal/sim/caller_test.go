package sim_test

import (
	"encoding/xml"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/sim/simtest"
)

type row = sim.Row

// node is an element of an answer.
type node struct {
	XMLName  xml.Name
	Text     string `xml:",chardata"`
	Children []node `xml:",any"`
}

// at follows a path of element names, and returns an empty node where there is none.
func (n node) at(path ...string) node {
	if len(path) == 0 {
		return n
	}
	for _, child := range n.Children {
		if child.XMLName.Local == path[0] {
			return child.at(path[1:]...)
		}
	}
	return node{}
}

func (n node) column(field string) []string {
	var values []string
	for _, item := range n.Children {
		values = append(values, item.at(field).Text)
	}
	return values
}

func (n node) code() string {
	return n.at("TYPE").Text + " " + n.at("ID").Text + " " + n.at("NUMBER").Text
}

// answer is the response or the fault in an envelope.
type answer struct {
	node
	status int
}

func (a answer) exception() string { return a.at("faultstring").Text }
func (a answer) dump() string      { return a.at("detail", "Error", "type").Text }

// errors lists RETURN's messages of type E, whether it is a table or a structure.
func (a answer) errors() []string {
	var codes []string
	for _, message := range append(a.at("RETURN").Children, a.at("RETURN")) {
		if message.at("TYPE").Text == "E" {
			codes = append(codes, message.code())
		}
	}
	return codes
}

func value(name, text string) string {
	return "<" + name + ">" + html.EscapeString(text) + "</" + name + ">"
}

func structure(name string, fields row) string {
	var content strings.Builder
	for field, text := range fields {
		content.WriteString(value(field, text))
	}
	return "<" + name + ">" + content.String() + "</" + name + ">"
}

func table(name string, rows ...row) string {
	var content strings.Builder
	for _, fields := range rows {
		content.WriteString(structure("item", fields))
	}
	return "<" + name + ">" + content.String() + "</" + name + ">"
}

// caller speaks SOAP by hand, in a stateful session unless its query is changed.
type caller struct {
	t               *testing.T
	client          *http.Client
	address         string
	query, password string
}

func connect(t *testing.T, system *simtest.System) *caller {
	t.Helper()
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	host, _, _ := strings.Cut(system.URL, "?")
	return &caller{t: t, client: &http.Client{Jar: jar}, address: host + sim.Path, query: "sap-client=100&session_mode=1", password: sim.Password}
}

func start(t *testing.T, options sim.Options) (*simtest.System, *caller) {
	t.Helper()
	system := simtest.Start(t, options)
	return system, connect(t, system)
}

func (c *caller) try(function string, params ...string) (answer, error) {
	body := `<e:Envelope xmlns:e="http://schemas.xmlsoap.org/soap/envelope/"><e:Header/><e:Body><f:` + function +
		` xmlns:f="urn:sap-com:document:sap:rfc:functions">` + strings.Join(params, "") + `</f:` + function + `></e:Body></e:Envelope>`
	request, err := http.NewRequestWithContext(c.t.Context(), http.MethodPost, c.address+"?"+c.query, strings.NewReader(body))
	if err != nil {
		return answer{}, err
	}
	request.Header.Set("Content-Type", "text/xml; charset=utf-8")
	request.SetBasicAuth(sim.User, c.password)
	response, err := c.client.Do(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil || !strings.Contains(response.Header.Get("Content-Type"), "xml") {
		return answer{status: response.StatusCode}, err
	}
	var envelope node
	if err := xml.Unmarshal(text, &envelope); err != nil {
		return answer{}, err
	}
	return answer{envelope.at("Body").Children[0], response.StatusCode}, nil
}

func (c *caller) call(function string, params ...string) answer {
	c.t.Helper()
	a, err := c.try(function, params...)
	require.NoError(c.t, err)
	return a
}

// bapi calls a function that must answer, and asks for its RETURN table.
func (c *caller) bapi(function string, params ...string) answer {
	c.t.Helper()
	a := c.call(function, append(params, table("RETURN"))...)
	require.Equal(c.t, http.StatusOK, a.status, a.at("detail", "Error", "message").Text)
	return a
}

func (c *caller) commit() answer {
	c.t.Helper()
	return c.bapi("BAPI_TRANSACTION_COMMIT", value("WAIT", "X"))
}

// save calls a BAPI and commits, both without errors.
func (c *caller) save(function string, params ...string) answer {
	c.t.Helper()
	a := c.bapi(function, params...)
	require.Empty(c.t, a.errors(), a.at("RETURN").column("MESSAGE"))
	require.Empty(c.t, c.commit().errors())
	return a
}

// stored returns some fields of a table's rows, joined by blanks.
func stored(system *simtest.System, table string, fields ...string) []string {
	var lines []string
	for _, r := range system.Rows(table) {
		var values []string
		for _, field := range fields {
			values = append(values, r[field])
		}
		lines = append(lines, strings.Join(values, " "))
	}
	return lines
}
