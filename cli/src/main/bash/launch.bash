# shellcheck shell=bash disable=SC2034,SC2154
# Finds Java and runs Cairn, for the checkout's launcher and the archive's. They set build to the directory that has
# lib and native.

flags=(
  -Xmx1g -Xms64m -XX:+UseSerialGC -XX:-UsePerfData -Xlog:disable
  --enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow
  -Dio.netty.leakDetection.level=disabled -Dio.netty.jfr.enabled=false
  '-Dpicocli.converters.excludes=java.*' -Dpicocli.disable.closures=true
)

fail() {
  printf 'cairn: %s\n' "$*" >&2
  exit 1
}

# Sets jdk and version if the directory holds Java 25 or later. Reading its release file is quicker than running it.
accept_java() {
  [[ -x $1/bin/java && -r $1/release ]] || return 1
  local line
  while read -r line; do
    if [[ $line =~ ^JAVA_VERSION=\"(([0-9]+)[^\"]*) ]] && ((BASH_REMATCH[2] >= 25)); then
      jdk=$1 version=${BASH_REMATCH[1]}
      return 0
    fi
  done <"$1/release"
  return 1
}

find_java() {
  local place places
  [[ -n ${JAVA_HOME:-} ]] && accept_java "$JAVA_HOME" && return
  IFS=: read -ra places <<<"$PATH"
  for place in "${places[@]}"; do
    [[ -x $place/java ]] && place=$(readlink -f -- "$place/java") && accept_java "${place%/bin/java}" && return
  done
  for place in /usr/lib/jvm/* /usr/lib64/jvm/* /usr/java/* /opt/java/* /opt/*jdk* /usr/local/*jdk* \
    "${SDKMAN_DIR:-${HOME:-}/.sdkman}"/candidates/java/* "${HOME:-}"/.jdks/* \
    "${HOME:-}"/.asdf/installs/java/* "${HOME:-}"/.local/share/mise/installs/java/*; do
    accept_java "$place" && return
  done
  fail "Java 25 is needed, and none was found. Install a JDK 25 (from https://adoptium.net, or your system's" \
    "openjdk-25-jdk package), or set JAVA_HOME to one."
}

run_java() {
  unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS # Java would announce them on standard error.
  LC_ALL=C.UTF-8 exec "$jdk/bin/java" "${flags[@]}" -Djava.library.path="$build/native" -cp "$build/lib/*" "$@"
}

# Records a run of a real cluster, and turns the recordings into the JVM's ahead-of-time caches in the directory $1.
train() (
  scratch=$1/training
  trap 'rm -rf "$scratch"' EXIT
  rm -rf "$scratch" && mkdir "$scratch" || exit
  (CAIRN_HOME=$scratch/home run_java -XX:AOTMode=record -XX:AOTConfiguration="$scratch/command" \
    io.cairn.cli.Training "$scratch") || exit
  create() (run_java "${@:2}" -XX:AOTMode=create -XX:AOTConfiguration="$scratch/$1" -XX:AOTCache="$scratch/$1.aot")
  create command &
  create node --add-opens=java.base/java.nio=ALL-UNNAMED & # A JVM uses a cache only with the same module flags.
  wait
  sync "$scratch"/{node,command}.aot && mv "$scratch"/{node,command}.aot "$1"
)

# Runs the command, from the caches in the directory $1 if they are there.
launch() {
  local caches=$1
  shift
  # Only commands that move many bytes run long enough to repay compiling early and well.
  if [[ " $* " =~ \ (mount\ |--mount[\ =]) ]]; then
    # A mount stays under 1 GiB. Its background process takes the flags of the command that starts it.
    flags+=(-Xmx320m -Xms96m -Xmn48m -XX:MaxDirectMemorySize=560m -XX:+ExitOnOutOfMemoryError)
    flags+=(-XX:CompileThresholdScaling=0.1 -XX:FreqInlineSize=50 -XX:InlineSmallCode=500 -XX:MaxInlineLevel=6)
  elif [[ ! " $* " =~ \ (put|get|cat|bench|fsck)\  ]]; then
    flags+=(-XX:TieredStopAtLevel=1 -XX:+UnlockDiagnosticVMOptions -XX:-AOTReplayTraining)
  fi
  [[ -e $caches/command.aot ]] && flags+=(-XX:AOTCache="$caches/command.aot" -Dcairn.node.aot="$caches/node.aot")
  run_java io.cairn.cli.Main "$@"
}
