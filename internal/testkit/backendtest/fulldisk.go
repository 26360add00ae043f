package backendtest

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// FailWrites stands in for a full disk: the server's current child processes can no longer write to any file.
// The first one that writes the log panics, and the server recovers with new processes. It needs Linux, and prlimit.
func (p *Postgres) FailWrites() error {
	children, err := os.ReadFile(fmt.Sprintf("/proc/%[1]d/task/%[1]d/children", p.process.Process.Pid))
	if err != nil {
		return err
	}
	err = os.ErrProcessDone
	for pid := range strings.FieldsSeq(string(children)) {
		limit := exec.Command("prlimit", "--pid", pid, "--fsize=0:")
		limit.SysProcAttr = p.process.SysProcAttr
		// Once one has panicked, the rest are gone.
		if limit.Run() == nil {
			err = nil
		}
	}
	return err
}
