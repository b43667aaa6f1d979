# What stages know of one another, and of losses, comes in fields. Streams of 0.1.0 lack them.

load helpers

done_fields() {
    jq -c 'select(.kind == "capture") | [.hwts_done, .iter_done, .overlap_done]'
}

as_released() {
    sed -E 's/,"([a-z]+_done)":(true|false)//g; /^\{"kind":"note"/s/,"family":"[a-z0-9_]+"//'
}

@test "a capture says which stages have run, and which are outdated" {
    prof-decode "$(sample)" >raw
    assert_equal "$(prof-hwts -j raw | done_fields)" '[true,null,null]'
    assert_equal "$(prof-iter -q raw | prof-hwts -j | done_fields)" '[true,false,null]'
    prof-hwts raw | prof-overlap | prof-iter -q >outdated
    assert_equal "$(prof-iter -qj outdated | done_fields)" '[true,true,false]'
    assert_equal "$(prof-overlap -j outdated | done_fields)" '[true,true,true]'
}

@test "a capture without those fields gives the same result" {
    prof-decode "$(sample)" | prof-hwts | prof-overlap | prof-iter -qj >new
    as_released <new >old
    assert_equal "$(done_fields <old)" '[null,null,null]'
    cmp <(prof-hwts new | prof-overlap -j) <(prof-hwts old | prof-overlap -j)
}

@test "a note names the family of a damaged slice, also in a stream without that field" {
    local family file
    for family in task_track stars_soc ffts_profile; do
        cp -r "$(sample)" "$family"
        file=$(find "$family"/*/ -name "*$family.*slice_0" | head -n 1)
        truncate -s -7 "$file"
        prof-decode -j "$family" >new || [[ $? == 3 ]]
        assert_equal "$(jq -r 'select(.code == "torn_record").family' new)" "$family"
        as_released <new >old
        assert_equal "$(jq -r 'select(.code == "torn_record").family' old)" null
        prof-hwts -j new >expected || [[ $? == 3 ]]
        prof-hwts -j old >joined || [[ $? == 3 ]]
        cmp expected joined
    done
}
