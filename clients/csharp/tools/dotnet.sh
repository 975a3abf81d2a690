# shellcheck shell=bash
# Source this from the top of the checkout. It puts a .NET 8 SDK on PATH, from conda-forge if the
# machine has none, and writes the sources that are generated from the schema.
# With no way to get one it exits, with status_without_dotnet if that is set.
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false
# Compiling is over before optimising the compiler would pay, and no build server may outlive it.
export DOTNET_TieredPGO=0 MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false

if [[ $(dotnet --version 2>/dev/null) != 8.* ]]; then
  export DOTNET_ROOT=$PWD/build/dotnet/lib/dotnet
  export PATH=$DOTNET_ROOT:$PATH
  if [[ ! -x $DOTNET_ROOT/dotnet ]]; then
    if ! command -v micromamba >/dev/null; then
      echo "The C# package needs the .NET 8 SDK. Install that, or micromamba to fetch it." >&2
      exit "${status_without_dotnet:-1}"
    fi
    echo "Installing the .NET 8 SDK into build/dotnet" >&2
    micromamba create -y -q -p "$PWD/build/dotnet" -c conda-forge dotnet-sdk=8 >&2
  fi
fi
node clients/csharp/tools/generate.mjs
