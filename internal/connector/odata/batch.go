package odata

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"strconv"
	"strings"
)

const multipartType = "multipart/mixed"

var batchLink = link{resource: "$batch"}

// batchOf packs requests into one. In a change set, either all of them are saved or none.
func batchOf(v version, requests []request, isChangeSet bool) request {
	contentType, body := pack(func(parts *multipart.Writer) {
		if !isChangeSet {
			addRequests(parts, requests)
			return
		}
		contentType, changeSet := pack(func(parts *multipart.Writer) { addRequests(parts, requests) })
		part, _ := parts.CreatePart(textproto.MIMEHeader{"Content-Type": {contentType}}) // it writes to memory
		_, _ = part.Write(changeSet)
	})
	header := jsonHeader(v)
	header.Set("Accept", multipartType)
	header.Set("Content-Type", contentType)
	return request{method: http.MethodPost, to: batchLink, header: header, body: body}
}

func pack(fill func(*multipart.Writer)) (contentType string, body []byte) {
	var packed bytes.Buffer
	parts := multipart.NewWriter(&packed)
	fill(parts)
	_ = parts.Close() // it writes to memory
	return multipartType + "; boundary=" + parts.Boundary(), packed.Bytes()
}

func addRequests(parts *multipart.Writer, requests []request) {
	for i, r := range requests {
		header, inner := textproto.MIMEHeader{"Content-Type": {"application/http"}, "Content-Transfer-Encoding": {"binary"}}, r.header.Clone()
		if r.body != nil {
			header["Content-ID"] = []string{strconv.Itoa(i + 1)}
			inner.Set("Content-Length", strconv.Itoa(len(r.body)))
		}
		part, _ := parts.CreatePart(header) // it writes to memory
		fmt.Fprintf(part, "%s %s HTTP/1.1\r\n", r.method, strings.TrimSuffix(r.to.resource+"?"+r.to.query, "?"))
		_ = inner.Write(part)
		fmt.Fprintf(part, "\r\n%s", r.body)
	}
}

// unpack returns the responses in the answer to a batch, with those of a change set in its place.
func unpack(contentType string, body io.Reader) ([]response, error) {
	mediaType, parameters, err := mime.ParseMediaType(contentType)
	if err != nil || mediaType != multipartType {
		return nil, fmt.Errorf("it is of type %.60q, and not %s", contentType, multipartType)
	}
	var responses []response
	for parts := multipart.NewReader(body, parameters["boundary"]); ; {
		part, err := parts.NextRawPart()
		// An answer that is cut off gives an error that only wraps EOF.
		if err == io.EOF { //nolint:errorlint // see above
			return responses, nil
		} else if err != nil {
			return nil, err
		}
		var more []response
		if inner := part.Header.Get("Content-Type"); strings.HasPrefix(inner, multipartType) {
			more, err = unpack(inner, part)
		} else {
			more, err = readResponse(part)
		}
		if err != nil {
			return nil, err
		}
		responses = append(responses, more...)
	}
}

// readResponse takes the rest of the part as the body, since services disagree on what Content-Length counts there.
func readResponse(part io.Reader) ([]response, error) {
	text := textproto.NewReader(bufio.NewReader(part))
	line, err := text.ReadLine()
	var got response
	if err == nil {
		_, err = fmt.Sscanf(line, "HTTP/1.1 %d", &got.status)
	}
	if err != nil {
		return nil, fmt.Errorf("a part begins with %.60q, and not with a status", line)
	}
	header, err := text.ReadMIMEHeader()
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	got.header = http.Header(header)
	got.body, err = io.ReadAll(text.R)
	return []response{got}, err
}

// getAll reads several links with one request.
func (c *Client) getAll(ctx context.Context, v version, links []link, header http.Header) ([]response, error) {
	if len(links) == 1 {
		got, err := c.get(ctx, links[0], header)
		return []response{got}, err
	}
	requests := make([]request, len(links))
	for i, to := range links {
		requests[i] = request{method: http.MethodGet, to: to, header: header}
	}
	return patiently(ctx, func() ([]response, error) { return c.readBatch(ctx, batchOf(v, requests, false), links) })
}

func (c *Client) readBatch(ctx context.Context, batch request, links []link) (responses []response, err error) {
	if batch.session, err = c.session(ctx); err != nil {
		return nil, err
	}
	got, err := c.do(ctx, batch)
	switch {
	case err != nil:
		return nil, err
	case c.hasExpired(batch.session, got):
		return nil, busyError{c.statusError(batchLink, got), "0"}
	case !got.succeeded():
		return nil, c.readError(batchLink, got)
	}
	if responses, err = unpack(got.header.Get("Content-Type"), bytes.NewReader(got.body)); err != nil {
		return nil, c.about(batchLink, fmt.Errorf("the answer cannot be read: %w", err))
	}
	for i, part := range responses[:min(len(responses), len(links))] {
		if part.status != http.StatusOK {
			return nil, c.readError(links[i], part)
		}
	}
	if len(responses) != len(links) {
		return nil, c.about(batchLink, fmt.Errorf("%d requests have got %d answers", len(links), len(responses)))
	}
	return responses, nil
}

func (r response) succeeded() bool { return r.status >= 200 && r.status < 300 }
