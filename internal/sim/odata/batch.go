package odata

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"mime"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const lineEnd = "\r\n"

var requestLine = regexp.MustCompile(`^([A-Z]+) (\S+) HTTP/1\.1$`)

// part is one operation of a $batch, or a change set.
type part struct {
	operations  []operation
	isChangeSet bool
}

func malformedBatch(reason string) error {
	return badRequest("The Data Services Request could not be understood due to malformed syntax: %s", reason)
}

// splitMultipart returns the parts of a body. Unlike Go's reader, Gateway takes only CRLF as the end of a line.
func splitMultipart(header http.Header, body string) ([]string, error) {
	mediaType, parameters, err := mime.ParseMediaType(header.Get("Content-Type"))
	if err != nil || mediaType != "multipart/mixed" || parameters["boundary"] == "" {
		return nil, malformedBatch("the media type is not multipart/mixed with a boundary")
	}
	delimiter := lineEnd + "--" + parameters["boundary"]
	content, _, isClosed := strings.Cut(lineEnd+body, delimiter+"--")
	parts := strings.Split(content, delimiter+lineEnd)[1:]
	if !isClosed || len(parts) == 0 {
		return nil, malformedBatch("a boundary is missing, or its line does not end in CRLF")
	}
	return parts, nil
}

// cutHeader reads header lines up to the empty line, and returns what follows.
func cutHeader(text string) (http.Header, string, error) {
	header := http.Header{}
	for {
		line, rest, isEnded := strings.Cut(text, lineEnd)
		name, value, isField := strings.Cut(line, ":")
		switch {
		case !isEnded || strings.Contains(line, "\n") || (line != "" && !isField):
			return nil, "", malformedBatch("header lines must end in CRLF, and an empty line must follow them")
		case line == "":
			return header, rest, nil
		}
		header.Add(name, strings.TrimSpace(value))
		text = rest
	}
}

func (g Gateway) readBatch(header http.Header, body []byte) ([]part, error) {
	texts, err := splitMultipart(header, string(body))
	if err != nil {
		return nil, err
	}
	parts := make([]part, len(texts))
	for i, text := range texts {
		parts[i], err = g.readPart(text)
		if err != nil {
			return nil, err
		}
	}
	return parts, nil
}

func (g Gateway) readPart(text string) (part, error) {
	header, content, err := cutHeader(text)
	if err != nil {
		return part{}, err
	}
	p, texts := part{isChangeSet: strings.HasPrefix(header.Get("Content-Type"), "multipart/")}, []string{text}
	if p.isChangeSet {
		texts, err = splitMultipart(header, content)
		if err != nil {
			return p, err
		}
	}
	for _, text := range texts {
		op, err := g.readOperation(text)
		isRepeated := slices.ContainsFunc(p.operations, func(other operation) bool { return other.contentID == op.contentID })
		switch {
		case err != nil:
			return p, err
		case p.isChangeSet && op.isRead():
			return p, malformedBatch("a change set cannot contain a GET")
		case !p.isChangeSet && !op.isRead() && !g.isV4:
			return p, malformedBatch("a change must be in a change set")
		case p.isChangeSet && g.isV4 && (op.contentID == "" || isRepeated):
			return p, malformedBatch("each request of a change set needs a Content-ID of its own")
		}
		p.operations = append(p.operations, op)
	}
	return p, nil
}

func (g Gateway) readOperation(text string) (operation, error) {
	outer, content, err := cutHeader(text)
	if err != nil {
		return operation{}, err
	}
	if outer.Get("Content-Type") != "application/http" || (!g.isV4 && outer.Get("Content-Transfer-Encoding") != "binary") {
		return operation{}, malformedBatch("a request needs the Content-Type application/http and the Content-Transfer-Encoding binary")
	}
	line, rest, _ := strings.Cut(content, lineEnd)
	words := requestLine.FindStringSubmatch(line)
	if words == nil {
		return operation{}, malformedBatch("a request line is not valid")
	}
	header, body, err := cutHeader(rest)
	if err != nil {
		return operation{}, err
	}
	if length, err := strconv.Atoi(header.Get("Content-Length")); err == nil && length >= 0 {
		body = body[:min(length, len(body))]
	}
	target := strings.TrimPrefix(strings.TrimPrefix(words[2], g.base()), g.root+"/")
	op, err := g.newOperation(words[1], target, header, []byte(body))
	op.contentID = cmp.Or(outer.Get("Content-ID"), header.Get("Content-ID"))
	return op, err
}

// multipart collects the parts of an answer.
type multipart struct {
	boundary string
	body     bytes.Buffer
}

func newMultipart() *multipart { return &multipart{boundary: rand.Text()} }

func (m *multipart) mediaType() string { return "multipart/mixed; boundary=" + m.boundary }

func (m *multipart) add(header string, content []byte) {
	fmt.Fprintf(&m.body, "--%s\r\n%s\r\n\r\n%s\r\n", m.boundary, header, content)
}

func (m *multipart) addAnswer(answer Answer, contentID string) {
	var content bytes.Buffer
	fmt.Fprintf(&content, "HTTP/1.1 %d %s\r\n", answer.Status, http.StatusText(answer.Status))
	_ = answer.Header.Write(&content) // a buffer takes everything
	fmt.Fprintf(&content, "Content-Length: %d\r\n\r\n%s", len(answer.Body), answer.Body)
	header := "Content-Type: application/http\r\nContent-Transfer-Encoding: binary"
	if contentID != "" {
		header += "\r\nContent-ID: " + contentID
	}
	m.add(header, content.Bytes())
}

func (m *multipart) close() []byte {
	fmt.Fprintf(&m.body, "--%s--\r\n", m.boundary)
	return m.body.Bytes()
}

// runBatch succeeds whatever becomes of its parts. V4 stops at the first that fails, unless it is asked to go on.
func (g Gateway) runBatch(batch operation, parts []part, plan Plan) Answer {
	all, committed := newMultipart(), false
	for _, p := range parts {
		saved, err := g.runPart(all, p, plan)
		committed = committed || saved
		if err == nil {
			continue
		}
		// A change set that fails has one answer for all its requests.
		all.addAnswer(g.failure(err), "")
		if g.isV4 && !strings.Contains(batch.header.Get("Prefer"), "continue-on-error") {
			break
		}
	}
	answer := answerWith(http.StatusAccepted, all.mediaType(), all.close())
	if g.isV4 {
		answer.Status = http.StatusOK
	}
	answer.Committed = committed
	return answer
}

func (g Gateway) runPart(all *multipart, p part, plan Plan) (committed bool, err error) {
	if !p.isChangeSet {
		answer, err := g.runAlone(p.operations[0], plan)
		if err == nil {
			all.addAnswer(answer, p.operations[0].contentID)
		}
		return answer.Committed, err
	}
	answers, err := g.change(p.operations, plan)
	if err != nil {
		return false, err
	}
	set := newMultipart()
	for i, answer := range answers {
		set.addAnswer(answer, p.operations[i].contentID)
	}
	all.add("Content-Type: "+set.mediaType(), set.close())
	return answers[0].Committed, nil
}
