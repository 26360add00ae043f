package faulttest

import (
	"bufio"
	"encoding/binary"
	"io"
	"net"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgproto3"
)

// record is a ledger transaction: the point that it stands for, and the documents that it writes.
type record struct {
	at   point
	keys []string
}

var recordedStates = map[string]point{"sending": recordSending, "committing": recordCommitting, "loaded": recordLoaded}

// tap follows one worker's connection to PostgreSQL.
type tap struct {
	// onCommit is called before a commit is passed on, and what it returns before the answer is passed back.
	onCommit func(record) (beforeAnswer func(), passOn bool)

	open         *record
	beforeAnswer atomic.Pointer[func()]
}

func (t *tap) pump(client, server net.Conn) {
	go func() {
		defer hangUp(client, server)
		buffer := make([]byte, 32<<10)
		for {
			n, err := server.Read(buffer)
			if err != nil {
				return
			}
			if act := t.beforeAnswer.Swap(nil); act != nil {
				(*act)()
			}
			if _, err := client.Write(buffer[:n]); err != nil {
				return
			}
		}
	}()
	in, out := bufio.NewReader(client), bufio.NewWriter(server)
	// Each message has a type of one byte before its length, except the first.
	for typeLength := 0; ; typeLength = 1 {
		header, err := in.Peek(typeLength + 4)
		if err != nil {
			return
		}
		message := make([]byte, typeLength+int(binary.BigEndian.Uint32(header[typeLength:])))
		if _, err := io.ReadFull(in, message); err != nil {
			return
		}
		if typeLength > 0 && !t.see(message[0], message[5:]) {
			return
		}
		if _, err := out.Write(message); err != nil || (in.Buffered() == 0 && out.Flush() != nil) {
			return
		}
	}
}

// see reports whether the message is to be passed on.
func (t *tap) see(messageType byte, body []byte) bool {
	var query pgproto3.Query
	var bind pgproto3.Bind
	switch {
	case messageType == 'Q' && query.Decode(body) == nil:
		finished := t.open
		if t.open = nil; query.String == "begin" {
			t.open = &record{}
		} else if query.String == "commit" && finished != nil && len(finished.keys) > 0 {
			beforeAnswer, passOn := t.onCommit(*finished)
			if beforeAnswer != nil {
				t.beforeAnswer.Store(&beforeAnswer)
			}
			return passOn
		}
	case messageType == 'B' && t.open != nil && bind.Decode(body) == nil:
		t.open.add(bind.Parameters)
	}
	return true
}

// add knows the ledger's statements by their parameters. Should those change,
// the faults at these points never strike, which fails the suite.
func (r *record) add(parameters [][]byte) {
	const keys, state = 1, 3
	if len(parameters) == keys+1 {
		r.at, r.keys = recordClaim, documentKey.FindAllString(string(parameters[keys]), -1)
	} else if len(parameters) > state {
		if at, known := recordedStates[string(parameters[state])]; known {
			r.at, r.keys = at, append(r.keys, string(parameters[keys]))
		}
	}
}
