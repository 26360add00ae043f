package draft_test

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/examples"
	"github.com/sapmigrate/sapmigrate/internal/draft"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

// pair is a source field and the input that it is sent to.
type pair struct{ source, input string }

// pairsOf lists each pair of a definition once. Fixed values, and entries that are only reconciled, are no pairs.
func pairsOf(def spec.Definition) (pairs []pair) {
	for _, part := range append([]spec.Child{{FieldMapping: def.FieldMapping}}, def.Children...) {
		for _, entry := range part.FieldMapping {
			p := pair{entry.SourceField, entry.BAPIField}
			if def.ServiceForm() {
				p.input = path.Join(part.Navigation, path.Base(entry.TargetField))
			}
			if p.source != "" && p.input != "" && !slices.Contains(pairs, p) {
				pairs = append(pairs, p)
			}
		}
	}
	return pairs
}

var proposedLine = regexp.MustCompile(`(?m)^[ #]*(?:navigation: (\S+)|- \{source_field: (\S+), (?:bapi|target)_field: ([^,}]+))`)

// proposalsOf lists the pairs that a draft has or offers.
func proposalsOf(text []byte) (pairs []pair) {
	navigation := ""
	for _, line := range proposedLine.FindAllStringSubmatch(string(text), -1) {
		navigation = cmp.Or(line[1], navigation)
		if line[2] != "" {
			pairs = append(pairs, pair{line[2], path.Join(navigation, path.Base(line[3]))})
		}
	}
	return pairs
}

// tally divides a shipped definition's pairs by what the draft does with them.
type tally struct {
	// found are in the draft. For offered and asked it has a question, with and without the right candidate. It fills other in another way, or cannot send them.
	found, offered, asked, other int
	// wrong counts the draft's pairs that contradict the shipped definition, and more its pairs of which that says nothing.
	wrong, more int
}

func (t tally) pairs() int { return t.found + t.offered + t.asked + t.other }

func (t *tally) add(more tally) {
	*t = tally{t.found + more.found, t.offered + more.offered, t.asked + more.asked, t.other + more.other, t.wrong + more.wrong, t.more + more.more}
}

func groupOf(input string) string {
	if parameter, _, isField := strings.Cut(input, "-"); isField {
		return parameter
	}
	return path.Dir(input)
}

// compare also lists the wrong pairs. A pair is wrong if the shipped definition fills its input from other
// fields only, or sends its source field only to other inputs of the same parameter or entity.
func compare(shipped, drafted []pair, text []byte) (counts tally, wrong []string) {
	proposals := proposalsOf(text)
	for _, p := range shipped {
		group := regexp.QuoteMeta(groupOf(p.input))
		isGroupOpen := regexp.MustCompile(`(?m)(^ *#   |# +navigation: |belong in )` + group + `([ ,?]|$)`).Match(text)
		sameInput := func(other pair) bool { return other.input == p.input }
		switch {
		case slices.Contains(drafted, p):
			counts.found++
		case slices.ContainsFunc(drafted, sameInput):
			counts.other++
		case slices.Contains(proposals, p):
			counts.offered++
		case isGroupOpen || slices.ContainsFunc(proposals, sameInput):
			counts.asked++
		default:
			counts.other++
		}
	}
	for _, p := range drafted {
		switch {
		case slices.Contains(shipped, p):
		case slices.ContainsFunc(shipped, func(other pair) bool {
			return other.input == p.input || (other.source == p.source && groupOf(other.input) == groupOf(p.input))
		}):
			counts.wrong++
			wrong = append(wrong, p.source+" to "+p.input)
		default:
			counts.more++
		}
	}
	return counts, wrong
}

// measure drafts each shipped object of one form from what a user would type: its function or service, and its source table.
func measure(t *testing.T, l *harness.Landscape, services bool) (sum tally, wrong map[string][]string) {
	harness.SkipIfShort(t)
	var table strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "\nOBJECT\tPAIRS\tFOUND\tOFFERED\tASKED\tOTHER\tWRONG\tMORE")
	show := func(name string, c tally) {
		fmt.Fprintf(columns, "%s\t%d\t%d\t%d\t%d\t%d\t%d\t%d\n", name, c.pairs(), c.found, c.offered, c.asked, c.other, c.wrong, c.more)
	}
	wrong, systems := map[string][]string{}, l.Env.Systems()
	for _, name := range slices.Concat(examples.Objects, examples.Alternatives) {
		shipped := l.Example(name)
		if shipped.ServiceForm() != services {
			continue
		}
		made, err := draft.Make(t.Context(), systems, draft.Request{
			Name: name, SourceSystem: "ecc", TargetSystem: "s4", Tables: []string{shipped.SourceTable}, Function: shipped.TargetBAPI, Service: shipped.TargetService,
		})
		require.NoError(t, err, name)
		drafted := l.Define(string(made.Text))
		counts, contradictions := compare(pairsOf(shipped), pairsOf(drafted), made.Text)
		if len(contradictions) > 0 {
			wrong[name] = contradictions
		}
		show(name, counts)
		sum.add(counts)
	}
	show("all", sum)
	require.NoError(t, columns.Flush())
	t.Log(table.String())
	return sum, wrong
}

func TestDraftsOfTheShippedObjectsForBAPIs(t *testing.T) {
	sum, wrong := measure(t, harness.New(t, 1), false)
	assert.GreaterOrEqual(t, 3*sum.found, 2*sum.pairs())
	assert.Equal(t, map[string][]string{
		// The pair is right by the dictionary. This definition computes another value for the input.
		"sales-order-change": {"ZUONR to ORDER_HEADER_IN-ASS_NUMBER"},
	}, wrong)
}

// The shipped definition takes the address and long names from the central address table, and the draft from the customer's own fields.
var ownAddress = []string{
	"LAND1 to to_BusinessPartnerAddress/Country", "SPRAS to to_BusinessPartnerAddress/Language", "PFACH to to_BusinessPartnerAddress/POBox",
	"PSTL2 to to_BusinessPartnerAddress/POBoxPostalCode", "PSTLZ to to_BusinessPartnerAddress/PostalCode", "REGIO to to_BusinessPartnerAddress/Region",
}

func TestDraftsOfTheShippedObjectsForServices(t *testing.T) {
	sum, wrong := measure(t, harness.New(t, 1), true)
	assert.GreaterOrEqual(t, 3*sum.found, 2*sum.pairs())
	assert.Equal(t, map[string][]string{"business-partner": slices.Concat([]string{"NAME4 to OrganizationBPName4"}, ownAddress)}, wrong)
}

// The simulator labels a property with its table field's description. SAP has reworded many, so this is the other extreme.
func TestDraftsOfTheShippedObjectsForServicesWithoutLabels(t *testing.T) {
	l := harness.New(t, 1)
	rewriteMetadata(t, l, func(metadata []byte) []byte { return label.ReplaceAll(metadata, nil) })
	sum, wrong := measure(t, l, true)
	assert.GreaterOrEqual(t, 100*sum.found, 40*sum.pairs())
	assert.Equal(t, map[string][]string{"business-partner": ownAddress}, wrong)
}
