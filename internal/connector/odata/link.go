package odata

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
)

// link is an address below the service's root, escaped. It has no host, so none can lead elsewhere.
type link struct{ resource, query string }

// name is for messages.
func (l link) name() string { return cmp.Or(l.resource, "the service document") }

// escape writes a blank as %20, since not every service reads a plus as one.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

func (l link) with(option, value string) link {
	if value != "" {
		l.query = strings.TrimPrefix(l.query+"&"+option+"="+escape(value), "&")
	}
	return l
}

// address puts the configured parameters in place of a link's own: a link may have lost the client.
func (c *Client) address(l link) string {
	options := slices.DeleteFunc(strings.Split(l.query, "&"), func(option string) bool {
		name, _, _ := strings.Cut(option, "=")
		return option == "" || c.fixed.Has(name)
	})
	if len(c.fixed) > 0 {
		options = append(options, c.fixed.Encode())
	}
	return strings.TrimSuffix(c.root.String()+l.resource+"?"+strings.Join(options, "&"), "?")
}

// follow reads a link that came in the answer to from. Behind a reverse proxy it names a host and
// a path that only the service knows, so of a link to the same resource only the query counts.
func (c *Client) follow(from link, text string) (link, error) {
	given, err := url.Parse(text)
	if err != nil {
		return link{}, fault.Permanentf("the service's link %.200q is not a URL", text)
	}
	query := strings.ReplaceAll(given.RawQuery, " ", "%20")
	if own, err := url.PathUnescape(from.resource); err == nil && (given.Path == "" || path.Base(given.Path) == path.Base(own)) {
		return link{from.resource, query}, nil
	}
	target := c.root.ResolveReference(given)
	resource, inside := strings.CutPrefix(target.EscapedPath(), c.root.EscapedPath())
	if !inside || target.Scheme != c.root.Scheme || !strings.EqualFold(target.Host, c.root.Host) || strings.Contains(target.Path, "..") {
		return link{}, fault.Permanentf("the service's link leads outside the service, to %.200q, and is not followed", target.Host+target.Path)
	}
	return link{resource, query}, nil
}
