package environment

import "errors"

func connectOData(*Environment, systemSettings) (connection, error) {
	return nil, errors.New("this kind of system is not built in")
}
