# Building, installing, and the checks that guard the rest.
# tests/run: once, as these make their own builds.
load helpers

copy_sources() {
    mkdir checkout
    tar -C checkout --strip-components=1 -xf "$(make -s -C "$ROOT" BUILD="$PWD/dist" dist)"
}

@test "an installation from the tarball works with its sources gone, and uninstalls without a trace" {
    copy_sources
    local stage="$PWD/my stage" command flags=(CFLAGS=-O0)
    # The usual build's objects save a minute. make still fails if the tarball lacks a source of one.
    if [[ $BIN -ef $ROOT/build/bin ]]; then
        mkdir checkout/build
        cp -a "$ROOT"/build/{obj,flags} checkout/build
        flags=()
    fi
    make -s -j"$(nproc)" -C checkout "${flags[@]}" DESTDIR="$stage" PREFIX=/opt/p install demo >demo.log
    assert_contains "$(<demo.log)" op_summary
    assert_contains "$(tail -n 8 demo.log)" MatMul
    [[ -s checkout/$(tail -n 1 demo.log | sed 's/^The report: //') ]]
    tar xf "checkout/$(make -s -j"$(nproc)" -C checkout "${flags[@]}" ARM_CC=no-cross-gcc static 2>said)"
    assert_contains "$(<said)" "no-cross-gcc is missing; on Debian: .ci/install aarch64"
    rm -r checkout

    local installed=$stage/opt/p
    "$installed/bin/prof-synth" -o sample
    PATH=/usr/bin:/bin "$installed/bin/prof-export" -o out sample
    [[ $(cat out/*/mindstudio_profiler_output/op_summary*.csv | wc -l) -gt 1 ]]
    PATH=/usr/bin:/bin make -f "$installed/share/profpipe/report.mk" CAPTURES=sample
    [[ -s prof-report/index.html ]]
    grep -q op_type "$installed/share/man/man5/profpipe-records.5"
    diff <(cd "$ROOT/man" && ls -- *.1) <(ls "$installed/share/man/man1")
    for command in "$installed"/bin/*; do
        PATH=/usr/bin:/bin "$command" --version
    done
    [[ -s $installed/share/bash-completion/completions/prof-csv ]]

    local static=("$PWD"/profpipe-*)
    run -1 ldd "${static[0]}/bin/prof-decode"
    tar cz sample | env -i "${static[0]}/bin/prof-export" -o static-out -
    cmp out/*/*/op_summary*.csv static-out/*/*/op_summary*.csv

    make -s -C "$ROOT" DESTDIR="$stage" PREFIX=/opt/p uninstall
    assert_equal "$(find "$stage" ! -type d)" ""
}

# completions WORD...: what bash would offer for the last word.
completions() (
    # shellcheck source=/dev/null
    source "$BIN/../share/completion.bash"
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _profpipe "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || true
    echo "${COMPREPLY[*]}"
)

@test "bash completes options, tables, kinds and choices, and leaves the rest to file names" {
    assert_equal "$(completions prof-csv --ta)" "--table --tables"
    assert_equal "$(completions prof-csv -t op_su)" op_summary
    assert_equal "$(completions prof-csv --table = task_time,op_su)" task_time,op_summary
    assert_equal "$(completions prof-slice -k waterm)" watermark
    assert_equal "$(completions prof-csv -f name,op_ty)" name,op_type
    assert_contains " $(completions prof-stat --by capt) " " capture "
    assert_equal "$(completions prof-msprof export --format '')" "csv json"
    assert_equal "$(completions prof-msprof export s)" summary
    assert_equal "$(completions prof-csv -o '')" ""
}

@test "a missing library is named by its package" {
    mkdir hidden
    echo '#error missing' >hidden/csv.h
    refuses 2 "apt-get install libcsv-dev" \
        make -s -C "$ROOT" BUILD="$PWD/build" CPPFLAGS="-I$PWD/hidden"
}

@test "a library that is too old is named with its least version" {
    mkdir hidden
    echo '#define SQLITE_VERSION_NUMBER 3026000' >hidden/sqlite3.h
    refuses 2 "install SQLite-3.31 or later" \
        make -s -C "$ROOT" BUILD="$PWD/build" CPPFLAGS="-I$PWD/hidden"
}

@test "a filter links neither SQLite nor libarchive" {
    need_command readelf
    run -0 readelf -d "$(find "$BIN" -name '*prof-sort' -size +8)" # not an emulator's script
    assert_contains "$output" libzstd
    [[ $output != *sqlite* && $output != *libarchive* ]]
}

@test "the records page has every declared kind and field" {
    assert_equal "$(grep -cE '^\.(Ss|It) ' "$BIN/../man/profpipe-records.5")" \
        "$(cat "$ROOT"/lib/stream/kinds/*.def | grep -cE '^(KIND|INT|REAL|STRING|BOOL)\(')"
}

@test "the layer check refuses includes that point up or sideways" {
    mkdir -p tests lib/{base,derive}
    cp "$ROOT/tests/check-layers" tests
    echo '#include "stream/kind.h"' >lib/derive/a.c
    tests/check-layers
    echo '#include "format/csv.h"' >lib/derive/b.c
    echo '#include "stream/kind.h"' >lib/base/c.c
    refuses 1 "derive may not include format" tests/check-layers
    refuses 1 "base may not include stream" tests/check-layers
    mkdir lib/stream
    echo '#include "model/task.h"' >lib/stream/d.c
    echo '#include "cli/pipeline.h"' >lib/derive/e.c
    refuses 1 "stream may not include model" tests/check-layers
    refuses 1 "derive may not include cli" tests/check-layers
}

@test "the header check refuses a name with two meanings" {
    mkdir -p tests lib/{base,derive}
    cp "$ROOT/tests/check-headers" tests
    echo 'struct lane { int id; };' >lib/base/a.h
    tests/check-headers cc -Ilib
    echo 'struct lane { char *name; };' >lib/derive/b.h
    refuses 1 "redefinition" tests/check-headers cc -Ilib
}

@test "the runner counts failures, skips, and tests that a crash kept from running" {
    mkdir -p build/unit
    printf '#!/bin/sh\necho 1..3; echo ok 1; echo "ok 2 # skip"; echo not ok 3\n' >build/unit/a
    printf '#!/bin/sh\necho 1..3; echo ok 1; exit 1\n' >build/unit/b
    printf '#!/bin/sh\necho 1..1; echo ok 1; exit 99\n' >build/unit/c
    chmod +x build/unit/*
    run -1 "$ROOT/tests/run" -b "$PWD/build" a.c b.c c.c
    assert_equal "${lines[-1]}" "3 passed, 4 failed, 1 skipped"
}
