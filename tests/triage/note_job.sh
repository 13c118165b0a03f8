#!/usr/bin/env bash
# note_job.sh FOLDER LAUNCHER...: adds a line to FOLDER/jobs, with the variables that are not as in
# FOLDER/variables, and becomes the launcher.
env | grep -vxFf "$1/variables" | grep -v '^SHLVL=\|^_=' | paste -sd' ' >>"$1/jobs"
exec "${@:2}"
