#!/bin/bash
# A kill, or an error, at each system call of a run in turn: every file stays whole, and the next run tidies up.
set -euo pipefail
. .ci/tools.sh
debian strace strace
cd "$SCRATCH"
mkdir -p originals/sub
for name in a sub/b; do
    printf 'define i32 @"%s"(i32 %%a) {\n%%dead = mul i32 %%a, %%a\nret i32 %%a\n}\n' $name >originals/$name.ll
done
"$SHADERKILN" opt originals -o expected --quiet
cmp -s originals/a.ll expected/a.ll && fail "the shaders do not change, so this shows nothing"

start_over() { rm -rf in out cache && cp -r originals in; }

for mode in "out -o out --cache cache" "in --in-place"; do
    read -r folder flags <<<"$mode"
    run=("$SHADERKILN" opt in $flags -j 1 --quiet)
    start_over
    strace -o calls -e trace=%file,%desc "${run[@]}"
    # Each call from the first look at the input on, as NAME:when=HOW-MANYTH.
    moments=$(awk -F '(' '/^[a-z]/ { n = ++seen[$1] } $1 != "execve" && /"in"/ { on = 1 }
        on && /^[a-z]/ && $1 != "mmap" { print $1 ":when=" n }' calls)
    for moment in $moments; do
        for harm in signal=KILL error=EIO; do
            start_over
            status=0
            { strace -o /dev/null -e inject="$moment:$harm" "${run[@]}" || status=$?; } 2>log
            for file in a.ll sub/b.ll; do
                cmp -s $folder/$file expected/$file && continue
                [ "$status" != 0 ] || fail "$harm at $moment: $file was not done, and the status is 0"
                if [ $folder = in ] || [ -e $folder/$file ]; then
                    cmp $folder/$file originals/$file || fail "$harm at $moment damaged $file"
                fi
            done
            # A folder that cannot be looked at is taken for no folder, and the message says what follows from that.
            if [ $harm = error=EIO ] && [ "$status" != 0 ] && [[ $moment != *stat* ]]; then
                grep -q "Input/output error" log || fail "$harm at $moment: the cause is not named: $(head -n 2 log)"
            fi
            "${run[@]}"
            diff -r expected $folder || fail "$harm at $moment left something that the next run did not mend"
        done
    done
    [ -n "$moments" ] || fail "no system call was found"
    echo "opt $flags: a kill and an error at each of $(wc -w <<<"$moments") system calls cost no file"
done
