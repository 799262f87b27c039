#!/usr/bin/env bash
# Checks or formats every source file. `make lint` and `make format` call it.
# Usage: lint.sh check BUILD_FOLDER ARM_BUILD_FOLDER, or lint.sh format BUILD_FOLDER
set -euo pipefail

action=$1 build=$2
tools=$build/lint-tools

# The project's files that match the patterns, new ones included.
sources() {
    git ls-files --cached --others --exclude-standard -- "$@" | while read -r file; do
        [ ! -e "$file" ] || echo "$file"
    done
}

# Fixed versions, so that everyone gets the same findings.
install_python_tools() {
    cmp -s scripts/lint-requirements.txt "$tools/installed.txt" && return
    echo "Installing into $tools: $(xargs <scripts/lint-requirements.txt)"
    python3 -m venv "$tools"
    "$tools/bin/pip" install --quiet --disable-pip-version-check -r scripts/lint-requirements.txt
    cp scripts/lint-requirements.txt "$tools/installed.txt"
}

compiled_in() { jq -r '.[].file' "$1/compile_commands.json" | xargs realpath --relative-base=. | sort -u; }

# Pairs of a build folder and a file. A file that neither build compiles borrows the flags of a neighbour.
tidy_jobs() {
    local arm=$1 native for_arm
    native=$(compiled_in "$build")
    for_arm=$({ compiled_in "$arm" | grep -v "^$arm/" | grep -vxF "$native"; sources '*.c' | xargs grep -l __aarch64__; } | sort -u)
    { echo "$native"; sources '*.c' | grep -vxF "$(compiled_in "$arm")"; } | sort -u | sed "s|^|$build |"
    for file in $for_arm; do echo "$arm $file"; done
}

tidy() {
    # shellcheck disable=SC2016
    tidy_jobs "$1" | xargs -P "${JOBS:-1}" -L 1 sh -c \
        'found=$(clang-tidy --quiet --config-file=.clang-tidy -p "$0" "$1" 2>&1) || { printf "%s\n" "$found"; exit 1; }'
}

failed=()
step() {
    local name=$1
    shift
    echo "== $name"
    "$@" || failed+=("$name")
}

install_python_tools
mapfile -t c_files < <(sources '*.c' '*.h' '*.cl')
mapfile -t shell_files < <(sources '*.sh' .ci/run)
if [ "$action" = format ]; then
    step clang-format clang-format -i "${c_files[@]}"
    step "ruff format" "$tools/bin/ruff" format --quiet
else
    step clang-format clang-format --dry-run --Werror "${c_files[@]}"
    step shellcheck shellcheck --external-sources --source-path=SCRIPTDIR "${shell_files[@]}"
    step "ruff format" "$tools/bin/ruff" format --quiet --diff
    step "ruff check" "$tools/bin/ruff" check --quiet
    step mypy "$tools/bin/mypy" --strict --ignore-missing-imports bench
    step clang-tidy tidy "$3"
fi
if [ ${#failed[@]} -gt 0 ]; then
    printf 'Failed: %s\n' "${failed[@]}" >&2
    exit 1
fi
