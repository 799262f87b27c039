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

compiled_in() { jq -r '.[].file' "$1/compile_commands.json" | xargs realpath --relative-base=. | sort -u; }

# Pairs of a build folder and a file. Kernels are reached through the generated files that include them. The Arm build
# adds what differs there. Examples, and the stand-ins for absent libraries, borrow the flags of a neighbour.
tidy_jobs() {
    local arm=$1 native file
    native=$(compiled_in "$build")
    for file in $({ echo "$native" && sources 'examples/*.c' '*_absent.c'; } | sort -u); do echo "$build $file"; done
    for file in $(compiled_in "$arm"); do
        [[ $file != *_absent.c ]] || continue
        if grep -q __aarch64__ "$file" || ! grep -qxF "${file/#$arm/$build}" <<<"$native"; then echo "$arm $file"; fi
    done
}

# The dialect's macros take types and declarations as arguments, and kernels index small tiles with 32 bits on purpose.
# They also write through pointers that they have put in a struct, which clang-tidy does not follow.
tidy_one() {
    local exempt="" findings
    [[ $2 != */generated/* ]] || exempt=-bugprone-macro-parentheses,-bugprone-implicit-widening-of-multiplication-result,-readability-non-const-parameter
    findings=$(clang-tidy --quiet --config-file=.clang-tidy --checks="$exempt" -p "$1/lint" "$2" 2>&1) && return
    echo "$findings"
    return 1
}
export -f tidy_one

# A kernel is checked for the lowest instruction set. If its text names others, it is checked for those too, in one type.
without_repeats() {
    local folder file
    grep -Ev '[.](f64|c32|c64|f16|bf16)[.](avx|neon)[^/]*$' | while read -r folder file; do
        if [[ $file == */generated/*.avx* && -e ${file%.avx*}.baseline.c ]]; then
            grep -q __AVX "${file%/*}/$(basename "$file" | cut -d . -f 1).c" || continue
        fi
        echo "$folder $file"
    done
}

tidy() {
    local folder
    for folder in "$build" "$1"; do # Clang refuses this option of GCC's
        mkdir -p "$folder/lint"
        sed 's/-fno-loop-unroll-and-jam//' "$folder/compile_commands.json" >"$folder/lint/compile_commands.json"
    done
    tidy_jobs "$1" | without_repeats | xargs -P "${JOBS:-1}" -L 1 bash -c 'tidy_one "$@"' tidy_one
}

failed=()
step() {
    local name=$1
    shift
    echo "== $name"
    "$@" || failed+=("$name")
}

git rev-parse --git-dir >/dev/null # without a list of files, nothing would be checked
scripts/venv.sh "$tools" scripts/lint-requirements.txt # fixed versions, so that everyone gets the same findings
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
    step mypy "$tools/bin/mypy" --strict --ignore-missing-imports python/raddle bench examples
    step clang-tidy tidy "$3"
fi
if [ ${#failed[@]} -gt 0 ]; then
    printf 'Failed: %s\n' "${failed[@]}" >&2
    exit 1
fi
