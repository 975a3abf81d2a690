#!/usr/bin/env bash
# A match over HTTP from Java and from .NET, whose usual calls send their bodies in chunks.
. tests/shipping/common.sh
need_tools dotnet:dotnet-sdk
./dev build
own_network
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_CLI_HOME=$work
export DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
build/bin/hordewire serve --listen 127.0.0.1:0 --log-level error >"$work/out" &
rooms=http://$(address_in "$work/out")/v1/rooms

expect "Java's match" "$(java tests/consumers/backends/Match.java "$rooms")" "struck, and killed 1"
cp -r tests/consumers/backends "$work"
dotnet build "$work/backends" --disable-build-servers --source "$work" -o "$work/built" -v quiet
dotnet format "$work/backends" --no-restore --verify-no-changes
expect ".NET's match" "$(dotnet "$work/built/Match.dll" "$rooms")" "struck, and killed 1"
