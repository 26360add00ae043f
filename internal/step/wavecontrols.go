package step

import "github.com/sapmigrate/sapmigrate/spec"

// The activities of a wave that has controls of its own: one before its migrations, and one after them.
const (
	ValidateWaveControls  Activity[WaveControls, spec.Validation]      = "ValidateWaveControls"
	ReconcileWaveControls Activity[WaveControls, []spec.ControlResult] = "ReconcileWaveControls"
)

// WaveControls holds a wave's own controls.
type WaveControls struct {
	Name     string              `json:"name"`
	Cycle    string              `json:"cycle"`
	Controls []spec.ControlTotal `json:"controls"`
	// Mask lists the fields that any of the wave's migrations masks.
	Mask []string `json:"mask,omitempty"`
}
