// This file only marks the module's root: the test supplies the requirements with -modfile.
module example.com/caller

go 1.26
