#!/bin/sh
# Creates the namespace. A server accepts connections some time before it serves them.
set -eu

for _ in $(seq 60); do
	if temporal operator namespace describe -n default || temporal operator namespace create -n default --retention 720h; then
		exit 0
	fi
	sleep 2
done
exit 1
