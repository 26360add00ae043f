package environment

import "errors"

func connectFolder(*Environment, systemSettings) (connection, error) {
	return nil, errors.New("this kind of system is not built in")
}
