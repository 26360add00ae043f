# The server needs this file, and sapmigrate needs no setting in it.
{}
