# shellcheck shell=sh
# Sets $jdk to the home of a JDK 25 or newer, and $jdk_build to a line that changes whenever that JDK does.
# It reads each candidate's release file, because asking java itself would take longer than most commands.

use_jdk() {
    [ -x "$1/bin/javac" ] && [ -r "$1/release" ] || return 1
    while IFS='="' read -r key _ version _; do
        if [ "$key" = JAVA_VERSION ] && [ "${version%%[!0-9]*}" -ge 25 ]; then
            jdk=$1
            # shellcheck disable=SC2034 # for the scripts that source this one
            jdk_build="$version $jdk"
            return 0
        fi
    done <"$1/release"
    return 1
}

find_jdk() {
    use_jdk "${JAVA_HOME:-/nonexistent}" && return
    if on_path=$(command -v java); then
        on_path=$(readlink -f "$on_path")
        use_jdk "${on_path%/bin/java}" && return
    fi
    for folder in /usr/lib/jvm/* /usr/lib64/jvm/* /usr/java/* /opt/java/* /opt/*jdk* \
        /Library/Java/JavaVirtualMachines/*/Contents/Home /opt/homebrew/opt/openjdk*/libexec/openjdk.jdk/Contents/Home \
        "${HOME:-}"/.sdkman/candidates/java/* "${HOME:-}"/.jdks/* "${CONDA_PREFIX:-/nonexistent}/lib/jvm"; do
        use_jdk "$folder" && return
    done
    echo "dunlin: No JDK 25 or newer was found in JAVA_HOME, on the PATH or in the usual folders." >&2
    echo "Get one from https://adoptium.net, or with 'apt install openjdk-25-jdk', 'brew install openjdk'" >&2
    echo "or 'conda install -c conda-forge openjdk=25'. If you have one elsewhere, set JAVA_HOME to it." >&2
    exit 2
}

find_jdk
