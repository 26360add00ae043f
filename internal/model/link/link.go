// Package link gives the addresses of a run's pages.
package link

import (
	"net/url"
	"strings"
)

// Web returns the address of a run among the approvers' pages, which are at base. Without a run id it leads to the latest run.
func Web(base, id, runID string) string {
	return strings.TrimSuffix(strings.TrimSuffix(base, "/")+"/runs/"+segment(id)+"/"+segment(runID), "/")
}

// segment leaves no character that would end a path's segment, or a link in Markdown or in a chat.
func segment(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
