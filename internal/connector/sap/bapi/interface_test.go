package bapi_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/connector/sap/bapi"
	"github.com/sapmigrate/sapmigrate/internal/connector/sap/reader"
	"github.com/sapmigrate/sapmigrate/internal/connector/sap/saptest"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestAFunctionThatIsNotRemoteEnabledIsRefusedBeforeItDumps(t *testing.T) {
	f := start(t, 0)
	l := rates()
	l.def.TargetBAPI = "DB_COMMIT"
	_, err := f.target.Prepare(t.Context(), l.def, l.layout())
	require.ErrorContains(t, err, "function DB_COMMIT is not remote-enabled")
	assert.True(t, fault.IsPermanent(err))

	_, err = saptest.ConnectSOAP(t, f.URL).Call(t.Context(), &sap.Function{Name: "DB_COMMIT"}, sap.Params{})
	require.ErrorContains(t, err, "CALL_FUNCTION_NOT_REMOTE")
}

// echoing takes its key from the rows that the function hands back.
func echoing(countries ...string) load {
	l := load{
		def:      spec.Definition{TargetBAPI: "Z_LOAD_ZRATES", BAPI: spec.BAPI{KeyFrom: map[string]string{"LAND1": "ROWS-LAND1"}}, Children: []spec.Child{child("ZRATES")}},
		inputs:   []string{"", "ROWS-RATE_ID ROWS-LAND1"},
		assigned: []spec.Field{{Name: "LAND1", Type: spec.Char, Length: 3}},
		rows:     [][]system.Row{{{}}, nil},
	}
	for i, country := range countries {
		l.rows[1] = append(l.rows[1], system.Row{"000000000" + string(rune('1'+i)), country})
	}
	return l
}

func TestAKeyIsFoundAmongSeveralRowsUnlessTheyDisagree(t *testing.T) {
	f := start(t, 0)
	assert.Equal(t, "no_key", f.refused(echoing("", "")).Refusals[0].Code)

	two := echoing("DE", "", "US")
	refusal := f.refused(two).Refusals[0]
	assert.Equal(t, "several_keys", refusal.Code)
	assert.Contains(t, refusal.Text, "DE, US")

	two.def.BAPI.CommitsItself = true
	_, answer, err := f.send(two)
	require.ErrorContains(t, err, "DE, US")
	assert.True(t, fault.IsPermanent(err) && !answer.Refused(), "what may be saved must not count as refused")

	assert.Equal(t, map[string]string{"LAND1": "DE"}, f.save(echoing("", "DE", "", "DE")))
}

// rewriting returns the fixture over SOAP, with its answers changed to what the simulator cannot give.
func (f fixture) rewriting(rewrite func(answer string) string) fixture {
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := httptest.NewRecorder()
		f.ServeHTTP(answer, r)
		maps.Copy(w.Header(), answer.Header())
		w.Header().Del("Content-Length")
		w.WriteHeader(answer.Code)
		_, _ = w.Write([]byte(rewrite(answer.Body.String())))
	}))
	f.t.Cleanup(front.Close)
	f.target = bapi.NewTarget(reader.New(saptest.ConnectSOAP(f.t, front.URL+"?client=100")))
	return f
}

func TestNestedParametersAreRefusedOverSOAP(t *testing.T) {
	plain := start(t, 0)
	for dataType, want := range map[string]string{"STRU": "parameter ROWS holds the structure AMOUNT", "TTYP": "field AMOUNT of parameter ROWS is a table"} {
		f := plain.rewriting(strings.NewReplacer("<DATATYPE>CURR<", "<DATATYPE>"+dataType+"<").Replace)
		l := rates()
		_, err := f.target.Prepare(t.Context(), l.def, l.layout())
		require.ErrorContains(t, err, want)
		assert.True(t, fault.IsPermanent(err))

		function, err := f.target.Function(t.Context(), l.def.TargetBAPI, func(sap.Param) bool { return true })
		require.NoError(t, err)
		_, err = f.target.Call(t.Context(), function, sap.Params{Tables: map[string][]sap.Record{"ROWS": {{"AMOUNT": "1"}}}})
		require.ErrorContains(t, err, want)
	}
	assert.Zero(t, plain.Calls("Z_LOAD_ZRATES"))
}

func TestAnExceptionIsARefusalAndItsMessageMayBeALock(t *testing.T) {
	const raised = `<e:Envelope xmlns:e="http://schemas.xmlsoap.org/soap/envelope/"><e:Body><e:Fault><faultstring>ERROR</faultstring><detail>` +
		`<Z_LOAD_ZRATES.Exception><Name>ERROR</Name><Text>It is locked</Text><Message><ID>ZZ</ID><Number>009</Number></Message></Z_LOAD_ZRATES.Exception>` +
		`</detail></e:Fault></e:Body></e:Envelope>`
	f := start(t, 0).rewriting(func(answer string) string {
		if strings.Contains(answer, "Z_LOAD_ZRATES.Response") {
			return raised
		}
		return answer
	})
	l := rates()
	assert.Equal(t, system.Answer{Refusals: []spec.Message{{Code: "ERROR", Text: "Z_LOAD_ZRATES raised ERROR: It is locked"}}}, f.refused(l))
	l.def.BAPI.LockMessages = []string{"ZZ 009"}
	assert.True(t, f.refused(l).Locked)
	assert.Zero(t, f.Count("ZRATES"))
}
