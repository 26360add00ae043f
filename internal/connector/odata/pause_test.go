package odata

import (
	"net/http"
	"net/url"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

func TestTooManyRequestsPauseAllWritesForAsLongAsTheServiceAsks(t *testing.T) {
	for retryAfter, pause := range map[string]time.Duration{"7": 7 * time.Second, "": firstPause, "3600": maxPause} {
		synctest.Test(t, func(t *testing.T) {
			gateway := &Gateway{base: &url.URL{}}
			u := &unit{client: gateway.service("ONE")}
			answer, err := u.failure(link{}, response{status: http.StatusTooManyRequests, header: http.Header{"Retry-After": {retryAfter}}})
			require.ErrorAs(t, err, new(system.NotSentError))
			require.False(t, answer.Refused())
			require.Equal(t, pause, gateway.service("OTHER").restOfPause())
		})
	}
}
