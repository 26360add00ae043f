package faulttest

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"io"
	"net"

	"github.com/jackc/pgx/v5/pgproto3"
)

// The types of the PostgreSQL messages that a tap looks at.
const (
	messageNotice = 'N'
	messageError  = 'E'
	// messageReady ends the answer to a commit, whether the transaction was explicit or not.
	messageReady = 'Z'
)

// tap follows one connection of a worker to PostgreSQL, and acts on the notices of the trigger.
type tap struct {
	trigger trigger
	// onHeld is called while a transaction is held at its commit. If it returns false, the transaction is rolled back.
	// The function that it returns is called after a successful commit, before the worker has the answer.
	onHeld func(heldWrite) (beforeAnswer func(), commit bool)

	beforeAnswer func()
}

func (t *tap) pump(client, server net.Conn) {
	defer hangUp(client, server)
	go func() {
		_, _ = io.Copy(server, client) // an error is the end of the connection
		hangUp(client, server)
	}()
	in, out := bufio.NewReader(server), bufio.NewWriter(client)
	for {
		message, err := readMessage(in)
		if err != nil {
			return
		}
		passOn, stayConnected := t.handle(message)
		if !stayConnected {
			return
		}
		if passOn {
			_, _ = out.Write(message) // Flush returns the same error
		}
		if in.Buffered() == 0 && t.beforeAnswer == nil && out.Flush() != nil {
			return
		}
	}
}

// headerLength covers a message's type, which has one byte, and its length, which has four.
const headerLength = 5

func readMessage(in *bufio.Reader) ([]byte, error) {
	header, err := in.Peek(headerLength)
	if err != nil {
		return nil, err
	}
	message := make([]byte, 1+binary.BigEndian.Uint32(header[1:]))
	_, err = io.ReadFull(in, message)
	return message, err
}

func (t *tap) handle(message []byte) (passOn, stayConnected bool) {
	switch message[0] {
	case messageNotice:
		var notice pgproto3.NoticeResponse
		if notice.Decode(message[headerLength:]) != nil {
			return false, false
		}
		if notice.Code == codeHeld {
			return false, t.decide(notice.Message)
		}
		return notice.Code != codeStillHeld, true
	case messageError:
		t.beforeAnswer = nil
	case messageReady:
		if t.beforeAnswer != nil {
			t.beforeAnswer()
			t.beforeAnswer = nil
		}
	}
	return true, true
}

// decide reports whether the held transaction has been released. A transaction gets one fault at most.
func (t *tap) decide(notice string) bool {
	var write heldWrite
	commit := json.Unmarshal([]byte(notice), &write) == nil
	if commit && t.beforeAnswer == nil {
		t.beforeAnswer, commit = t.onHeld(write)
	}
	// The release fails if another fault has stopped PostgreSQL, and then the transaction is lost anyway.
	return commit && t.trigger.release(context.Background(), write) == nil
}
