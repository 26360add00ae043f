package embedded

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// ErrBusy means that another process holds this home's server.
var ErrBusy = errors.New("another sapmigrate process is running a server in this folder")

const (
	privateFolder = 0o700
	privateFile   = 0o600
)

// home is the server's own folder. The operating system releases the locks of a process that has
// ended. So only a lock shows that a server is running, and the existence of a file does not.
type home string

func homeAt(path string) home { return home(filepath.Join(path, "temporal")) }

func (h home) file(name string) string { return filepath.Join(string(h), name) }

func (h home) database() string  { return h.file("temporal.db") }
func (h home) endpoints() string { return h.file("endpoints.json") }

// endpointsLock is held while the endpoints are valid. It is separate from the
// owner's lock, because Find takes it for a moment and must not make a Start fail.
func (h home) endpointsLock() string { return h.file("endpoints.lock") }

// claim makes this process the folder's only user.
func (h home) claim() (release func(), err error) {
	if err := os.MkdirAll(string(h), privateFolder); err != nil {
		return nil, err
	}
	lock := flock.New(h.file("owner.lock"), flock.SetPermissions(privateFile))
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("lock %s: %w", h, err)
	case !locked:
		return nil, fmt.Errorf("%s: %w", h, ErrBusy)
	}
	return func() { lock.Close() }, nil
}

func (h home) advertise(endpoints Endpoints) (withdraw func(), err error) {
	text, err := json.Marshal(endpoints)
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(h.endpoints(), text, privateFile); err != nil {
		return nil, err
	}
	lock := flock.New(h.endpointsLock(), flock.SetPermissions(privateFile))
	if err := lock.Lock(); err != nil {
		return nil, fmt.Errorf("lock %s: %w", h.endpointsLock(), err)
	}
	return func() {
		lock.Close()
		_ = os.Remove(h.endpoints()) // without its lock the file is ignored
	}, nil
}

// Find returns the endpoints of the home's server, if one is alive and
// advertised. It writes nothing.
func Find(home string) (Endpoints, bool, error) {
	endpoints, found, err := homeAt(home).find()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Endpoints{}, false, fmt.Errorf("look for a Temporal server in %s: %w", home, err)
	}
	return endpoints, found, nil
}

func (h home) find() (Endpoints, bool, error) {
	lock := flock.New(h.endpointsLock(), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	if abandoned, err := lock.TryRLock(); abandoned || err != nil {
		return Endpoints{}, false, err
	}
	text, err := os.ReadFile(h.endpoints())
	if err != nil {
		return Endpoints{}, false, err
	}
	var endpoints Endpoints
	err = json.Unmarshal(text, &endpoints)
	return endpoints, err == nil, err
}
