module example.com/caller

go 1.26

require github.com/sapmigrate/sapmigrate v0.0.0

replace github.com/sapmigrate/sapmigrate => ../../../..
