package sim_test

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
)

const createsPartner = "POST A_BusinessPartner"

func TestACSRFTokenIsValidOnlyInItsSession(t *testing.T) {
	system, b := openService(t, s4, sim.PartnerPath)
	for _, token := range []string{"", "Fetch", browse(t, system, sim.PartnerPath).header.Get("X-CSRF-Token")} {
		assert.Equal(t, "Required", b.must(http.StatusForbidden, http.MethodPost, partners, barePartner, "X-CSRF-Token", token).header.Get("X-CSRF-Token"))
	}
	system.ExpireTokens()
	b.must(http.StatusForbidden, http.MethodPost, partners, barePartner)
	assert.Zero(t, system.Calls(createsPartner))
	b.fetchToken()
	b.create(partners, barePartner)
	b.client.Jar = nil
	b.must(http.StatusForbidden, http.MethodPost, partners, barePartner)
	assert.Equal(t, 1, system.Count("BUT000"))
}

func TestBearerTokensLogOnUntilTheyExpire(t *testing.T) {
	system, b := openService(t, s4, sim.PartnerPath)
	oauth := *b
	oauth.root, oauth.header = strings.TrimSuffix(sim.TokenPath, "/token"), b.header.Clone()
	oauth.header.Set("Content-Type", "application/x-www-form-urlencoded")
	oauth.must(http.StatusBadRequest, http.MethodPost, "token", "grant_type=password")
	oauth.must(http.StatusUnauthorized, http.MethodPost, "token", "grant_type=client_credentials", "Authorization", "Basic ZGVtbzp4")
	b.header.Set("Authorization", "Bearer "+oauth.must(http.StatusOK, http.MethodPost, "token", "grant_type=client_credentials").at("access_token"))
	b.create(partners, barePartner)
	system.ExpireTokens()
	b.must(http.StatusUnauthorized, http.MethodPost, partners, barePartner)
	assert.Equal(t, []int{1, 1}, []int{system.Count("BUT000"), system.FailedLogons()})
}

func TestIdempotentRequests(t *testing.T) {
	headers := []string{"RequestID", strings.Repeat("A1", 16), "RepeatabilityCreation", "Mon, 01 Jan 2024 00:00:00 GMT"}
	system, b := openService(t, s4, sim.PartnerPath)
	assert.Equal(t, "unsupported", b.must(http.StatusPreconditionFailed, http.MethodPost, partners, barePartner, headers...).header.Get("RepeatabilityResult"))
	assert.Zero(t, system.Count("BUT000"))

	system, b = openService(t, sim.Options{Kind: "s4", Idempotent: true}, sim.PartnerPath)
	b.must(http.StatusBadRequest, http.MethodPost, partners, `{}`, headers...)
	land, saved := make(chan struct{}), make(chan struct{})
	system.Intercept(func(sim.Call) sim.Fault { return sim.Fault{LandWhen: land, Saved: func() { close(saved) }} })
	_, err := b.try(http.MethodPost, partners, barePartner, headers...)
	require.Error(t, err)
	system.Intercept(nil)
	repeat := b.must(http.StatusCreated, http.MethodPost, partners, barePartner, headers...)
	assert.Equal(t, "accepted 1000000", repeat.header.Get("RepeatabilityResult")+" "+repeat.at("d/BusinessPartner"))
	assert.Zero(t, system.Count("BUT000"))
	close(land)
	<-saved
	assert.Equal(t, repeat.body, b.send(http.MethodPost, partners, barePartner, headers...).body)
	assert.Equal(t, 1, system.Count("BUT000"))
}

func TestFaultsStrikeODataRequests(t *testing.T) {
	system, b := openService(t, s4, sim.PartnerPath)
	for _, c := range []struct {
		fault         sim.Fault
		status, saves int
		shows         string
	}{
		{sim.Fault{DropRequest: true}, 0, 0, ""},
		{sim.Fault{DropAnswer: true}, 0, 1, ""},
		{sim.Fault{FailUpdate: true}, 400, 0, "Updating was not possible"},
		{sim.Fault{Dump: "TIME_OUT"}, 500, 0, "TIME_OUT"},
		{sim.Fault{Return: &sim.Message{Type: "E", ID: "ZZ", Number: "1"}}, 400, 0, "ZZ/001"},
		{sim.Fault{Return: &sim.Message{Type: "W", ID: "ZZ", Number: "2", Text: "Größe"}}, 201, 1, `Gr\u00f6\u00dfe`},
		{sim.Fault{Status: 429, RetryAfter: 7 * time.Second}, 429, 0, "7<html>"},
		{sim.Fault{StatusAfter: 504}, 504, 1, "Gateway Timeout"},
	} {
		before := system.Count("BUT000")
		system.Intercept(func(call sim.Call) sim.Fault {
			assert.Equal(t, createsPartner+" C1 sap-client=100", call.Function+" "+call.Value("BusinessPartnerIDByExtSystem")+" "+call.Query)
			return c.fault
		})
		r, err := b.try(http.MethodPost, partners+"?sap-client=100", barePartner)
		assert.Equal(t, c.status == 0, err != nil)
		assert.Equal(t, c.status, r.status)
		assert.Contains(t, r.header.Get("sap-message")+r.header.Get("Retry-After")+r.body, c.shows)
		assert.Equal(t, c.saves, system.Count("BUT000")-before, c)
	}
	assert.Equal(t, 8, system.Calls(createsPartner))
	for name, known := range map[string]bool{createsPartner: true, "GET $batch": true, "PATCH A_Product": true, "GET Zrates": true, "POST A_Partner": false, "PUSH A_Product": false} {
		assert.Equal(t, known, system.HasFunction(name), name)
	}
}

func TestRAPPagesAndAClassicServiceDoesNot(t *testing.T) {
	system, rap := openService(t, ecc, sim.ODataV4Path)
	rates := make([]row, 10_001)
	for i := range rates {
		rates[i] = row{"RATE_ID": strconv.Itoa(i + 1)}
	}
	require.NoError(t, system.Put("ZRATES", rates...))
	classic := browse(t, system, sim.ODataClassicPath)
	for _, c := range []struct {
		service *browser
		query   string
		rows    int
		hasNext bool
	}{
		{rap, "", 100, true}, {rap, "&$top=300", 300, false}, {rap, "&$top=6000", 5000, true},
		{classic, "&$top=10000", 10_000, false}, {classic, "&$skip=9000", 1001, false},
	} {
		body := c.service.get("Zrates?$select=Rate_Id" + c.query).body
		assert.Equal(t, c.rows, strings.Count(body, `"Rate_Id"`), c.query)
		assert.Equal(t, c.hasNext, strings.Contains(body, "skiptoken"), c.query)
	}
	classic.must(http.StatusInternalServerError, http.MethodGet, "Zrates", "")
}
