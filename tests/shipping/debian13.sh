#!/usr/bin/env bash
exec tests/shipping/readme.sh trixie
