package sim_test

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
)

const (
	partners     = "A_BusinessPartner"
	firstPartner = "A_BusinessPartner('1000000')"
	barePartner  = `{"BusinessPartnerCategory":"2","OrganizationBPName1":"Bare","BusinessPartnerIDByExtSystem":"C1"}`
	wholePartner = `{
"BusinessPartnerCategory":"2","OrganizationBPName1":"Größe \"A\" & Söhne","SearchTerm1":"groesse","BusinessPartnerIDByExtSystem":"c0000100001",
"OrganizationFoundationDate":"\/Date(86400000)\/",
"to_BusinessPartnerAddress":[{"Country":"JP","CityName":"大阪市","StreetName":"Lane","HouseNumber":"7","Language":"JA",
  "to_EmailAddress":[{"EmailAddress":"Office@example.com"}],"to_PhoneNumber":{"results":[{"PhoneNumber":"0555 1"}]}}],
"to_BusinessPartnerRole":[{"BusinessPartnerRole":"FLCU00"},{"BusinessPartnerRole":"FLCU01"},{"BusinessPartnerRole":"FLVN00"},{"BusinessPartnerRole":"FLVN01"}],
"to_BusinessPartnerBank":[{"BankCountryKey":"DE","BankNumber":"99000001","BankAccount":"532013000","IBAN":"DE89370400440532013000"}],
"to_BusinessPartnerTax":[{"BPTaxType":"JP1","BPTaxNumber":"T123"}],
"to_Customer":{"CustomerAccountGroup":"0001","PostingIsBlocked":true,
  "to_CustomerCompany":[{"CompanyCode":"3000","ReconciliationAccount":"140000","PaymentTerms":"NT30"}],
  "to_CustomerSalesArea":[{"SalesOrganization":"3000","DistributionChannel":"10","Division":"00","Currency":"JPY","CustomerPaymentTerms":"NT60",
    "to_PartnerFunction":[{"PartnerFunction":"SH","CustomerPartnerDescription":"Gate"}],
    "to_SalesAreaTax":[{"DepartureCountry":"JP","CustomerTaxCategory":"MWST","CustomerTaxClassification":"1"}]}]},
"to_Supplier":{
  "to_SupplierCompany":[{"CompanyCode":"3000","ReconciliationAccount":"160000"}],
  "to_SupplierPurchasingOrg":[{"PurchasingOrganization":"3000","PurchaseOrderCurrency":"JPY","MinimumOrderAmount":"1500"}]}}`
	expandPartner = "$expand=to_BusinessPartnerAddress/to_EmailAddress,to_BusinessPartnerRole,to_BusinessPartnerBank,to_BusinessPartnerTax," +
		"to_Customer/to_CustomerCompany,to_Customer/to_CustomerSalesArea/to_PartnerFunction,to_Customer/to_CustomerSalesArea/to_SalesAreaTax," +
		"to_Supplier/to_SupplierCompany,to_Supplier/to_SupplierPurchasingOrg/to_PartnerFunction"
	firstSalesArea = "A_CustomerSalesArea(Customer='3000000',SalesOrganization='3000',DistributionChannel='10',Division='00')"
)

func TestDeepInsertCreatesACustomerAndSupplier(t *testing.T) {
	system, b := openService(t, s4, sim.PartnerPath)
	created := b.create(partners, wholePartner)
	assert.Equal(t, b.host+b.root+"/"+firstPartner, created.header.Get("Location"))
	for path, want := range map[string]string{
		"Customer": "3000000", "Supplier": "7000000", "SearchTerm1": "GROESSE", "OrganizationBPName1": `Größe "A" & Söhne`,
		"BirthDate": "<nil>", "OrganizationFoundationDate": "/Date(86400000)/", "to_Customer/PostingIsBlocked": "true",
		"to_BusinessPartnerAddress/results/0/Language": "JA", "to_BusinessPartnerBank/results/0/BankIdentification": "0001",
		"to_Customer/to_CustomerSalesArea/results/0/to_PartnerFunction/results/*/PartnerFunction": "SP BP PY SH",
		"to_Supplier/to_SupplierPurchasingOrg/results/0/MinimumOrderAmount":                       "1500",
	} {
		assert.Equal(t, want, created.at("d/"+path), path)
	}
	for table, want := range map[string][]string{
		"BUT000 PARTNER BPEXT FOUND_DAT":                 {"0001000000 C0000100001 19700102"},
		"KNA1 KUNNR STRAS SPRAS TELF1 STCD1 SPERR KTOKD": {"0003000000 Lane 7 J 0555 1 T123 X 0001"},
		"LFA1 LIFNR ORT01 KTOKK":                         {"0007000000 大阪市 SUPL"},
		"KNB1 KUNNR AKONT":                               {"0003000000 0000140000"},
		"KNVP PARVW KUNN2":                               {"AG 0003000000", "RE 0003000000", "RG 0003000000", "WE 0003000000"},
		"WYT3 PARVW LIFN2":                               {"BA 0007000000", "LF 0007000000", "RS 0007000000"},
		"KNVI ALAND TAXKD":                               {"JP 1"},
		"LFM1 MINBW":                                     {"15.00"},
		"LFBK BANKN":                                     {"532013000"},
		"ADR6 FLGDEFAULT SMTP_ADDR":                      {"X Office@example.com"},
	} {
		names := strings.Fields(table)
		assert.Equal(t, want, stored(system, names[0], names[1:]...), table)
	}
}

func TestARefusedDeepInsertSavesNothing(t *testing.T) {
	system, b := openService(t, s4, sim.PartnerPath)
	for _, c := range [][3]string{
		{`"CityName"`, `"City"`, "Property 'City' is invalid"},
		{`"SearchTerm1"`, `"Customer"`, "not creatable"},
		{`"groesse"`, `"123456789012345678901"`, "SearchTerm1"},
		{`"1500"`, `1500`, "MinimumOrderAmount"},
		{`"1500"`, `"1500.5"`, "00/011"},
		{`:true`, `:"X"`, "PostingIsBlocked"},
		{`\/Date(86400000)\/`, `1970-01-02T00:00:00`, "OrganizationFoundationDate"},
		{`86400000`, `86400001`, "OrganizationFoundationDate"},
		{`"to_Supplier":{`, `"to_Supplier":{"Supplier":"4711",`, "CVI_MAPPING/030"},
		{`"SearchTerm1"`, `"LastName"`, "R1/286"},
		{`"Country":"JP"`, `"Country":"XX"`, `"target":"Country"`},
		{`"JA"`, `"XX"`, "00/297"},
		{`"SH"`, `"WE"`, "VP/105"},
		{`"SH"`, `"VN"`, "VP/321"},
		{`"SH"`, `"SH","BPCustomerNumber":"99"`, "F2/153"},
		{`{"BusinessPartnerRole":"FLCU00"},`, ``, "FLCU00"},
		{`{"BusinessPartnerRole":"FLCU01"},`, ``, "FLCU01"},
		{`{"BusinessPartnerRole":"FLVN00"},`, ``, "FLVN00"},
		{`,{"BusinessPartnerRole":"FLVN01"}`, ``, "FLVN01"},
		{`"FLVN01"`, `"FLVN00"`, "SV/009"},
		{`"140000"`, `"160000"`, "F2/028"},
		{`"99000001"`, `"1"`, "R1/228"},
		{`DE89`, `DE88`, "BF00/003"},
		{`Office@`, `Office`, "XS/138"},
		{`"Currency":"JPY",`, ``, `"target":"Currency"`},
		{`"DepartureCountry":"JP"`, `"DepartureCountry":"DE"`, "do not fit"},
		{`"PaymentTerms":"NT30"`, `"CustomerAccountGroup":"0002"`, "do not fit"},
	} {
		assert.Contains(t, b.must(http.StatusBadRequest, http.MethodPost, partners, edited(t, wholePartner, c[0], c[1])).body, c[2], c[1])
	}
	both := strings.NewReplacer("NT30", "XXXX", "DE89", "DE88").Replace(wholePartner)
	assert.Equal(t, "BF00/003 00/058", b.send(http.MethodPost, partners, both).codes())
	b.must(http.StatusMethodNotAllowed, http.MethodPost, "A_Customer", `{"CustomerAccountGroup":"0001"}`)
	b.must(http.StatusUnsupportedMediaType, http.MethodPost, partners, barePartner, "Content-Type", "text/plain")
	b.must(http.StatusBadRequest, http.MethodPost, partners+"?$format=json", barePartner)
	b.must(http.StatusBadRequest, http.MethodPost, partners, barePartner+"}")
	for _, table := range []string{"BUT000", "ADRC", "KNA1", "CVI_CUST_LINK"} {
		assert.Zero(t, system.Count(table), table)
	}
}

func TestPartnersAreReadWithQueryOptions(t *testing.T) {
	system, b := openService(t, sim.Options{Kind: "s4", Generate: 10}, sim.PartnerPath)
	b.create(partners, wholePartner)
	_, err := system.Update("BUT000", row{"PARTNER": "0000100002"}, row{"BPEXT": "IT'S"})
	require.NoError(t, err)
	for query, want := range map[string]string{
		"$filter=BusinessPartnerIDByExtSystem eq 'C0000100001' or BusinessPartnerIDByExtSystem eq 'IT''S'": "100002 1000000",
		"$filter=BusinessPartnerIDByExtSystem eq 'c0000100001'":                                            "",
		"$filter=BusinessPartnerCategory eq '2' and (Customer eq '3000000' or Supplier eq 'X1008')":        "1000000 X1008",
		"$filter=BusinessPartner eq '100001' or substringof('Söhne',OrganizationBPName1) eq true":          "100001 1000000",
		"$filter=OrganizationFoundationDate ne null and BusinessPartnerIsBlocked eq false":                 "1000000",
		"$orderby=BusinessPartner desc&$skip=1&$top=2":                                                     "1000000 100010",
	} {
		assert.Equal(t, want, b.get(partners+"?"+query).at("d/results/*/BusinessPartner"), query)
	}
	assert.Equal(t, "11", b.get(partners+"?$top=1&$inlinecount=allpages").at("d/__count"))
	assert.Equal(t, "11", b.get(partners+"/$count").body)
	assert.Equal(t, "3000", b.get(firstPartner+"/to_Customer/to_CustomerCompany").at("d/results/*/CompanyCode"))
	assert.Equal(t, "JP", b.get(firstSalesArea+"/to_SalesAreaTax").at("d/results/*/DepartureCountry"))
	assert.Equal(t, "AG RE RG WE", b.get(firstSalesArea+"/to_PartnerFunction?sap-language=DE").at("d/results/*/PartnerFunction"))

	narrow := b.get(firstPartner + "?" + expandPartner + "&$select=Customer,to_Customer/to_CustomerCompany/PaymentTerms,to_BusinessPartnerTax")
	assert.Equal(t, "NT30", narrow.at("d/to_Customer/to_CustomerCompany/results/0/PaymentTerms"))
	assert.Equal(t, "T123", narrow.at("d/to_BusinessPartnerTax/results/0/BPTaxNumber"))
	for _, path := range []string{"Supplier", "to_Supplier", "to_Customer/Customer", "to_Customer/to_CustomerCompany/results/0/CompanyCode"} {
		assert.Equal(t, "<absent>", narrow.at("d/"+path), path)
	}
	// A generated partner passes the service's checks, with its IBAN.
	b.must(http.StatusNoContent, http.MethodPatch, "A_BusinessPartnerBank(BusinessPartner='100001',BankIdentification='0001')", `{"CollectionAuthInd":true}`)
	b.must(http.StatusNotFound, http.MethodGet, "A_BusinessPartner('5')", "")
	for _, query := range []string{"$select=Nothing", "$expand=to_Nothing", "$filter=Customer eq 3000000", "$filter=Customer eq '12345678901'"} {
		b.must(http.StatusBadRequest, http.MethodGet, partners+"?"+query, "")
	}
}

func TestAChangeNeedsTheETagAndTheLock(t *testing.T) {
	system, b := openService(t, s4, sim.PartnerPath)
	etag, rename := b.create(partners, wholePartner).at("d/__metadata/etag"), `{"OrganizationBPName1":"New"}`
	assert.Equal(t, etag, b.get(firstPartner).header.Get("ETag"))
	b.must(http.StatusPreconditionRequired, http.MethodPatch, firstPartner, rename)
	b.must(http.StatusNoContent, "MERGE", firstPartner, rename, "If-Match", etag)
	b.must(http.StatusPreconditionFailed, http.MethodPatch, firstPartner, rename, "If-Match", etag)
	assert.Equal(t, []string{"New GROESSE"}, stored(system, "KNA1", "NAME1", "SORTL"))
	for _, body := range []string{`{"Customer":"1"}`, `{"BusinessPartner":"1"}`, `{"BusinessPartnerGrouping":"0002"}`, `{"to_Customer":{}}`} {
		b.must(http.StatusBadRequest, http.MethodPatch, firstPartner, body, "If-Match", "*")
	}

	b.must(http.StatusNoContent, http.MethodPatch, "A_BusinessPartnerAddress(BusinessPartner='1000000',AddressID='20000')", `{"CityName":"Kobe"}`)
	assert.Equal(t, []string{"Kobe"}, stored(system, "LFA1", "ORT01"))
	b.create("A_Customer('3000000')/to_CustomerCompany", `{"CompanyCode":"1000","ReconciliationAccount":"140000"}`)
	b.create("A_CustomerCompany", `{"Customer":"3000000","CompanyCode":"2000","ReconciliationAccount":"140000"}`)
	assert.Equal(t, []string{"1000", "2000", "3000"}, stored(system, "KNB1", "BUKRS"))
	b.must(http.StatusNoContent, http.MethodDelete, "A_BusinessPartnerTaxNumber(BusinessPartner='1000000',BPTaxType='JP1')", "")
	assert.Equal(t, []string{""}, stored(system, "KNA1", "STCD1"))
	b.must(http.StatusMethodNotAllowed, http.MethodDelete, firstSalesArea, "")

	release, err := system.HoldLock("BUT000", "0001000000", time.Hour)
	require.NoError(t, err)
	assert.Equal(t, "R1/086", b.send(http.MethodPatch, firstSalesArea, `{"OrderIsBlockedForCustomer":"01"}`).codes())
	release()
	b.must(http.StatusNoContent, http.MethodPatch, firstSalesArea, `{"OrderIsBlockedForCustomer":"01"}`)
	assert.Equal(t, []string{"01 JPY"}, stored(system, "KNVV", "AUFSD", "WAERS"))
}

func TestARoleMakesAPartnerACustomer(t *testing.T) {
	system, b := openService(t, s4, sim.PartnerPath)
	b.create(partners, barePartner)
	b.must(http.StatusNoContent, http.MethodGet, firstPartner+"/to_Customer", "")
	role := `{"BusinessPartnerRole":"FLCU00"}`
	assert.Equal(t, "CVI_EI/015", b.send(http.MethodPost, firstPartner+"/to_BusinessPartnerRole", role).codes())
	b.create(firstPartner+"/to_BusinessPartnerAddress", `{"Country":"DE"}`)
	b.create(firstPartner+"/to_BusinessPartnerRole", role)
	assert.Equal(t, []string{"Bare DE CUST"}, stored(system, "KNA1", "NAME1", "LAND1", "KTOKD"))
}

func TestAChangeSetIsAllOrNothing(t *testing.T) {
	for root, status := range map[string]int{sim.PartnerPath: http.StatusAccepted, sim.PartnerV4Path: http.StatusOK} {
		system, b := openService(t, s4, root)
		changes := func(country string) string {
			return changeSet(batchRequest("1", "POST", partners, barePartner), batchRequest("2", "POST", "$1/to_BusinessPartnerAddress", `{"Country":"`+country+`"}`))
		}
		read := batchRequest("3", "GET", partners+"?$top=1", "")
		failed := b.batch(multipart("batch", read, changes("XX")))
		assert.Equal(t, status, failed.status)
		assert.Equal(t, "200 400", failed.statuses())
		assert.Zero(t, system.Count("BUT000"))
		assert.Equal(t, "201 201 200", b.batch(multipart("batch", changes("DE"), read)).statuses())
		assert.Equal(t, 1, system.Count("BUT020"))
		assert.Equal(t, "200", b.batch(multipart("batch", read)).statuses())
		assert.Equal(t, []int{2, 1}, []int{system.Calls("POST $batch"), system.Calls("GET $batch")})

		for _, malformed := range []string{
			strings.ReplaceAll(multipart("batch", changes("DE")), "\r\n", "\n"), multipart("batch", changeSet(read)), multipart("batch", strings.TrimSuffix(read, "\r\n")),
		} {
			assert.Equal(t, http.StatusBadRequest, b.batch(malformed).status)
		}
	}
}

func TestPartnersInV4(t *testing.T) {
	_, b := openService(t, s4, sim.PartnerV4Path)
	body := strings.NewReplacer(`\/Date(86400000)\/`, "1970-01-02", `{"results":[{"PhoneNumber":"0555 1"}]}`, "[]").Replace(wholePartner)
	assert.Contains(t, b.must(http.StatusBadRequest, http.MethodPost, partners, body).at("error/message"), "MinimumOrderAmount")
	etag := b.must(http.StatusCreated, http.MethodPost, partners, body, "Content-Type", "application/json;IEEE754Compatible=true").at("@odata.etag")
	assert.Equal(t, "Country", b.send(http.MethodPost, partners, `{"BusinessPartnerCategory":"1","LastName":"L","to_BusinessPartnerAddress":[{}]}`).at("error/target"))
	read := b.get(partners + "?$count=true&$select=OrganizationFoundationDate&$expand=to_Supplier($select=SupplierName;$expand=to_SupplierPurchasingOrg($select=MinimumOrderAmount))")
	assert.Contains(t, read.body, `"@odata.count":1,`)
	assert.Contains(t, read.body, `"BusinessPartner":"1000000","OrganizationFoundationDate":"1970-01-02","to_Supplier":{"Supplier":"7000000","SupplierName"`)
	assert.Contains(t, read.body, `[{"Supplier":"7000000","PurchasingOrganization":"3000","MinimumOrderAmount":1500}]`)
	assert.Equal(t, "X", b.must(http.StatusOK, http.MethodPatch, firstPartner, `{"SearchTerm1":"x"}`, "If-Match", etag).at("SearchTerm1"))
	b.must(http.StatusMethodNotAllowed, "MERGE", firstPartner, `{}`, "If-Match", "*")
}

func TestMetadataSaysWhatMayBeWritten(t *testing.T) {
	system, _ := start(t, s4)
	for root, parts := range map[string][]string{
		sim.PartnerPath: {
			`<Property Name="Customer" Type="Edm.String" MaxLength="10" sap:display-format="UpperCase" sap:label="Customer" sap:creatable="false" sap:updatable="false"/>`,
			`<EntitySet Name="A_Customer" EntityType="API_BUSINESS_PARTNER.A_CustomerType" sap:creatable="false"`,
			`Name="Language" Type="Edm.String" MaxLength="2" sap:label="Language"/>`, `MaxLength="26" ConcurrencyMode="Fixed"`, `A_CustomerType" Multiplicity="0..1"`,
		},
		sim.PartnerV4Path:  {`A_BusinessPartnerType/Customer"><Annotation Term="SAP__core.Computed"/>`, `SAP__capabilities.InsertRestrictions`, `Path="to_Customer" Target="A_Customer"`},
		sim.ProductPath:    {`Name="NetWeight" Type="Edm.Decimal" Precision="13" Scale="3" sap:unit="WeightUnit"`},
		sim.SalesOrderPath: {`Name="ConditionRateValue" Type="Edm.Decimal" Precision="24" Scale="9"`},
	} {
		metadata := browse(t, system, root).get("$metadata").body
		require.NoError(t, xml.Unmarshal([]byte(metadata), &node{}), root)
		for _, part := range parts {
			assert.Contains(t, metadata, part)
		}
	}
	_, old := openService(t, ecc, sim.PartnerPath)
	old.must(http.StatusNotFound, http.MethodGet, "$metadata", "")
}

// BenchmarkPartnerService counts the caller's work too. Each partner is created, and read back among a hundred.
func BenchmarkPartnerService(bench *testing.B) {
	_, b := openService(bench, s4, sim.PartnerPath)
	var references []string
	for i := 0; bench.Loop(); i++ {
		references = append(references, fmt.Sprintf("BusinessPartnerIDByExtSystem eq 'C%d'", i))
		b.create(partners, strings.Replace(wholePartner, "c0000100001", fmt.Sprint("C", i), 1))
		if len(references) == 100 {
			read := b.get(partners + "?" + expandPartner + "&$filter=" + strings.Join(references, " or "))
			require.Equal(bench, 100, strings.Count(read.body, `"BusinessPartnerIDByExtSystem"`))
			references = nil
		}
	}
}
